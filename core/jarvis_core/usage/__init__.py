"""Counts of what agents were handed, read and stopped from doing, for `jarvis stats`.

A hook appends to a local file with `tally.record`. A process that nobody waits for sends the file
to the spine.
"""
