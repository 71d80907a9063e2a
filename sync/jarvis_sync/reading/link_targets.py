"""Which links can lead to a memory, and the name that each gives for it."""

import re
from urllib.parse import unquote

WIKI_LINK = re.compile(r"\[\[[^\[\]\n]{1,500}+\]\](?!\()")
PAGE_ENDING = re.compile(r"\.(?:mdc?|html)\b", re.IGNORECASE)

_ATTACHMENT = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|pdf|mp[34]|mov|wav|base|canvas)$", re.IGNORECASE
)
# A template's variable, a POSIX character class, or a wiki's table of contents.
_NO_NAME = re.compile(r"\{\{|<%|^:\w+:$|^_?TO(?:C|SP)_?$")


def of_wiki_link(link: str) -> str | None:
    inside = link[2:-2]
    target = re.split(r"\\?\||(?<=[^\s#])#(?=.)|^[#^]", inside)[0].strip()
    is_shell = inside[0] == " " == inside[-1]  # [[ -f x ]]
    if is_shell or _NO_NAME.search(target) or _ATTACHMENT.search(target):
        return None
    return target or None


def of_address(address: str) -> str | None:
    """Only a relative address of a page has a target."""
    address = re.sub(r"^mdc:/?", "/", address)  # Cursor's links start at the repository's root
    target = unquote(re.split(r"[#?]", address)[0]).replace("\0", "")
    is_page = target.lower().endswith((".md", ".mdc", ".html")) and len(target) <= 1000
    is_relative = not re.match(r"[a-zA-Z][\w+.-]*:|//", target)
    return target if is_page and is_relative and not _NO_NAME.search(target) else None
