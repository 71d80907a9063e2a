# Opens an issue for each memory that is due to be verified. In another repository, copy
# ci/vendor_docs.py too, and set:
#   variable JARVIS_INSTALL  where pip finds Jarvis, such as git+https://HOST/OWNER/jarvis@TAG
name: Vendor docs

on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:

permissions:
  contents: read
  issues: write

# Two runs at once could each miss the other's issue.
concurrency: vendor-docs

jobs:
  due:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install "${JARVIS_INSTALL:-.}"
        env:
          JARVIS_INSTALL: ${{ vars.JARVIS_INSTALL }}
      - name: Open an issue for each memory that is due
        # Other findings make `check` exit 1. If it printed nothing, the second command fails.
        run: |
          jarvis check --ref HEAD --json > findings.json || true
          python ci/vendor_docs.py < findings.json
        env:
          GITHUB_TOKEN: ${{ github.token }}
