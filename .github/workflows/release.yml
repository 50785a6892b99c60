# Builds every package of a release, and keeps them with the run. It publishes nothing.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Build
        run: |
          for platform in linux-x64 linux-arm64 darwin-x64 darwin-arm64 win32-x64; do
            scripts/build-plugin "$platform" dist
          done
          scripts/build-plugin npm dist/npm
          cd dist && sha256sum -- *.tgz npm/*.tgz >SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: dshd-plugin
          path: dist
