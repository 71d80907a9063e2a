"""Advice that more than one command gives."""

HOW_TO_MAKE_A_RULE = (
    "To make one, put `tier: hard` in a memory file's frontmatter, or run\n"
    '  echo "Revert with a new commit instead." | jarvis new "Never force-push" --tier hard\n'
    "then commit it and push to the default branch."
)
