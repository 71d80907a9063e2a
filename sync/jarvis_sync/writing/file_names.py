"""Turns a title into the name of a file."""

import re
import unicodedata

from jarvis_core.errors import JarvisError

_LONGEST = 60
_MOST_BYTES = 180  # a name holds 255, with its number and its ending
_DEVICE = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")  # Windows cannot check out such a file


def slug(title: str) -> str:
    """The title's words, joined by "-", in the case that they were typed in."""
    text = unicodedata.normalize("NFC", title)
    text = re.sub(r"(?<=[^\W\d])#(?!\w)", " sharp ", text)
    text = re.sub(r"(?<=\w)\++(?![\w+])", lambda signs: " plus " * len(signs[0]), text)
    # Devanagari and Thai write their vowels as marks, which are not letters to `\w`.
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()
    joined = "-".join(word for word in words if any(map(str.isalnum, word)))
    if not joined:
        raise JarvisError("The title has no letter or digit to name a file by.", "Choose another.")
    if _DEVICE.fullmatch(joined):
        return f"{joined}-memory"
    cut = joined[:_LONGEST].encode()[:_MOST_BYTES].decode(errors="ignore")
    is_mid_word = joined[len(cut) : len(cut) + 1] not in ("", "-")
    return re.sub(r"-[^-]{0,15}$", "", cut) if is_mid_word else cut
