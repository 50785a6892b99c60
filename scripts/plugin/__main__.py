import argparse
from pathlib import Path

from plugin import ingredients, packages
from plugin.platforms import PLATFORMS


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="build-plugin", description="Build the DSH plugin that carries its own Python."
    )
    what = "a platform, for a self-contained tarball; npm, for the thin package and its runtimes; pins, to pin anew"
    parser.add_argument("what", choices=[*PLATFORMS, "npm", "pins"], help=what)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("dist"))
    parser.add_argument("--only", action="append", choices=PLATFORMS, help="with npm: only this platform's runtime")
    args = parser.parse_args()
    if args.what == "pins":
        ingredients.pin_anew()
    elif args.what == "npm":
        print(packages.write_thin(args.folder))
        for name in args.only or PLATFORMS:
            print(packages.write_runtime(PLATFORMS[name], args.folder))
    else:
        print(packages.write_self_contained(PLATFORMS[args.what], args.folder))


main()
