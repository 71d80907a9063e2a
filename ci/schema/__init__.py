"""`make migration`: turns edits of migrations/current/ into a numbered migration."""
