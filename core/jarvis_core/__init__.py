"""Settings, the client and its transports, project identity, the migrator, the local spine."""
