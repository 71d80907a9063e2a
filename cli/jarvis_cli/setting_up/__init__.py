"""The steps of `init` and of `connect`."""
