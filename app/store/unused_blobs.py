"""Removing blobs that no row names any more. Rows go first, and blobs in a later job."""

from collections.abc import Iterable
from typing import Any

from app.store import blobs, queue
from app.store.db import write
from app.store.models.documents import Document
from app.store.models.people import User
from app.store.queue import Priority

KIND = "remove-blobs"

DOCUMENT_COLUMNS = (
    Document.original_blob,
    Document.decrypted_blob,
    Document.archive_blob,
    Document.preview_blob,
    Document.thumb_blob,
)


def discard(hashes: Iterable[str | None]) -> None:
    """Call within the transaction that stops naming them. Those still in use are kept."""
    if doubtful := sorted(filter(None, set(hashes))):
        queue.enqueue(KIND, None, Priority.BULK, {"hashes": doubtful})


def remove(hashes: list[str]) -> None:
    # Under the write lock, which an upload of the same bytes holds from its rename to its commit.
    with write():
        unused = set(hashes)
        for column in (*DOCUMENT_COLUMNS, User.avatar_blob):
            rows: Any = column.model.select(column).where(column.in_(unused)).tuples()
            unused -= {sha256 for (sha256,) in rows}
        for sha256 in unused:
            blobs.path_of(sha256).unlink(missing_ok=True)
