"""Writing a calendar of all-day events, as RFC 5545 has it."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from app.core.shapes import one_line

_ESCAPES = str.maketrans({"\\": r"\\", ";": r"\;", ",": r"\,"})
_OCTETS_IN_A_LINE = 75


class Event(NamedTuple):
    uid: str
    day: str  # YYYY-MM-DD
    summary: str
    description: str
    url: str
    sequence: int
    changed_at: int
    alarm_days: Sequence[int]  # Each rings at nine in the morning, so many days before.


def write(name: str, events: Iterable[Event]) -> str:
    lines = [
        "BEGIN:VCALENDAR",
        "VERSION:2.0",
        "PRODID:-//Sandook//Deadlines//EN",
        f"X-WR-CALNAME:{_text(name)}",
        "REFRESH-INTERVAL;VALUE=DURATION:PT6H",
        "X-PUBLISHED-TTL:PT6H",
        *(line for event in events for line in _lines_of(event)),
        "END:VCALENDAR",
    ]
    return "".join(f"{_folded(line)}\r\n" for line in lines)


def _lines_of(event: Event) -> Iterator[str]:
    yield "BEGIN:VEVENT"
    yield f"UID:{event.uid}"
    yield f"DTSTAMP:{datetime.fromtimestamp(event.changed_at, UTC):%Y%m%dT%H%M%SZ}"
    yield f"SEQUENCE:{event.sequence}"
    yield f"DTSTART;VALUE=DATE:{event.day.replace('-', '')}"
    yield "DURATION:P1D"
    yield f"SUMMARY:{_text(event.summary)}"
    yield f"DESCRIPTION:{_text(event.description)}"
    yield f"URL:{event.url}"
    yield "TRANSP:TRANSPARENT"
    for days in event.alarm_days:
        yield from ("BEGIN:VALARM", "ACTION:DISPLAY", f"DESCRIPTION:{_text(event.summary)}")
        yield from (f"TRIGGER:-P{days - 1}DT15H", "END:VALARM")
    yield "END:VEVENT"


def _text(text: str) -> str:
    return one_line(text).translate(_ESCAPES)


def _folded(line: str) -> str:
    parts = []
    while line:
        part = line.encode()[: _OCTETS_IN_A_LINE - 1].decode(errors="ignore")
        parts.append(part)
        line = line[len(part) :]
    return "\r\n ".join(parts)
