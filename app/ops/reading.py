"""The job that reads a stored document, and keeps what the reader found."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from peewee import chunked

from app import access
from app.core import clock
from app.core.errors import ConflictError
from app.ops import (
    attachments,
    barcodes,
    changes,
    facts,
    files,
    learning_queue,
    passwords,
    reactions,
    readers,
    settings,
)
from app.ops.changes import Source
from app.ops.jobs import Work
from app.reader import results
from app.reader.reading import Order, Reading, read_file
from app.reader.results import LockedError, UnreadableError
from app.reader.turning import Turn
from app.store import audit, blobs, queue, unused_blobs
from app.store.db import write
from app.store.models.documents import Document, DocumentPage

_DERIVED_FILES = {
    "thumb_blob": results.THUMBNAIL,
    "archive_blob": results.SEARCHABLE,
    "preview_blob": results.PREVIEW,
}


@access.public
def read(work: Work) -> None:
    document = Document.get_or_none(id=work.doc_id)
    if document is None:
        return
    # A disk that is away is no fault of the file: fail here, and so be retried.
    files.readable_path(document).stat()
    with tempfile.TemporaryDirectory(prefix="read-") as name:
        workdir = Path(name)
        try:
            found = _read_unlocking(document, work, workdir)
        except UnreadableError as error:
            _close(
                document.id, "locked" if isinstance(error, LockedError) else "failed", str(error)
            )
            return
        notes = found.notes + attachments.unpack(document, found.attachments, workdir)
        if not found.text and not notes:
            notes.append("No text was found.")
        codes = [page.barcodes for page in found.pages] if settings.current().use_barcodes else []
        stated = facts.gather(document, found)
        is_stack = barcodes.is_stack(document, codes)
        with ExitStack() as staging:
            derived = _stage_derived(workdir, staging)
            with write():
                if not (document := _keep(document.id, found, derived)):
                    return
                facts.fill_in(document, stated)
                if not is_stack:
                    notes.append(barcodes.take_number(document, codes))
                    is_asked = learning_queue.schedule(document, work.priority)
                    _close(document.id, "ready", *notes, awaits_model=is_asked)
                    return
    try:
        barcodes.split_stack(document, codes)
    except ConflictError as error:
        notes.append(f"It could not be split at its separator sheets. {error.message}")
    _close(document.id, "ready", *notes)


@access.public
def give_up(work: Work, error: str) -> None:
    assert work.doc_id
    _close(work.doc_id, "failed", f"Reading failed {queue.MAX_ATTEMPTS} times. {error}")


def _read_unlocking(document: Document, work: Work, workdir: Path) -> Reading:
    try:
        return read_file(readers.background, _order(document, work, workdir), work.report_progress)
    except LockedError:
        if document.decrypted_blob or not passwords.unlock_with_remembered(document):
            raise
    return _read_unlocking(document, work, workdir)


def _order(document: Document, work: Work, workdir: Path) -> Order:
    scanned = DocumentPage.select().where(DocumentPage.document_id == document.id)
    return Order(
        files.readable_path(document),
        document.mime_type,
        workdir,
        settings.current().ocr_languages,
        work.priority,
        keep_orientation=bool(document.made_by),
        known={page.number - 1: page.ocr for page in scanned if page.ocr},
        afresh=work.payload["afresh"],
    )


def _stage_derived(workdir: Path, staging: ExitStack) -> dict[str, blobs.Staged]:
    staged = {}
    for field, name in _DERIVED_FILES.items():
        if (workdir / name).exists():
            with (workdir / name).open("rb") as stream:
                staged[field] = staging.enter_context(blobs.stage(stream))
    return staged


def _keep(doc_id: int, found: Reading, derived: dict[str, blobs.Staged]) -> Document | None:
    document = Document.get_or_none(id=doc_id)
    if document is None:
        return None
    unused_blobs.discard(
        getattr(document, f) for f, s in derived.items() if getattr(document, f) != s.sha256
    )
    for field, staged in derived.items():
        staged.keep()
        setattr(document, field, staged.sha256)
    if "archive_blob" in derived:
        document.archive_size = derived["archive_blob"].size
    document.page_count = len(found.pages) or None
    document.save()
    _replace_pages(doc_id, found)
    changes.apply(document, {"content": found.text}, Source.READER)
    return document


def _replace_pages(doc_id: int, found: Reading) -> None:
    DocumentPage.delete().where(DocumentPage.document_id == doc_id).execute()
    rows = (
        {"document_id": doc_id, "number": n, "width": p.width, "height": p.height, "ocr": p.ocr}
        | (p.turn or Turn())._asdict()
        for n, p in enumerate(found.pages, 1)
    )
    for batch in chunked(rows, 100):
        DocumentPage.insert_many(batch).execute()


def _close(doc_id: int, status: str, *notes: str, awaits_model: bool = False) -> None:
    with write():
        if document := Document.get_or_none(id=doc_id):
            document.status, document.status_detail = status, " ".join(filter(None, notes))
            document.updated_at = clock.now()
            document.save()
            summary = f"{'Read' if status == 'ready' else 'Could not read'} {document.title}"
            audit.record("document.ingested", summary, doc_id=doc_id, status=status)
            if status != "locked":
                reactions.after_reading(document, awaits_model=awaits_model)
