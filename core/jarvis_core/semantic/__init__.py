"""Search by meaning: fills the spine with vectors, and gives a query its own.

Importing this is cheap. The model and its libraries load at first use, and stay loaded.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from jarvis_core.client import Client
from jarvis_core.errors import JarvisError
from jarvis_core.semantic import model
from jarvis_core.semantic.passages import passages

if TYPE_CHECKING:
    from jarvis_core.rows.memories import MemoryText, Unembedded

_SAVE_SECONDS = 120


def query_arguments(client: Client, query: str) -> dict[str, object]:
    """The extra arguments that make a call of `api.search` semantic."""
    chosen = model.chosen()
    held = client.call("embedded_models")
    if not held:
        raise JarvisError("No memory is embedded yet.", "Run `jarvis embed`.")
    if chosen.name not in held:
        raise _other_model(held[0], chosen.name)
    [vector] = chosen.embed([query], as_query=True)
    return {"meaning": {"model": chosen.name, "vector": vector}}


def unembedded(client: Client, project: str | None) -> int:
    """How many memories of a project, or else of all, have no vectors of the chosen model."""
    return _pending(client, project, max_results=0)["total"]


def embed(
    client: Client, project: str | None, progress: Callable[[int, int], None], replace: bool = False
) -> int:
    """Embed what is new or edited, and return how many memories that was.

    Each batch is saved as it is done, so a run that is cut short loses little.
    """
    chosen = model.chosen()
    others = [name for name in client.call("embedded_models") if name != chosen.name]
    if others and not replace:
        raise _other_model(others[0], chosen.name)
    writer = client.within(_SAVE_SECONDS)
    # A token that may not write is refused now, and not after the model's download.
    writer.call("save_embeddings", model=chosen.name, memories=[])

    total, saved, after = unembedded(client, project), 0, 0
    while memories := _pending(client, project, after=after)["memories"]:
        batch = [_with_vectors(chosen, memory) for memory in memories]
        saved += writer.call("save_embeddings", model=chosen.name, memories=batch)["saved"]
        after = memories[-1]["id"]
        progress(saved, max(saved, total))
    return saved


def _pending(client: Client, project: str | None, **page: int) -> Unembedded:
    name = model.chosen().name
    return client.call("unembedded", model=name, project=project, all_projects=not project, **page)


def _with_vectors(chosen: model.Model, memory: MemoryText) -> dict[str, object]:
    parts = passages(memory["title"], memory["description"], memory["body"])
    vectors = chosen.embed([part.text for part in parts])
    return {
        "id": memory["id"],
        "digest": memory["digest"],
        "passages": [
            {"first": part.first, "last": part.last, "vector": vector}
            for part, vector in zip(parts, vectors, strict=True)
        ],
    }


def _other_model(theirs: str, ours: str) -> JarvisError:
    return JarvisError(
        f'The memories are embedded with "{theirs}", and this machine\'s model is "{ours}".',
        "Choose theirs with `jarvis config model`, or run `jarvis embed --replace --all-projects`.",
    )
