description: Ship a change
steps:
  - id: test
    uses: ci.run_tests
    do: Run the whole test suite.
  - id: review
    uses: forge.open_review
    do: Open a review that says why the change is needed.
  - id: backport
    when: {branch: "hotfix/*"}
    do: Cherry-pick the fix onto the last release branch.
  - id: deploy
    gate: approve
    do: Tag the merge commit, which starts the deploy.
