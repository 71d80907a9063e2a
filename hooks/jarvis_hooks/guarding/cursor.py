"""A place in a text, for the scanners of both shells."""


class Cursor:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def _until(self, closer: str) -> str:
        start, end = self.at, self.text.find(closer, self.at)
        end = len(self.text) if end < 0 else end
        self.at = end + len(closer)
        return self.text[start:end]

    def _up_to(self, stops: str | frozenset[str]) -> str:
        text, start, end = self.text, self.at, self.at
        while end < len(text) and text[end] not in stops:
            end += 1
        self.at = end
        return text[start:end]

    def _name(self, others: str = "_") -> str:
        start = self.at
        while (letter := self._peek()) and (letter.isalnum() or letter in others):
            self.at += 1
        return self.text[start : self.at]

    def _peek(self) -> str:
        return self.text[self.at : self.at + 1]

    def _next(self) -> str:
        self.at += 1
        return self.text[self.at - 1 : self.at]

    def _sees(self, *texts: str) -> bool:
        return self.text.startswith(texts, self.at)

    def _take(self, text: str) -> bool:
        if is_there := self.text.startswith(text, self.at):
            self.at += len(text)
        return is_there
