"""How much of a hook's answer a text uses up."""

import json


def wire_size(text: str) -> int:
    """The bytes that a text takes up inside the hook's JSON envelope."""
    return len(json.dumps(text, ensure_ascii=False).encode(errors="replace")) - 2


def clip(text: str, size: int) -> str:
    if wire_size(text) <= size:
        return text
    clipped = text[:size]
    while clipped and (excess := wire_size(clipped) - size) > -3:
        clipped = clipped[: -max(excess // 6, 1)]
    return f"{clipped}…"
