"""The program with all its commands, for the reference and for tests that go through them all."""

from jarvis_cli import command_line

app = command_line.build()
