"""Putting documents in line to be read."""

from app import access
from app.access import Permission
from app.core.actor import Actor, Scope
from app.store import audit, queue
from app.store.db import write
from app.store.models.documents import Document
from app.store.models.system import Job
from app.store.queue import Priority

KIND = "post-ingest"

# Someone who sends more than this at once is importing, and should not hold up others.
_MOST_FRESH = 8


def schedule(document: Document, *, in_bulk: bool = False, afresh: bool = False) -> None:
    """With `afresh`, pages that have been through OCR go through it again."""
    pending = Job.select().where(Job.state == "pending", Job.kind == KIND)
    if document.status != "processing":
        document.status, document.status_detail = "processing", ""
        document.save()
    if Job.get_or_none(doc_id=document.id, kind=KIND, state="pending"):
        return
    in_bulk = in_bulk or pending.where(Job.priority == Priority.FRESH).count() >= _MOST_FRESH
    priority = Priority.BULK if in_bulk else Priority.FRESH
    queue.enqueue(KIND, document.id, priority, {"afresh": afresh})


@access.requires(Scope.DOCUMENTS_WRITE)
def read_again(actor: Actor, doc_id: int) -> None:
    with write():
        document = access.load_document(actor, doc_id, Permission.CHANGE)
        schedule(document, afresh=True)
        audit.record("document.reread", f"Reading {document.title} again", actor, doc_id=doc_id)
