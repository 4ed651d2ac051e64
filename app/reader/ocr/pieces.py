"""Splits a strip's frames at its clear spaces, and weighs the texts that each piece may be."""

import math
import re
from collections.abc import Iterator

from app.reader.ocr.frames import Frame, certainty, texts
from app.reader.ocr.spelling import Spelling

CLEAR_SPACE = 0.9
SURE = 0.9
CLOSE_WEIGHT = 0.65  # of a second look against the first
UNSEEN = 1e-4  # the odds given to a text that only the other look proposed

_QUOTES = str.maketrans("‘’“”", "''\"\"")
_SPACE_BEFORE_STOP = re.compile(r" (?=[;:?!](?!\w))")


class Piece:
    """The frames between two clear spaces: nearly always one word."""

    def __init__(self, frames: list[Frame], start: int, end: int, spelling: Spelling) -> None:
        self.start, self.end = start, end
        self.confidence = certainty(frames[start:end])
        self._spelling = spelling
        self._odds = texts(frames[start:end])
        self.text, self.is_doubtful = self._choose()

    def add_look(self, frames: list[Frame], weight: float = CLOSE_WEIGHT) -> None:
        first, second = self._odds, texts(frames)
        self._odds = {
            text: first.get(text, UNSEEN) ** (1 - weight) * second.get(text, UNSEEN) ** weight
            for text in first | second
        }
        self.confidence += (certainty(frames) - self.confidence) * min(weight, 0.5)
        self.text, self.is_doubtful = self._choose()

    def _choose(self) -> tuple[str, bool]:
        """The best text once spelling has had its say, and whether another comes close."""
        if len(self._odds) == 1:
            return next(iter(self._odds)), False
        odds = {text: p * math.exp(-self._spelling.oddness(text)) for text, p in self._odds.items()}
        chosen = max(odds, key=odds.__getitem__)
        gist = _gist(chosen)
        alike = sum(p for text, p in odds.items() if _gist(text) == gist)
        return chosen, alike / (sum(odds.values()) or 1) < SURE


def split(frames: list[Frame], spelling: Spelling) -> Iterator[Piece]:
    spaces = [index for index, frame in enumerate(frames) if frame.get(" ", 0) > CLEAR_SPACE]
    for start, last in zip([0, *spaces], [*spaces, len(frames) - 1], strict=True):
        if any(letter.strip() for frame in frames[start : last + 1] for letter in frame):
            yield Piece(frames, start, last + 1, spelling)


def _gist(text: str) -> str:
    """Without the niceties of typesetting, which are not worth a second look."""
    return _SPACE_BEFORE_STOP.sub("", text.translate(_QUOTES))
