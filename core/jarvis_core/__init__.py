"""Settings, the client and its transports, project identity, the migrator, the local spine."""

from jarvis_core import former_names  # noqa: F401
