"""Generates memory files that read like a team's: Zipf's words, frontmatter, three links a file."""

import random
from itertools import accumulate
from pathlib import Path

HARD_RULES = 20  # a team's hard rules do not grow with its notes

_VOCABULARY = 50_000
_PROSE_BYTES = 1200  # with the frontmatter and the links, a file of about 1.5 KB
_FILES_A_FOLDER = 500
# English opens with these, and a search engine may drop them.
_COMMONEST = "the of and to a in is that for it on with as be we not this are by or at from when if"
_ONSETS = "b br c ch cl d dr f fl g gr h j k l m n p pl pr qu r s sh st t th tr v w"
_VOWELS = "a e i o u a e i o ea ou"
_ENDINGS = "n r l t st nd ck m s ed ing er ly tion"


class Notes:
    """Gives the same files on every run: a file depends only on its number and on the count."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.words = _vocabulary()
        self._weights = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))

    def stem(self, number: int) -> str:
        return f"{self.words[100 + number % 997]}-{self.words[1100 + number // 997]}"

    def path(self, number: int) -> str:
        return f"{self.words[50 + number // _FILES_A_FOLDER]}/{self.stem(number)}.md"

    def rare_word(self, number: int) -> str:
        """A ticket's name, which only this file has."""
        return f"tkt{number:06d}"

    def text(self, number: int) -> str:
        draw = random.Random(number)
        first, second, third = (self.stem(draw.randrange(self.count)) for _ in range(3))
        is_rule = number < HARD_RULES
        title = self._phrase(draw, 3, 7)
        lines = [
            "---",
            f"title: {title}",
            f"description: {self._phrase(draw, 8, 14)}",
            f"tier: {'hard' if is_rule else draw.choice(('medium', 'soft', 'soft'))}",
            f"type: {'rule' if is_rule else draw.choice(('context', 'decision', 'pointer'))}",
            f"topic: {self.words[draw.randrange(50, 150)]}",
            f"rests_on: [{first}]",
            "---",
            f"# {title}",
        ]
        prose: list[str] = []
        while sum(map(len, prose)) < _PROSE_BYTES - 150:
            bullet = draw.choice(("", "", "- "))
            sentences = (f"{bullet}{self._phrase(draw, 8, 16)}." for _ in range(draw.randint(2, 4)))
            prose += ["", *sentences]
        ending = f"See [[{second}]] and [[{third}]], and ticket {self.rare_word(number)}."
        return "\n".join([*lines, *prose, "", ending, ""])

    def subject(self, number: int) -> str:
        """A file's title and description, as words for a prompt."""
        title, description = self.text(number).split("\n")[1:3]
        return f"{title.partition(' ')[2]}: {description.partition(' ')[2]}"

    def queries(self, count: int) -> list[str]:
        """Three words out of a file, as someone who half remembers it would ask."""
        draw = random.Random(0)
        found = []
        for number in draw.sample(range(self.count), count):
            body = self.text(number).rpartition("---")[2].lower().replace(".", "").split()
            words = {word for word in body if word.isalpha()} - {*_COMMONEST.split()}
            found.append(" ".join(draw.sample(sorted(words), 3)))
        return found

    def write(self, folder: Path) -> Path:
        for number in range(self.count):
            path = folder / self.path(number)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(self.text(number))
        return folder

    def edit(self, folder: Path, number: int) -> None:
        path = folder / self.path(number)
        text = path.read_text()
        path.write_text(f"{text}{self._phrase(random.Random(text), 8, 16)}.\n")

    def _phrase(self, draw: random.Random, shortest: int, longest: int) -> str:
        length = draw.randint(shortest, longest)
        return " ".join(draw.choices(self.words, cum_weights=self._weights, k=length)).capitalize()


def _vocabulary() -> list[str]:
    """Made-up words that can be pronounced and stemmed. The shortest and commonest come first."""
    draw = random.Random(0)
    onsets, vowels, endings = _ONSETS.split(), _VOWELS.split(), _ENDINGS.split()
    words = dict.fromkeys(_COMMONEST.split())
    while len(words) < _VOCABULARY:
        syllables = 1 if len(words) < 500 else draw.randint(1, 2 if len(words) < 5000 else 3)
        stem = "".join(draw.choice(onsets) + draw.choice(vowels) for _ in range(syllables))
        words[stem + draw.choice(endings)] = None
    return list(words)
