"""The shapes of what the `api` functions take and return, with one module for each subject.

`calls` says which function returns which row, and tests/core/test_rows.py compares that with a
real spine. Code that a hook or `jarvis sync` loads imports these only under TYPE_CHECKING.
"""
