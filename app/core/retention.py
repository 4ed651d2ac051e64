"""Which backups to keep."""

from collections.abc import Callable, Hashable, Iterable
from datetime import date

from app.core import clock

LATEST, DAILY, WEEKLY, MONTHLY = 3, 7, 4, 12

_PERIODS: list[tuple[int, Callable[[date], Hashable]]] = [
    (DAILY, lambda day: day),
    (WEEKLY, lambda day: day.isocalendar()[:2]),
    (MONTHLY, lambda day: (day.year, day.month)),
]


def kept(times: Iterable[int]) -> set[int]:
    """The last of each period. Only periods with a backup count, so a long pause costs none."""
    newest_first = sorted(times, reverse=True)
    keep = set(newest_first[:LATEST])
    for count, period_of in _PERIODS:
        last_of: dict[Hashable, int] = {}
        for moment in newest_first:
            last_of.setdefault(period_of(clock.utc_day(moment)), moment)
        keep.update(list(last_of.values())[:count])
    return keep
