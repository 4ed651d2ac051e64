"""Putting documents in line for a language model."""

from app.store.models.documents import Document


def schedule(document: Document) -> None:
    """Within the transaction that announces a new document, after rules and learned filing."""
