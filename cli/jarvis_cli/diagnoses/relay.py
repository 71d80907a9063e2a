"""Whether commands and hooks on the direct transport get the relay's warm connection."""

from jarvis_cli.diagnoses import Diagnosis
from jarvis_core.client import Client
from jarvis_core.relay.client import RelayedClient

_COST = "so each command and hook logs in anew"


def diagnose(client: Client) -> Diagnosis:
    """The client has made a call, which starts a relay if none answers."""
    if not isinstance(client, RelayedClient):
        return Diagnosis("relay", "note", f"Off, {_COST}.", "Run `jarvis config relay yes`.")
    if client.relay.pid:
        return Diagnosis("relay", "ok", f"Process {client.relay.pid} keeps the connection open.")
    if client.relay.obstacle:
        return Diagnosis("relay", "note", f"It cannot start, {_COST}: {client.relay.obstacle}.")
    remedy = "If this note stays, `jarvis down && jarvis up` ends a relay that hangs."
    return Diagnosis("relay", "note", "None answered. One starts on demand.", remedy)
