"""Which pages deserve a thorough second reading, and which of the two readings to keep."""

from dataclasses import replace

from app.reader.results import Scan

_SURE_ENOUGH = 0.97
_CHANCE = 0.02  # Two equally good readings of a page differ by this share.


def is_due(scan: Scan) -> bool:
    return bool(scan.ocr.lines) and scan.ocr.confidence < _SURE_ENOUGH and not scan.reread


def better(first: Scan, second: Scan) -> Scan:
    """The thorough one, unless it is less sure of its letters or has left some out."""
    least = 1 - _CHANCE
    is_as_sure = second.ocr.confidence >= least * first.ocr.confidence
    wins = is_as_sure and _letters(second) >= least * _letters(first)
    return replace(first, ocr=second.ocr if wins else first.ocr, reread=True)


def _letters(scan: Scan) -> int:
    return sum(len(word.text) for line in scan.ocr.lines for word in line)
