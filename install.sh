#!/bin/sh
# Installs dshd into an environment of its own and runs `dshd setup` with these arguments. Run it again to upgrade.
set -eu
source_dir=$(cd "$(dirname "$0")" && pwd)
environment=${XDG_DATA_HOME:-$HOME/.local/share}/dshd
commands=$HOME/.local/bin

sh "$source_dir/scripts/make-env" "$environment" "$source_dir"
mkdir -p "$commands"
ln -sf "$environment/bin/dshd" "$environment/bin/scalpel" "$commands/"
"$commands/dshd" setup "$@"
case ":$PATH:" in
  *":$commands:"*) ;;
  *) echo "Add $commands to your PATH to run dshd by name." >&2 ;;
esac
