"""The OAuth 2.1 authorization server. The SDK speaks the protocol; Postgres keeps the state."""
