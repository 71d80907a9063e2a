# Fails a pull request that leaves a memory resting on a reversed decision, and marks the line.
# Copy it to .github/workflows/ and set the variable JARVIS_INSTALL to where pip finds Jarvis.
# It needs no secret: without JARVIS_URL it checks in a throw-away spine.
name: Jarvis check

on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install "$JARVIS_INSTALL"
        env:
          JARVIS_INSTALL: ${{ vars.JARVIS_INSTALL }}
      - run: jarvis check --ref HEAD
