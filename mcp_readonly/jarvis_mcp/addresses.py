"""The address that a citation of a memory links to."""

from urllib.parse import quote, unquote

from jarvis_core.rows.memories import Found

# The part of a file's URL that depends on the forge. The key is the first label of the host, so
# "github" also covers github.example.com.
FILE_PAGES = {"github": "blob", "gitlab": "-/blob", "bitbucket": "src", "codeberg": "src/branch"}


def url(card: Found, commit: str | None = None) -> str:
    """The file's page on its forge, if we know that forge's addresses; else a `jarvis:` name."""
    remote, name = card.get("remote") or "", quote(card.get("path") or card["name"])
    pages = FILE_PAGES.get(remote.partition(".")[0]) if "/" in remote else None
    if pages is None:
        return f"jarvis://{quote(card['project'])}/{name}"
    if commit:
        pages = pages.replace("branch", "commit")
    return f"https://{quote(remote)}/{pages}/{commit or quote(card['branch'] or '')}/{name}"


def target(given: str) -> str:
    """Turns a `jarvis://` address into a target for the spine. Other text stays as it is."""
    name = given.removeprefix("jarvis://")
    return given if name == given else f"@{unquote(name)}"
