# Puts what a pull request changes for agents on the job's page, and fails it for an error that it
# adds, such as a memory left resting on a reversed decision.
# Copy it to .github/workflows/ and write where pip finds Jarvis into JARVIS_INSTALL below.
# A fork's pull request gets no secrets and no variables, so it uses none, and a throw-away spine.
name: Jarvis check

on: pull_request

permissions:
  contents: read

env:
  JARVIS_INSTALL: git+https://HOST/OWNER/jarvis@TAG

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # the base branch, and the history of the code that memories name
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install "$JARVIS_INSTALL"
      # HEAD is GitHub's trial merge, and its first parent is the base that it was merged into.
      - name: Say what changes for agents
        run: jarvis diff --base HEAD^1 --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Fail on a new error
        run: jarvis check --ref HEAD --base HEAD^1
