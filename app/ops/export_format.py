"""The files of an export. docs/export.md describes them."""

from typing import Literal

from app.core.shapes import Id, Timestamp
from app.ops.descriptions import Household

MANIFEST = "sandook-export.json"
INDEX = "index.csv"
MISSING = "MISSING.txt"


class Manifest(Household):
    format: Literal[1]
    sandook: str
    exported_at: Timestamp
    documents: list[list[Id]]  # the versions of each, oldest first


def metadata_path(doc_id: int) -> str:
    return f"metadata/{doc_id // 1000:03}/{doc_id}.json"
