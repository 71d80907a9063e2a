"""The read-only server over streamable HTTP."""
