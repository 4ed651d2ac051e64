"""Watching the room on the archive's disk."""

from app import access
from app.store import room


@access.public
def is_there_for(size: int) -> bool:
    return room.is_there_for(size)


@access.public
def tend_reserve() -> None:
    room.draw_on_reserve(down_to_half=True)  # Showing a page takes some room too.
    room.refill_reserve()
