"""Reads PowerShell. Only a line in that language imports this."""
