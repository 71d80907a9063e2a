"""Getting started in a repository: finding its memory, and writing a new file."""
