"""Delivers the writes that were kept during an outage, and tells the user."""

from jarvis_cli.output import count, tell, warn
from jarvis_core import outbox
from jarvis_core.client import Client, connect
from jarvis_core.usage import sending


def caught_up(client: Client | None = None) -> Client:
    """Delivers the outbox and the counts for `stats`, and returns the client."""
    client = client or connect()
    refused_before = outbox.refused()
    if delivered := outbox.deliver(client):
        tell(f"Delivered {count(delivered, 'write')} that had been kept for the spine.")
    for path in outbox.refused():
        if path not in refused_before:
            warn(f"a kept write was refused, and is in {path}: {outbox.cause_in(path)}")
    sending.send_quietly(client)
    return client
