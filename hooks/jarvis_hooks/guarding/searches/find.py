"""Reads a `find` command: which files its tests select, and what it does with them."""

import os
import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from itertools import takewhile

from jarvis_hooks.guarding.call import Call
from jarvis_hooks.guarding.disk import NOTHING, Text, joined, known
from jarvis_hooks.guarding.paths import NOWHERE, last_name, start_of
from jarvis_hooks.guarding.searches.patterns import matcher
from jarvis_hooks.guarding.searches.walk import walk

# A test takes a path and a set, and adds to the set the number of each action that the path
# reaches. It returns None for "perhaps" if it is not evaluated, as -perm is not.
Test = Callable[[str, set[int]], bool | None]

_PRUNE, _SELECTED = -1, -2
_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_ALWAYS_TRUE = ("-depth", "-d", "-xdev", "-mount", "-follow", "-noleaf", "-daystart", "-true")
_WITHOUT_VALUE = ("-readable", "-writable", "-executable", "-nouser", "-nogroup", "-quit", "-ls")
_AMOUNT = r"([+-]?)(\d{1,15})([ckMG]?)"
_SECONDS = {"-mtime": 86_400, "-mmin": 60}
_BYTES = {"c": 1, "": 512, "k": 2**10, "M": 2**20, "G": 2**30}
_TYPES = {"f": os.path.isfile, "d": os.path.isdir, "l": os.path.islink}


def run_find(call: Call) -> Text:
    search = _Search(call)
    outputs: list[Text] = []
    for number, (action, *command) in enumerate(search.actions):
        found = search.listing(number, is_absolute=action.endswith("dir"))
        if action == "-delete":  # which leaves a folder alone unless it is empty
            call.change([found])
        elif action in _RUNS:
            inner = call.instead([word.replace("{}", found) for word in command], NOTHING)
            outputs.append(inner.within([NOWHERE] if action.endswith("dir") else []).run())
        else:
            outputs.append(known(f"{found}\n"))
    if not search.actions:
        return known(f"{search.listing(_SELECTED)}\n")
    return joined(outputs)


class _Search:
    def __init__(self, call: Call) -> None:
        self._call, self._words = call, deque(call.arguments)
        self.actions: list[list[str]] = []
        self._depths = {"-mindepth": 0, "-maxdepth": 1000}
        while self._take("-H", "-L", "-P", "-E"):
            pass
        self._starts = list(takewhile(lambda word: word[:1] not in "-(!", self._words))
        for _ in self._starts:
            self._words.popleft()
        self._test = self._either()

    def listing(self, action: int, *, is_absolute: bool = False) -> str:
        spell = self._call.path if is_absolute else str
        return self._call.disk.listing(lambda: map(spell, self._reaching(action)))

    def _reaching(self, action: int) -> Iterator[str]:
        for start in self._call.names(self._starts or ["."]):
            yield from (path for path, reached in self._visit(start) if action in reached)

    def _visit(self, start: str) -> Iterator[tuple[str, set[int]]]:
        reached = self._try(start, 0)
        yield start, reached

        def enters(name: str) -> bool:
            return _PRUNE not in reached and name.count("/") + 1 < self._depths["-maxdepth"]

        if _PRUNE not in reached and self._depths["-maxdepth"]:
            for name in walk(self._call, start, enters=enters):
                path = os.path.join(start, name)
                reached = self._try(path, name.count("/") + 1)
                yield path, reached

    def _try(self, path: str, depth: int) -> set[int]:
        reached: set[int] = set()
        # A long expression takes as long as several files would.
        has_time = self._call.disk.may_look(self._call.folder, len(self._call.words) // 32)
        if (
            has_time
            and depth >= self._depths["-mindepth"]
            and self._test(path, reached) is not False
        ):
            reached.add(_SELECTED)
        return reached

    def _either(self) -> Test:
        tests = [self._both()]
        while self._take("-o", "-or", ","):
            tests.append(self._both())
        return _until(True, tests)

    def _both(self) -> Test:
        tests = []
        while self._words and self._words[0] not in ("-o", "-or", ",", ")"):
            if not self._take("-a", "-and"):
                tests.append(self._single())
        return _until(False, tests)

    def _single(self) -> Test:
        word = self._next()
        if word in ("!", "-not"):
            test = self._single()
            return lambda *given: None if (result := test(*given)) is None else not result
        if word == "(":
            test = self._either()
            self._take(")")
            return test
        if word == "-prune":
            return _reaches(_PRUNE)
        if word in ("-delete", "-print", "-print0", *_RUNS):
            command = iter(self._next, None) if word in _RUNS else ()
            self.actions.append([word, *takewhile(self._is_in_command, command)])
            return _reaches(len(self.actions) - 1)
        check = self._check(word)
        return lambda path, _: check(path)

    def _check(self, word: str) -> Callable[[str], bool | None]:
        where = self._call.path
        if word in _ALWAYS_TRUE:
            return lambda _: True
        if word == "-empty":
            return lambda path: _is_empty(where(path))
        value = "" if word in _WITHOUT_VALUE else self._next()[:1000]
        fold = str.lower if word.startswith("-i") else str
        if word in ("-name", "-iname"):
            return lambda path: fnmatchcase(fold(last_name(path)), fold(value))
        if word in ("-path", "-ipath", "-wholename"):
            return lambda path: fnmatchcase(fold(path), fold(value))
        if word in ("-regex", "-iregex"):
            is_basic = "\\(" in value or "\\|" in value
            return matcher([f"{value}$"], is_basic=is_basic, ignores_case=word == "-iregex")
        if word == "-type" and value in _TYPES:
            return lambda path: _TYPES[value](where(path))
        if word in ("-size", *_SECONDS) and (amount := re.fullmatch(_AMOUNT, value)):
            return lambda path: _measures(where(path), word, *amount.groups())
        if word in self._depths and value.isdecimal():
            self._depths[word] = int(value[:9])
            return lambda _: True
        return lambda _: None

    def _is_in_command(self, word: str) -> bool:
        return word not in (";", "+") and bool(word or self._words)

    def _next(self) -> str:
        return self._words.popleft() if self._words else ""

    def _take(self, *words: str) -> bool:
        return bool(self._words and self._words[0] in words and self._words.popleft())


def _until(decisive: bool, tests: list[Test]) -> Test:
    """Tries the tests in turn, as `-o` does until one is true, and `-a` until one is false."""

    def test(path: str, reached: set[int]) -> bool | None:
        result: bool | None = not decisive
        for each in tests:
            if (answer := each(path, reached)) is decisive:
                return decisive
            result = None if answer is None else result
        return result

    return test


def _reaches(action: int) -> Test:
    def test(_: str, reached: set[int]) -> bool:
        reached.add(action)
        return True

    return test


def _is_empty(path: str) -> bool:
    if os.path.isdir(path):
        return os.access(path, os.R_OK) and not os.listdir(path)
    return not start_of(path, 1)


def _measures(path: str, test: str, sign: str, number: str, unit: str) -> bool:
    """`+7` is more than seven and `-7` fewer. A size is rounded up, and an age down."""
    try:
        stat = os.lstat(path)
    except OSError:
        return False
    if test == "-size":
        amount = -(-stat.st_size // _BYTES[unit])
    else:
        amount = int(time.time() - stat.st_mtime) // _SECONDS[test]
    return {"+": amount > int(number), "-": amount < int(number), "": amount == int(number)}[sign]
