"""Fetches what a partial clone lacks in one request. Left alone, git makes one for each object."""

from collections.abc import Collection

from jarvis_sync.git.repository import Repository


def is_partial(repo: Repository) -> bool:
    return any((repo.checkout.git_dir / "objects/pack").glob("*.promisor"))


def fetch(repo: Repository, objects: Collection[str]) -> None:
    """`pack-objects` asks the right remote for all that is missing. Its pack is not used."""
    if objects:
        repo.feed("pack-objects", "--stdout", "--window=0", "-q", lines=objects)


def missing(repo: Repository, commit: str) -> set[str]:
    """The objects of a commit's tree that this clone would have to fetch."""
    listed = repo.git("rev-list", "--objects", "--no-walk", "--missing=print", "--quiet", commit)
    return {line[1:] for line in listed.splitlines() if line.startswith("?")}
