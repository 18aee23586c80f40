# Runs the tests that need neither a browser nor a POSIX shell on Linux, macOS and Windows. `.ci/run` has the rest.
name: platforms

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
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.10", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install ".[test]"
      - name: The lockfile is the same on every system
        working-directory: sample_repo
        run: zoo-index build --check --no-cache
      - run: zoo-index check
        working-directory: sample_repo
      - run: >-
          python -m pytest -q -n auto
          tests/cli/test_config.py tests/cli/test_platforms.py tests/constructors tests/frameworks
          tests/lookups tests/names tests/query tests/refactor tests/uses
