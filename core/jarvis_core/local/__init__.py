"""The spine on this machine: a Postgres cluster and, where there is a binary, PostgREST."""
