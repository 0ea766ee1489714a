name: build
on: [push, pull_request]
permissions:
  contents: read

jobs:
  # Each system's own compiler. With CI unset, the tests that need the public label sets are skipped.
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: env -u CI ./run test

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      # The system's own sqlite3 and Python cannot load extensions.
      - run: brew install ninja sqlite python
      - run: cmake -S . -B build -G Ninja && cmake --build build
      - name: SQL tests
        run: |
          "$(brew --prefix python)/libexec/bin/python" -m venv build/venv
          build/venv/bin/pip install pytest
          CROWD_SHELL=$(brew --prefix sqlite)/bin/sqlite3
          export CROWD_SHELL
          env -u CI build/venv/bin/python -m pytest -q -m 'not release_build' tests/sql

  windows:
    runs-on: windows-2025
    defaults:
      run:
        shell: msys2 {0}
    env:
      PYTHONUTF8: 1
    steps:
      - uses: msys2/setup-msys2@v2
        with:
          msystem: CLANG64
          pacboy: clang:p cmake:p ninja:p sqlite3:p python-pytest:p
      - run: git config --global core.autocrlf false
        shell: pwsh
      - uses: actions/checkout@v4
      - run: cmake -S . -B build -G Ninja && cmake --build build
      - name: SQL tests, but for those that need POSIX signals and limits
        run: >
          env -u CI python -m pytest -q -m 'not release_build' tests/sql
          --ignore=tests/sql/test_{limits,model_safety,stopping}.py

  # The portable packages: built on Linux, and installed on the systems that they are for.
  dist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: ./run build
      - run: ./run dist linux-x86_64 linux-aarch64 musl-x86_64 windows-x86_64 macos-arm64 macos-x86_64
      - run: tests/packaging/check_dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  wheels:
    needs: dist
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x86_64, runner: ubuntu-24.04 }
          - { target: linux-aarch64, runner: ubuntu-24.04-arm }
          - { target: windows-x86_64, runner: windows-2025 }
          - { target: macos-arm64, runner: macos-15 }
          - { target: macos-x86_64, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: pip install "$(echo dist/${{ matrix.target }}/*.whl)[cli]"
      - run: sqlite-crowd sql/example.csv
