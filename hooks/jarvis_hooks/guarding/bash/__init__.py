"""Follows a Bash line as the shell would, without running any of it."""
