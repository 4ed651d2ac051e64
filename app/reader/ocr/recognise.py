"""Reads a strip with the recogniser: a skim or a quick look, then closely where in doubt."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from app.reader.ocr.boxes import word_boxes
from app.reader.ocr.frames import FRAME_WIDTH, Frame, best, certainty, look, texts
from app.reader.ocr.ink import clean
from app.reader.ocr.pace import Pace, bore_skimming
from app.reader.ocr.pieces import CLOSE_WEIGHT, Piece, split
from app.reader.ocr.spelling import Spelling
from app.reader.ocr.strips import Pixels, Reading, Strip, Token

# The network was published for lines 48 pixels high, but reads most words as well at 32 for little
# over half the work, if they are widened enough to leave each letter two frames.
QUICK_HEIGHT = 32
QUICK_STRETCH = 1.3
CLOSE_HEIGHT = 48
CLOSE_FRAMES_PER_LETTER = 2.3
CLOSE_CROP = 0.95  # of the strip's height; a different framing makes different mistakes
CLOSE_CONTEXT = 3  # frames on either side of a doubtful word
SKIM_HEIGHT = 24  # enough for plain prose, where the network knows what to expect
# The height in pixels, and the framing, of each further look of a thorough reading.
THOROUGH_LOOKS = ((48, 1.0), (40, 1.15), (48, 0.9), (32, 1.0), (48, 1.25))

# No spelling betrays a digit that was squeezed out, and Chinese has too many strokes.
_UNSAFE_TO_SKIM = re.compile(r"[\d\u2e80-\uffff]")
_FILL_IN_RULE = re.compile(r"__+|(?<![^\W_])_|_(?![^\W_])")  # any underscore but one inside a word
_FRENCH_ARTICLE = re.compile(r"\b[I1](?=['’][aeiouhàâéèêîôœ]\w)")  # l'eau, read as I'eau


class _FirstLook(NamedTuple):
    pixels: Pixels
    frames: list[Frame]
    pieces: list[Piece]

    @property
    def words(self) -> list[str]:
        return [word for piece in self.pieces for word in piece.text.split()]

    @property
    def doubtful(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.is_doubtful]


def legibility(page: Pixels, strip: Strip) -> float:
    """How sure a quick look is of the strip's letters, from 0 to 1."""
    return certainty(look(_cut(page, strip, QUICK_HEIGHT, QUICK_STRETCH)))


def read(
    page: Pixels, strip: Strip, spelling: Spelling, pace: Pace, *, thorough: bool = False
) -> Reading:
    skimmed = None if thorough else _skim(page, strip, spelling, pace)
    first = skimmed or _first_look(_cut(page, strip, QUICK_HEIGHT, QUICK_STRETCH), spelling)
    pixels, frames, pieces = first
    doubtful = first.doubtful
    pace.note(strip, first.words, len(doubtful))
    if skimmed:
        unchecked = [p for p in pieces if not p.is_doubtful and _UNSAFE_TO_SKIM.search(p.text)]
        _look_again(page, strip, frames, unchecked, QUICK_HEIGHT)
    if thorough:
        for count, (height, framing) in enumerate(THOROUGH_LOOKS, 2):  # All count alike.
            framed = replace(strip, height=strip.height * framing)
            _look_again(page, framed, frames, doubtful, height, 1 / count)
    else:
        _look_again(page, strip, frames, doubtful, CLOSE_HEIGHT)

    words, spans = [], []
    for piece in pieces:
        for text, span in _locate_words(piece, frames):
            words.append((text, piece.confidence))
            spans.append(span)
    boxes = word_boxes(pixels, spans)
    return Reading(strip, [Token(*word, *box) for word, box in zip(words, boxes, strict=False)])


def _skim(page: Pixels, strip: Strip, spelling: Spelling, pace: Pace) -> _FirstLook | None:
    """None unless the strip was expected to be plain prose, and turns out to be."""
    frames = pace.frames_for(strip)
    if frames is None:
        return None
    pixels = _cut(page, strip, SKIM_HEIGHT, _stretch(strip, SKIM_HEIGHT, frames))
    first = _first_look(pixels, spelling)
    return first if bore_skimming(first.words, len(first.doubtful), len(first.frames)) else None


def _first_look(pixels: Pixels, spelling: Spelling) -> _FirstLook:
    frames = look(pixels)
    return _FirstLook(pixels, frames, list(split(frames, spelling)))


def _stretch(strip: Strip, height: int, frames: float) -> float:
    """The widening at which the strip, cut this high, gives so many frames."""
    return frames * FRAME_WIDTH / (strip.length / strip.height * height)


def _cut(page: Pixels, strip: Strip, height: int, stretch: float) -> Pixels:
    above = height // 8  # shows whether ink at the top edge is an accent or goes on upwards
    return clean(strip.raised(above / height).cut(page, height + above, stretch))[above:]


def _look_again(
    page: Pixels,
    strip: Strip,
    frames: list[Frame],
    pieces: list[Piece],
    height: int,
    weight: float = CLOSE_WEIGHT,
) -> None:
    """Reads the pieces again, larger and side by side in one picture."""
    if not pieces:
        return
    strip = replace(strip, height=strip.height * CLOSE_CROP)
    letters = len(next(iter(texts([{best(frame): 1.0} for frame in frames]))))
    stretch = _stretch(strip, height, letters * CLOSE_FRAMES_PER_LETTER)
    pixels = _cut(page, strip, height, min(max(stretch, CLOSE_CROP), 1.6))

    needed = np.zeros(pixels.shape[1] // FRAME_WIDTH, bool)
    ratio = len(needed) / len(frames)
    spans = [(round(piece.start * ratio), round(piece.end * ratio)) for piece in pieces]
    for start, end in spans:
        needed[max(0, start - CLOSE_CONTEXT) : end + CLOSE_CONTEXT] = True
    again = look(pixels[:, needed.repeat(FRAME_WIDTH)])
    for piece, (start, end) in zip(pieces, spans, strict=True):
        first, last = int(needed[:start].sum()), int(needed[:end].sum()) - 1
        first = _nearest_space(again, first) if piece.start else first
        last = _nearest_space(again, last) if piece.end < len(frames) else last
        piece.add_look(again[first : last + 1], weight)


def _nearest_space(frames: list[Frame], index: int) -> int:
    """Two looks seldom put a space in the same frame, and a neighbour's letter must stay out."""
    nearby = [
        i for i in (index, index - 1, index + 1, index - 2, index + 2) if 0 <= i < len(frames)
    ]
    return next((i for i in nearby if best(frames[i]) == " "), index)


def _locate_words(piece: Piece, frames: list[Frame]) -> Iterator[tuple[str, tuple[float, float]]]:
    """Each word in a piece's text, with about where in the strip its first and last letters are."""
    seen = [index for index in range(piece.start, piece.end) if best(frames[index]).strip()]
    centres = [(index + 0.5) / len(frames) for index in seen or (piece.start, piece.end - 1)]
    words = _FRENCH_ARTICLE.sub("l", _FILL_IN_RULE.sub(" ", piece.text)).split()
    if len(words) == 1:
        yield words[0], (centres[0], centres[-1])
        return
    steps = np.linspace(0, len(centres) - 1, sum(map(len, words)))
    positions = np.interp(steps, np.arange(len(centres)), centres).tolist()
    for word in words:
        yield word, (positions[0], positions[len(word) - 1])
        del positions[: len(word)]
