"""Finds the hard rules in agents' instruction files, and the guards that they imply."""
