"""What the transports connect with: logins to Postgres, kept connections, and a proxy."""
