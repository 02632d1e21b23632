# Tests on Linux, macOS and Windows. When a release is published, attaches the binaries for each to it.
name: build

on:
  push:
    branches: [main]
  pull_request:
  release:
    types: [published]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, name: linux-x64, target: x86_64-unknown-linux-musl, tests: --workspace }
          - { os: macos-15, name: macos-arm64, target: aarch64-apple-darwin, tests: --test=portable }
          - { os: windows-2025, name: windows-x64, target: x86_64-pc-windows-msvc, tests: --test=portable }
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
      # Link the C runtime statically, so users need no Visual C++ redistributable. The musl target is already static.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET" --no-self-update && rustup default 1.95
      - run: cargo test --locked ${{ matrix.tests }}
      - run: cargo build --locked --release --target "$TARGET"
      - name: Run the binaries that will be released
        run: target/"$TARGET"/release/runner cases/
      - name: Pack
        env:
          PACKAGE_DIRECTORY: xiaoha-${{ matrix.name }}
        run: |
          mkdir "$PACKAGE_DIRECTORY"
          cp -R README.md CHANGELOG.md cases docs "$PACKAGE_DIRECTORY"
          if [ "$RUNNER_OS" = Windows ]; then
            cp target/"$TARGET"/release/{gen,judge,maze,runner}.exe "$PACKAGE_DIRECTORY"
            7z a "$PACKAGE_DIRECTORY.zip" "$PACKAGE_DIRECTORY"
          else
            cp target/"$TARGET"/release/{gen,judge,maze,runner} "$PACKAGE_DIRECTORY"
            tar czf "$PACKAGE_DIRECTORY.tar.gz" "$PACKAGE_DIRECTORY"
          fi
          rm -r "$PACKAGE_DIRECTORY"
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.name }}
          path: xiaoha-${{ matrix.name }}.*

  release:
    if: github.event_name == 'release'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - run: gh release upload "$TAG" xiaoha-* --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.release.tag_name }}
