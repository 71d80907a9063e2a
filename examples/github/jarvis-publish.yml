# Publishes the default branch, and promotes the notes of a merged pull request, even a squashed one.
# Copy it to .github/workflows/ and set:
#   variable JARVIS_INSTALL  where pip finds Jarvis, such as git+https://HOST/OWNER/jarvis@TAG
#   secrets  JARVIS_URL, JARVIS_TOKEN (a writer's) and, for Supabase, JARVIS_APIKEY
name: Jarvis publish

on:
  push:
    branches: [main]
  pull_request:
    types: [closed]

permissions:
  contents: read

jobs:
  publish:
    # A fork's pull request gets no secrets, and has no drafts or notes.
    # The push event of its merge publishes it.
    if: >-
      github.event_name == 'push' || (github.event.pull_request.merged &&
      github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0 # blame needs the commits
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install "$JARVIS_INSTALL"
        env:
          JARVIS_INSTALL: ${{ vars.JARVIS_INSTALL }}
      - name: Publish and promote
        run: |
          [ -z "$BRANCH" ] || jarvis branch promote --base "$BASE" -- "$BRANCH"
          jarvis sync
        env:
          BRANCH: ${{ github.event.pull_request.head.ref }}
          BASE: ${{ github.event.pull_request.base.ref }}
          JARVIS_URL: ${{ secrets.JARVIS_URL }}
          JARVIS_TOKEN: ${{ secrets.JARVIS_TOKEN }}
          JARVIS_APIKEY: ${{ secrets.JARVIS_APIKEY }}
