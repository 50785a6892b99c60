# The systems that .ci/run cannot reach. Tests that need the reference data or a browser are skipped.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      DSH_TELEMETRY_DISABLED: "1"
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The upgrade tests take the first release from the history.
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install
        run: |
          python -m venv .venv
          scripts=$PWD/.venv/$([ "$RUNNER_OS" = Windows ] && echo Scripts || echo bin)
          "$scripts/python" -m pip install --constraint requirements.lock --editable '.[test]' pipx uv
          "$scripts/python" -c 'import os, sys; print(os.path.dirname(sys.executable))' >>"$GITHUB_PATH"
      - name: Test
        run: CI=false python -m pytest --numprocesses auto --dist worksteal --ignore tests/browser
