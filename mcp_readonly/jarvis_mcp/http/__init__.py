"""Streamable HTTP: the credentials, the checks in front of every request, and the app."""
