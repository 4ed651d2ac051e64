"""Which pages deserve a thorough second reading, and which of the two readings to keep."""

from dataclasses import replace

from app.reader.results import Scan

_SURE_ENOUGH = 0.95


def is_due(scan: Scan) -> bool:
    return bool(scan.ocr.lines) and scan.ocr.confidence < _SURE_ENOUGH and not scan.reread


def better(first: Scan, second: Scan) -> Scan:
    """A reading must not win by leaving out what is hard, nor by adding smudges."""
    is_surer = second.ocr.confidence > first.ocr.confidence
    wins = is_surer and _sure_letters(second) > _sure_letters(first)
    return replace(first, ocr=second.ocr if wins else first.ocr, reread=True)


def _sure_letters(scan: Scan) -> float:
    return scan.ocr.confidence * sum(len(word.text) for line in scan.ocr.lines for word in line)
