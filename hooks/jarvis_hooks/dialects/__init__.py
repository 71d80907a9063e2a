"""How each coding agent calls a hook, and what it takes for an answer."""
