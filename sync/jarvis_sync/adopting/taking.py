"""Writes offered rules as memory files. The instruction files are left as they are."""

import re
import textwrap

from jarvis_core.errors import JarvisError
from jarvis_sync.adopting import wording
from jarvis_sync.adopting.offers import ID_KEY, ORIGIN_KEY, Offer, Offers
from jarvis_sync.reading.memory_file import Vocabulary
from jarvis_sync.reading.problems import nearest, quoted
from jarvis_sync.writing import authoring
from jarvis_sync.writing.authoring import NewFile
from jarvis_sync.writing.working_memories import WorkingMemories

_LONGEST_TITLE = 80


def take(memories: WorkingMemories, offers: Offers, ids: list[str]) -> dict[str, str]:
    """Returns the file of each id, also of one that was taken before. Writes all, or none."""
    by_id = {offer.id: offer for offer in offers.open}
    files: dict[str, NewFile] = {}
    for id_ in ids:
        if id_ in by_id and id_ not in files:
            files[id_] = _file(memories, by_id[id_], {file.path for file in files.values()})
        elif id_ not in by_id and id_ not in offers.taken:
            meant = nearest(id_, by_id, likeness=0.7)
            hint = f'Did you mean "{meant}"?' if meant else "`jarvis adopt` lists those of today."
            raise JarvisError(f"No rule has the id {quoted(id_)}.", f"{hint} Nothing was written.")
    for file in files.values():
        file.write(memories.repo)
    return {id_: files[id_].path if id_ in files else offers.taken[id_] for id_ in ids}


def _file(memories: WorkingMemories, offer: Offer, chosen: set[str]) -> NewFile:
    title = _title(offer.text)
    names = authoring.paths_for(memories, title)
    path = next(p for p in names if p not in chosen and not authoring.is_in_use(memories, p))
    keys = {
        "title": title,
        "tier": "hard",
        "type": "rule",
        **({"paths": offer.scope} if offer.scope else {}),
        **offer.guards,
        ORIGIN_KEY: f"{offer.path}:{offer.line}",
        ID_KEY: offer.id,
    }
    # Every agent starts with a hard rule, also one that works elsewhere in the repository.
    where = (
        f" This is about {', '.join(f'`{each}`' for each in offer.scope)}." if offer.scope else ""
    )
    text = f"{offer.text}." if where and offer.text[-1] not in ".!" else offer.text
    return authoring.checked(memories, path, keys, f"{text}{where}\n", Vocabulary())


def _title(text: str) -> str:
    """The sentence that lays down the rule, without its reason."""
    sentences = wording.sentences(text)
    rules = list(filter(wording.is_rule, sentences)) or sentences
    rule = next(filter(wording.is_ban, rules), rules[0])
    if len(rule.split()) <= 6 and rule != sentences[0] and "`" not in rule:
        rule = text  # "Do not edit it" needs what came before
    order = re.split(r" [—–-]+ |; ", rule)[0]
    is_enough = wording.is_rule(order) or not wording.is_rule(rule)  # as an item under "Don't"
    title = wording.EMPHASIS.sub("", order if is_enough else rule).replace("`", "")
    title = re.sub(r"^[^\w./]+|(?<=[\w/)])[.:!]$", "", title)
    short = textwrap.shorten(title, _LONGEST_TITLE, placeholder="…", break_on_hyphens=False)
    return short if re.search(r"\w", short) else title[:_LONGEST_TITLE]
