# Linux is checked by .ci/run. This workflow has not run yet.
name: Windows and macOS

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        id: python
        with:
          python-version: ${{ matrix.python }}
      - name: Install from a wheel and from git, and do the main job
        run: python scripts/check_install.py
      - name: Launcher and tests on Windows
        if: ${{ !cancelled() && runner.os == 'Windows' }}
        shell: cmd
        env:
          PYTHON: ${{ steps.python.outputs.python-path }}
        run: |
          set "PATH=%PGBIN%;%PATH%"
          call scripts\run.cmd doctor || exit /b 1
          call scripts\test.cmd
      - name: Launcher and tests on macOS
        if: ${{ !cancelled() && runner.os == 'macOS' }}
        env:
          PYTHON: ${{ steps.python.outputs.python-path }}
        run: |
          brew install postgresql@17 tesseract tesseract-lang fribidi
          PATH="$(brew --prefix postgresql@17)/bin:$PATH"
          scripts/run.command doctor
          scripts/test
