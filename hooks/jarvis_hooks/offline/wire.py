"""How much of a hook's answer a text uses up."""

import json


def wire_size(text: str) -> int:
    """The bytes that a text takes up inside the hook's JSON envelope."""
    return len(json.dumps(text, ensure_ascii=False).encode(errors="replace")) - 2
