"""Publishes a plain folder, such as an agent's own memory."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from jarvis_core import places, settings
from jarvis_core.client import Client
from jarvis_core.errors import JarvisError
from jarvis_sync.publishing import folder_blobs, left_out, publish
from jarvis_sync.publishing.left_out import Omission
from jarvis_sync.publishing.plan import MAX_FILES, Plan, Report, check_size, storable
from jarvis_sync.reading import memory_file, pointers
from jarvis_sync.reading.memory_file import Reading, Vocabulary
from jarvis_sync.reading.problems import RejectedError

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import LeftOut


def sync_folder(
    client: Client,
    folder: Path,
    project: str,
    *,
    name: str | None = None,
    shared: bool | None = None,
    allow_empty: bool = False,
    dry_run: bool = False,
    progress: publish.Progress | None = None,
) -> Report:
    folder = folder.expanduser().resolve()
    is_gone = allow_empty and not folder.exists()
    if not (folder.is_dir() or is_gone):
        raise JarvisError(f"{folder} is not a folder.", "Check the path. Nothing was changed.")
    name = name or storable(_short(folder))
    address = {"project": project, "folder": name, "machine": settings.machine_id()}

    def attempt() -> Report:
        source = client.call("source", **address)
        manifest = publish.in_background(lambda: client.call("manifest", **address))
        paths, omitted = ([], []) if is_gone else _contents(folder)
        files = folder_blobs.blobs(str(folder), paths, remember=not dry_run)
        if not files and not allow_empty:
            named = "".join(f" {row['path']}: {row['detail']}" for row in omitted[:3])
            raise JarvisError(
                f"{folder} holds no .md or .mdc file, so nothing was changed.{named}",
                "If its memories are really gone, add --allow-empty.",
            )
        vocabulary = Vocabulary.from_spine(source["vocabulary"])

        def read(path: str, blob: str) -> Reading:
            try:
                data = folder_blobs.content(f"{folder}/{path}")
            except OSError as error:
                raise RejectedError(1, f"the file cannot be read: {error.strerror}.") from None
            return memory_file.read(path, data, vocabulary, folder.name)

        if shared is False and source["shared"] and not dry_run:
            # A long sync arrives in batches, none of which may be shared.
            finish = {"shared": False, "rejected": source["rejected"]}
            client.within(publish.WRITE_SECONDS).call(
                "publish", **address, generation=source["generation"], finish=finish
            )
            # That call has cleared `reread`, so `source` keeps its earlier value for this sync.
            source |= {"shared": False, "generation": source["generation"] + 1}
        plan = Plan(source, manifest.result()["files"], read)
        changes = plan.remainder(files, renames={})
        report = publish.send(
            client,
            address,
            source,
            plan,
            [publish.Step({}, plan.apply(changes))],
            left_out.to_record(omitted, source) | ({} if shared is None else {"shared": shared}),
            dry_run=dry_run,
            progress=publish.counter(progress, len(changes)),
        )
        report.warnings += left_out.as_warnings(omitted)
        return report

    return publish.until_settled(attempt)


def _contents(folder: Path) -> tuple[list[str], list[LeftOut]]:
    """The memories' paths, and what is left out."""
    others: list[str] = []
    paths = sorted(islice(_walk(str(folder), "", others.append), MAX_FILES + 1))
    check_size(len(paths), str(folder))
    stand_ins = pointers.stand_ins(paths, lambda path: places.read(f"{folder}/{path}"))
    omissions = (_omission(folder, path) for path in others)
    return [p for p in paths if p not in stand_ins], left_out.findings(filter(None, omissions))


def _omission(folder: Path, path: str) -> Omission | None:
    file = f"{folder}/{path}"
    if not os.path.islink(file):  # noqa: PTH114 - a vault has thousands of attachments
        return left_out.in_another_format(path, ".", "move it out of the folder")
    target = Path(os.path.realpath(file))
    is_read = target.is_relative_to(folder) and target.exists()
    if is_read or not (memory_file.is_memory(path) or target.is_dir()):
        return None
    if not target.exists():
        remedy = "Correct or delete the link."
        return Omission(path, ".", left_out.A_BROKEN_LINK, remedy, remedy)
    remedy = "Put a copy in its place, or sync the folder that it leads to."
    return Omission(path, ".", left_out.A_LINK, remedy, remedy)


def _short(folder: Path) -> str:
    """A source's default name.

    It is the folder's whole path, so that two folders called `memory` stay apart.
    """
    home = Path.home().resolve()
    return f"~/{folder.relative_to(home)}" if folder.is_relative_to(home) else str(folder)


def memory_paths(folder: str, prefix: str = "") -> Iterator[str]:
    """The memory files below a folder, relative to it. Symbolic links are not followed."""
    return _walk(folder, prefix, lambda _: None)


def _walk(folder: str, prefix: str, on_other: Callable[[str], None]) -> Iterator[str]:
    try:
        with os.scandir(folder) as listing:
            entries = list(listing)
    except OSError as error:
        # Skipping the folder would delete its memories.
        raise JarvisError(
            f"{folder} cannot be read: {error.strerror}.", "Nothing was changed."
        ) from None
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            if entry.name not in (".git", ".trash", ".obsidian", "node_modules"):
                yield from _walk(entry.path, f"{prefix}{entry.name}/", on_other)
        elif entry.is_file(follow_symlinks=False) and memory_file.is_memory(entry.name):
            yield prefix + entry.name
        else:
            on_other(prefix + entry.name)
