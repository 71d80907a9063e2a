"""Tells a session that is under way of its messages, and of changes to the hard rules."""
