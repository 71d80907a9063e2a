"""Tells a program's options from its operands, by the usual conventions."""


class Arguments:
    def __init__(self, words: list[str], valued: str = "", *, in_order: bool = False) -> None:
        """`valued` lists the options that take a value. One that is written as `-i?` takes a value
        only if it is attached.

        With `in_order`, the options end at the first operand, as those of `sudo` do.
        """
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.dashes_at: int | None = None  # how many operands came before `--`
        self._valued = valued.split()
        waiting = iter(words)
        for word in waiting:
            if word == "--":
                self.dashes_at = len(self.operands)
                self.operands += waiting
            elif word.startswith("-") and word != "-":
                if wanting := self._add_option(word):
                    self.options.append((wanting, next(waiting, "")))
            else:
                self.operands += [word, *waiting] if in_order else [word]

    def _add_option(self, word: str) -> str | None:
        """Returns the option whose value is the next word, if there is one."""
        if word in self._valued:
            return word
        name, _, value = word.partition("=")
        self.options.append((name, value))
        if word.startswith("--") or name in self._valued:
            return None
        for at, letter in enumerate(word[1:16], start=2):  # joined letters, as in `-xzf file`
            option, rest = f"-{letter}", word[at:]
            if option in self._valued and not rest:
                return option
            if option in self._valued or f"{option}?" in self._valued:
                self.options.append((option, rest))
                break
            self.options.append((option, ""))
        return None

    def has(self, names: str) -> bool:
        """Whether any of these options is given."""
        wanted = names.split()
        return any(name in wanted for name, _ in self.options)

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.options if name in wanted and value]

    def value(self, names: str, default: str = "") -> str:
        return [default, *self.values(names)][-1]
