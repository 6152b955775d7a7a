name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      # The tests install etcd, kube-apiserver, kubectl and oc with it.
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  build:
    if: github.ref_type == 'tag'
    needs: test
    strategy:
      matrix:
        include:
          - { platform: linux/amd64, target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { platform: linux/arm64, target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { platform: linux/ppc64le, target: powerpc64le-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { platform: windows/amd64, target: x86_64-pc-windows-gnu, runner: ubuntu-24.04 }
          - { platform: darwin/amd64, target: x86_64-apple-darwin, runner: macos-15 }
          - { platform: darwin/arm64, target: aarch64-apple-darwin, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target ${{ matrix.target }}
      - if: runner.os == 'Linux'
        uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: pip install cargo-zigbuild==0.24.0 ziglang==0.15.2
      # rustc makes Windows import libraries with MinGW's dlltool.
      - if: matrix.platform == 'windows/amd64'
        run: sudo apt-get update && sudo apt-get install --yes binutils-mingw-w64-x86-64
      - run: scripts/release --build ${{ matrix.platform }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: scripts/release --pack
        env:
          HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}
      - name: Check that the tag is the crate's version
        run: 'grep --fixed-strings --line-regexp "  version: $GITHUB_REF_NAME" plugin.yaml'
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*.tar.gz dist/*.yaml dist/checksums.txt
        env:
          GH_TOKEN: ${{ github.token }}
