"""The version of the code that reads memory files. Hooks import this, so it imports nothing."""

# Raise this with any change that makes an unchanged file read differently. Each source's files are
# then read again at its next sync, and hooks drop the rules that they kept. Release 0.1.0 is 0.
READER_VERSION = 3
