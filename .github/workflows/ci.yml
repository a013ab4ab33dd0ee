name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    # Debian's archive has both versions of Chromium that the tests run on.
    container: rust:1.95-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: scripts/test

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A .deb needs a C library as new as the one it was built with, so it is built in Debian 12.
          - { os: ubuntu-24.04, container: "rust:1.95-bookworm", file: deb/*.deb }
          - { os: macos-15, file: dmg/*.dmg }
          - { os: windows-2025, file: nsis/*.exe }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: scripts/package
      - uses: actions/upload-artifact@v4
        with:
          name: webmcp-inspector-${{ runner.os }}
          path: target/release/bundle/${{ matrix.file }}
          if-no-files-found: error
      - if: matrix.container
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium
      - name: Run a tool of the demo with the built CLI
        run: |
          target/release/webmcp demo --headless
          target/release/webmcp call search_products '{"query": "mug"}'
          target/release/webmcp stop
