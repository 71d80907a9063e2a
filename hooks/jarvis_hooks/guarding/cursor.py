"""A place in a text, for the scanners of both shells."""


class Cursor:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def _until(self, closer: str) -> str:
        start, end = self.at, self.text.find(closer, self.at)
        end = len(self.text) if end < 0 else end
        self.at = end + len(closer)
        return self.text[start:end]

    def _skip_rest_of_line(self) -> None:
        end = self.text.find("\n", self.at)
        self.at = len(self.text) if end < 0 else end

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
