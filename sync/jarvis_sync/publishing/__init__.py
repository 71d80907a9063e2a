"""From a source's files to rows: a repository's default branch, or a plain folder."""
