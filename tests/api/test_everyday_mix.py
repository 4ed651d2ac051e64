"""A seeded walk through every kind of change, by several people. Most faults that the tests of
one feature miss lie between two."""

import io
import random
from collections import Counter

import pytest

from app.ops import checking
from app.store.db import db
from app.store.models.documents import Document
from app.store.models.system import Job
from tests import samples

WORDS = ["rent", "gas", "clinic", "Müller", "tax", "school"]
LABELS = ["tags", "correspondents", "document_types"]
TEMPLATE = "{{ owner }}/{{ category }}/{{ correspondent }}/{{ document_type }}/{{ title }}"
RECOUNTS = {
    "category_counts": "audience_id, jd_category_id, count(*) FROM documents",
    "arrival_counts": "created_at / 86400, audience_id, count(*) FROM documents",
    "label_counts": "label_id, documents.audience_id, count(DISTINCT id)"
    " FROM document_labels JOIN documents ON id = document_id",
}


class Walk:
    def __init__(self, seed, admin, members):
        self.random, self.admin, self.members = random.Random(seed), admin, members
        self.succeeded = Counter()

    def any(self, choices):
        return self.random.choice(list(choices) or [1])

    def row(self, table, where="1"):
        return self.any(n for (n,) in db.execute_sql(f"SELECT id FROM {table} WHERE {where}"))

    def document(self, where="listed"):
        return self.row("documents", where if self.random.random() < 0.85 else "1")

    def label(self, path):
        return self.row("labels", f"kind = '{path[:-1]}'")

    def file(self):
        pages = [f"{self.any(WORDS)} {self.random.random()}, pay by 1 May 2099" for _ in range(2)]
        pdf = samples.joined_pdf(*map(samples.text_pdf, pages))
        return {"data": {"document": (io.BytesIO(pdf), f"{self.any(WORDS)}.pdf")}}

    def moves(self):
        """By name: the method, the path below /api/, and the body."""
        word, kind = self.any(WORDS), self.any(LABELS)
        doc_id, other, trashed = self.document(), self.document(), self.document("trashed_at")
        doc, label, tag = f"documents/{doc_id}", f"{kind}/{self.label(kind)}", self.label("tags")
        person, category = self.any([1, *self.members]), self.row("categories")
        field = self.row("custom_fields", "data_type = 'text'")
        grant = {"principal_kind": "user", "principal_id": person, "perm_bits": self.any([1, 7])}
        method, parameters = self.any(
            [
                ("add_tag", {"name": word}),
                ("set_correspondent", {"name": word}),
                ("set_grants", {"grants": [grant]}),
                ("set_jd_category", {"jd_category_id": category}),
                ("trash", None),
            ]
        )
        bulk = {"documents": [doc_id, other], "method": method, "parameters": parameters}
        last_bulk = self.row("audit_events", "kind = 'documents.bulk_edit'")
        rule = {"if_kind": "content_contains", "then_kind": "add_tag", "then_value": word}
        deadline = self.row("deadlines")
        return {
            "upload": ("POST", "documents", self.file),
            "version": ("POST", f"{doc}/versions", self.file),
            "retitle": ("PATCH", doc, {"title": word, "asn": self.any(range(1, 9))}),
            "file": ("PATCH", doc, {"jd_category_id": category, "tag_ids": [tag]}),
            "type": ("PATCH", doc, {"document_type_name": word, "due_date": "2099-02-03"}),
            "correct": ("PATCH", doc, {"content": word, "total": "12.50"}),
            "give": ("PATCH", doc, {"owner_id": person}),
            "share": ("PUT", f"acls/document/{doc_id}", grant),
            "link": ("POST", "share_links", {"doc_ids": [doc_id]}),
            "note": ("POST", f"{doc}/notes", {"note": f"{word} note"}),
            "sender": ("POST", f"{doc}/correspondents", {"name": word}),
            "value": ("PUT", f"{doc}/custom_fields/{field}", {"value": f"{word} value"}),
            "rotate": ("POST", f"{doc}/pages/rotate", {"degrees": 90}),
            "split": ("POST", f"{doc}/pages/split", {"pages": [2]}),
            "merge": ("POST", "documents/merge", {"doc_ids": [doc_id, other]}),
            "undo": ("POST", f"documents/{self.document('previous_version_id')}/undo", None),
            "read again": ("POST", f"{doc}/read-again", None),
            "trash": ("DELETE", doc, None),
            "restore": ("POST", f"documents/{trashed}/restore", None),
            "purge": ("DELETE", f"trash/{trashed}", None),
            "bulk": ("POST", "documents/bulk_edit", bulk),
            "undo bulk": ("POST", f"documents/bulk_edit/{last_bulk}/undo", None),
            "deadline": ("PATCH", f"deadlines/{deadline}", {"state": "confirmed"}),
            "new label": ("POST", kind, {"name": word}),
            "rename label": ("PATCH", label, {"name": f"{word} {doc_id}"}),
            "merge labels": ("POST", f"{label}/merge", {"into_id": self.label(kind)}),
            "delete label": ("DELETE", label, None),
            "new field": ("POST", "custom_fields", {"name": word, "data_type": "text"}),
            "delete field": ("DELETE", f"custom_fields/{field}", None),
            "merge categories": (
                "POST",
                f"jd/categories/{category}/merge",
                {"into_id": self.row("categories")},
            ),
            "rule": ("POST", "rules", rule | {"if_value": self.any(WORDS)}),
        }

    def step(self, name=None):
        moves = self.moves()
        name = name or self.any(moves)
        method, path, body = moves[name]
        http = self.any([self.admin, self.admin, *self.members.values()])
        sent = body() if callable(body) else {"json": body}
        reply = http.open(f"/api/{path}", method=method, **sent)
        print(name, path, body, reply.status_code, reply.text[:120])
        assert reply.status_code < 500
        self.succeeded[name] += reply.status_code < 300


