from app.ops import correspondents, documents
from app.ops.correspondents import NewCorrespondent
from app.ops.documents import DocumentEdit


def prepare(actors):
    """Three of the member's secret documents make a series, under a sender that everyone knows."""
    for month, doc_id in enumerate((2, 3, 4), 1):
        facts = DocumentEdit(date=f"2020-0{month}-05", total="9.00", jd_category_id=22)
        documents.edit(actors.member, doc_id, facts)
        if doc_id != 2:
            correspondents.add(actors.member, doc_id, NewCorrespondent(name="Common"))
