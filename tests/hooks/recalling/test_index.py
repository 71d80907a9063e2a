from itertools import product
from pathlib import Path

import pytest

from jarvis_core.globs import matches_path
from jarvis_hooks.recalling import index, scopes
from jarvis_hooks.recalling.index import Index


def test_a_glob_is_filed_under_a_key_of_every_path_that_it_matches():
    parts = ["src", "a.py", "*", "**", "*.py", "*.[pq]y", "[a.b]*", "long_name*", "a*.d.ts", "."]
    globs = [
        f"{start}{'/'.join(each)}{end}"
        for n in (1, 2, 3)
        for each in product(parts, repeat=n)
        for start, end in (("", ""), ("/", ""), ("", "/"))
    ]
    names = ["src", "a.py", "long_name.d.ts", "a.d.ts"]
    paths = {
        path: scopes.keys_of(path)
        for n in (1, 2, 3)
        for path in map("/".join, product(names, repeat=n))
    }
    missed = [
        (glob, path)
        for glob in globs[::7]
        for path, keys in paths.items()
        if scopes.key_of(glob) not in keys and matches_path(glob, path)
    ]
    assert missed == []
    assert scopes.key_of("packages/cart/**/*.ts") not in scopes.keys_of("packages/tax/a.ts")


@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda _: b"", lambda _: b"\xff" * 99])
def test_a_damaged_snapshot_counts_as_none(monkeypatch, tmp_path, damage):
    monkeypatch.setenv("JARVIS_HOME", str(tmp_path))
    values = {"about": {"stamp": "s", "series": []}} | {f"é {n}": [n] for n in range(50)}
    file = Path(index.path("shop"))
    file.parent.mkdir()
    file.write_bytes(index.encoded(values))
    assert {key: Index("shop").get(key) for key in [*values, "no"]} == values | {"no": None}
    file.write_bytes(damage(file.read_bytes()))
    assert (Index("shop").stamp, Index("shop").get("é 1")) == (None, None)