def assert_counts_and_chains_hold():
    for table, recount in RECOUNTS.items():
        kept = set(db.execute_sql(f"SELECT * FROM {table} WHERE documents != 0"))
        counted = db.execute_sql(f"SELECT {recount} WHERE documents.listed GROUP BY 1, 2")
        assert kept == set(counted), table
    alive = Document.select().where(Document.trashed_at.is_null()).order_by(Document.id)
    newest = {document.chain_id or document.id: document.id for document in alive}
    assert {d.id for d in Document.select().where(Document.listed)} == set(newest.values())


def files_in(folder):
    """By their folders. Which of two namesakes gets a number depends on who came first."""
    return {(path.parent.relative_to(folder), path.read_bytes()) for path in folder.rglob("*.pdf")}


@pytest.mark.parametrize("seed", range(2))
def test_the_archive_stays_whole(seed, api, cast, signed_in, run_jobs, tmp_path):
    admin, view = api(cast.owner), "/api/admin/settings/folder_view"
    members = {actor.user_id: api(actor) for actor in (cast.member, cast.outsider)}
    chosen = {"enabled": True, "owner_ids": [1, *members], "template": TEMPLATE}
    assert admin.put(view, json=chosen | {"path": str(tmp_path / "kept")}).status_code == 200
    walk = Walk(seed, admin, members)
    for name in ["upload"] * 3 + [None] * 150:
        walk.step(name)
        if walk.random.random() < 0.5:
            run_jobs()
        assert_counts_and_chains_hold()
        assert checking.examine(lambda *_: None, deep=True).findings == []
    run_jobs()
    assert len(+walk.succeeded) > 20
    assert [job.last_error for job in Job.select() if job.state != "done"] == []

    browser = signed_in("member")
    for document in Document.select():
        is_seen = members[cast.member.user_id].get(f"/api/documents/{document.id}").status_code
        assert browser.get(f"/documents/{document.id}").status_code == is_seen

    kept = files_in(tmp_path / "kept")
    admin.put(view, json={"path": str(tmp_path / "anew")})
    run_jobs()
    assert kept == files_in(tmp_path / "anew") != set()
