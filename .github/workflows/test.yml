name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", targets: test-oldest }
          - { python: "3.15", targets: lint test }
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: make ${{ matrix.targets }}

  # Many tests need a POSIX shell or Debian's programs, so these run the rest, and the product itself.
  # On Windows, tests/support/windows.py chooses them, as it does for `make test-windows`.
  others:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-latest
            install: brew install doxygen graphviz
            tests: tests/analysis tests/recover tests/project/test_stored_files.py
          - os: windows-latest
            install: choco install doxygen.portable graphviz
            tests: tests
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: ${{ matrix.install }}
      - run: pip install --editable ".[dev]"
      - run: pytest --numprocesses auto ${{ matrix.tests }}
        env:
          OTHER_DRIVE: ${{ runner.temp }}
      - run: |
          includemap build --config input/includemap.toml -o "$RUNNER_TEMP/maps" --strict
          includemap build tests/sample -o "$RUNNER_TEMP/code"
          includemap diff tests/sample "$RUNNER_TEMP/code" --format markdown >> "$GITHUB_STEP_SUMMARY"
