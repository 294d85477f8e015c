# A tag such as v0.1.0 makes a draft release. A run by hand only builds the archives.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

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
          # The oldest Linux on offer, since a library needs the glibc that it was built on, or later.
          - platform: linux-x86_64
            runner: ubuntu-22.04
            binary: townsfolk
            libraries: libtownsfolk.so libtownsfolk.a
            extension: libtownsfolk_godot.so
          - platform: windows-x86_64
            runner: windows-2022
            binary: townsfolk.exe
            libraries: townsfolk.dll townsfolk.dll.lib townsfolk.lib
            extension: townsfolk_godot.dll
          - platform: macos-arm64
            runner: macos-15
            binary: townsfolk
            libraries: libtownsfolk.dylib libtownsfolk.a
            extension: libtownsfolk_godot.dylib
    runs-on: ${{ matrix.runner }}
    env:
      OUT: dist/townsfolk-${{ matrix.platform }}
      LIBRARIES: ${{ matrix.libraries }}
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal

      - name: Build the command
        run: |
          cargo build --release --locked --bin townsfolk
          mkdir -p "$OUT/lib" "$OUT/include" dist/godot
          cp "target/release/${{ matrix.binary }}" LICENSE README.md "$OUT"
          "$OUT/${{ matrix.binary }}" --version

      - name: Build the libraries, with no download code
        run: |
          cargo build --release --locked --lib --no-default-features --features ffi
          for library in $LIBRARIES; do cp "target/release/$library" "$OUT/lib"; done
          cp bindings/c/townsfolk.h bindings/c/shop.c "$OUT/include"

      - name: Let the library be found beside a game
        if: runner.os == 'macOS'
        run: |
          install_name_tool -id @rpath/libtownsfolk.dylib "$OUT/lib/libtownsfolk.dylib"
          codesign --force --sign - "$OUT/lib/libtownsfolk.dylib"

      - name: Build the Godot extension
        run: |
          cargo build --release --manifest-path bindings/Cargo.toml --target-dir target -p townsfolk_godot
          cp "target/release/${{ matrix.extension }}" dist/godot

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist
          if-no-files-found: error

  package:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: bindings/package dist archives
      - uses: actions/upload-artifact@v4
        with:
          name: archives
          path: archives
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" archives/* --draft --verify-tag --generate-notes
