"""Every route, as everyone. Each request is rolled back, so all meet the same archive."""

import io
import json
import re
import runpy
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import pikepdf
import pytest

from app.core import crypto
from app.core.actor import Role
from app.ops import (
    accounts,
    correspondents,
    custom_fields,
    documents,
    groups,
    ingest,
    labels,
    mailboxes,
    notes,
    page_tools,
    passwords,
    saved_views,
    share_links,
    tokens,
    trash,
)
from app.ops.correspondents import NewCorrespondent
from app.ops.custom_fields import NewField
from app.ops.documents import DocumentEdit, TagName
from app.ops.groups import GroupName, NewMember
from app.ops.labels import NewLabel
from app.ops.mail_config import MailboxEdit
from app.ops.notes import NewNote
from app.ops.page_tools import Rotation
from app.ops.passwords import Attempt
from app.ops.saved_views import NewView
from app.ops.share_links import NewLink
from app.ops.tokens import NewToken
from app.store.db import db
from app.store.models.documents import Note
from app.store.models.intake import Source
from app.store.models.people import User
from tests import samples
from tests.live import PASSWORD

SECRET = "xyzzy"  # in the titles, text, labels, notes and file names of the member's documents

# The viewer holds every bit but has the viewer's role. The reader may look; the grantee may also
# change. "narrow" is a token of the member's own that may only read events.
PEOPLE = {"outsider", "viewer", "reader", "grantee", "member", "admin"}
EVERYBODY = {"anonymous", "narrow", *PEOPLE}
THROUGH = {
    "public": EVERYBODY,
    "any credential": EVERYBODY - {"anonymous"},
    "readers": PEOPLE,
    "oneself": PEOPLE,
    "writers": PEOPLE - {"viewer"},
    "only leads on to another page": EVERYBODY - {"anonymous"},
    "see the document": PEOPLE - {"outsider"},
    "link to the document": PEOPLE - {"outsider", "viewer"},
    "change the document": {"grantee", "member", "admin"},
    "delete or control the document": {"member", "admin"},
    "the member's own, or an admin": {"member", "admin"},
    "the member's own": {"member"},
    "admins": {"admin"},
    "agents' keys": set(),
}
# Where those who get through find nothing, since this archive lacks the link or the provider.
THROUGH_TO_NOTHING = {
    "public, by a secret in the address or once it is set up": EVERYBODY,
    "oneself, in the middle of setting something up": PEOPLE,
    "admins, once it is set up": {"admin"},
}
PARTS = {
    "doc_id": 2,
    "object_id": 2,
    "kind": "document",
    "user_id": 3,
    "group_id": 2,
    "category_id": 22,
    "correspondent_id": 2,
    "role": "sender",
    "field": "reviewed",
    "name": "x",
    "token": "0" * 40,
}


SUBJECTS = Path(__file__).with_name("access")


def read_table():
    rules = {}
    for line in "\n".join(path.read_text() for path in sorted(SUBJECTS.glob("*.txt"))).splitlines():
        if line.startswith("["):
            entries = rules.setdefault(line[1:-1], [])
        elif line and not line.startswith("#"):
            method, path, parts, body = re.fullmatch(
                r"(\w+) (\S+)((?: \w+=\S+)*) ?(.*)", line
            ).groups()
            entries.append(
                (method, path, dict(p.split("=") for p in parts.split()), json.loads(body or "{}"))
            )
    return rules


TABLE = read_table()


def test_the_table_names_every_route(app):
    registered = {
        (method, re.sub(r"<(?:[^>]*:)?(\w+)>", r"{\1}", rule.rule).rstrip("/") or "/")
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    listed = {(method, path.split("?")[0]) for rule in TABLE.values() for method, path, *_ in rule}
    assert listed == registered


@pytest.fixture
def world(app, cast, add, read, share, run_jobs, api, signed_in):
    member, admin = cast.member, cast.owner
    extra = {
        name: accounts.actor_for(
            User.create(
                email=f"{name}@example.com",
                role=Role.MEMBER,
                password_hash=User.get().password_hash,
            )
        )
        for name in ("reader", "grantee")
    }
    actors = {
        "member": member,
        "admin": admin,
        "outsider": cast.outsider,
        "viewer": cast.viewer,
        **extra,
    }
    for name in ("Common", "Twin"):
        for kind in get_args(labels.Kind):
            path = "x" if kind == "storage_path" else None
            labels.create(admin, kind, NewLabel(name=name, path=path))
    groups.add_member(admin, groups.create(admin, GroupName(name="Few")).id, NewMember(user_id=3))
    custom_fields.create(admin, NewField(name="See also", data_type="documentlink"))

    first = read(samples.text_pdf(f"{SECRET} one", f"{SECRET} two"), f"{SECRET}.pdf").id
    page_tools.rotate(member, first, Rotation(degrees=180))
    add(samples.text_pdf(f"{SECRET} three", f"{SECRET} four"), f"{SECRET} second.pdf")
    add(samples.text_pdf(SECRET, encryption=pikepdf.Encryption(user="open")), f"{SECRET} locked")
    trash.trash(member, add(f"{SECRET} five", f"{SECRET} trashed"))
    other_lock = read(samples.text_pdf(SECRET, encryption=pikepdf.Encryption(user="2")), SECRET).id
    passwords.decrypt(member, other_lock, Attempt(password="2", remember=True))
    for doc_id in range(1, 6):
        for name, bits in {"viewer": 7, "reader": 1, "grantee": 3}.items():
            share(doc_id, actors[name], bits)
    documents.set_tag(member, 2, TagName(name=SECRET), present=True)
    documents.edit(member, 2, DocumentEdit(document_type_name=SECRET, asn=7))
    for name in ("Common", SECRET):
        correspondents.add(member, 2, NewCorrespondent(name=name))
    notes.add(actors["grantee"], 2, NewNote(note=SECRET))
    link = share_links.create(member, NewLink(doc_ids=[2, 3], label=SECRET))
    saved_views.create(member, NewView(name="Shared view", shared=True))
    Source.update(owner_id=member.user_id).execute()
    # One that is not connected to Google yet, so that no route dials out.
    google = {"auth": "google", "client_id": "x", "client_secret": "x"}
    mailboxes.create(member, MailboxEdit(imap_host="mail.invalid", username=SECRET, **google))
    run_jobs()
    for subject in sorted(SUBJECTS.glob("*.py")):
        runpy.run_path(subject)["prepare"](SimpleNamespace(**actors))

    headers = {
        name: api(actor).environ_base["HTTP_AUTHORIZATION"] for name, actor in actors.items()
    }
    narrow = tokens.create(member, NewToken(name="Narrow", scopes=["events:read"])).token
    headers |= {"narrow": f"Token {narrow}", "anonymous": ""}
    cookies = {}
    for name in actors:
        browser = signed_in("owner" if name == "admin" else name)
        if name == "admin":
            browser.post("/whose", data={"whose": "everyone"})
        cookies[name] = browser.get_cookie("sandook_session").value
    picture = samples.encoded(samples.printed([], (20, 20)), "PNG")
    api(admin).post("/api/users/me/avatar", data={"avatar": (io.BytesIO(picture), "a.png")})

    def ask(who, method, path, body=None):
        http, body = app.test_client(), body or {}
        if path.startswith("/api/") or who not in cookies:
            http.environ_base["HTTP_AUTHORIZATION"] = headers[who]
        else:
            http.set_cookie("sandook_session", cookies[who])
        form = {k: (io.BytesIO(picture), "a.png") if v == "FILE" else v for k, v in body.items()}
        as_json = path.startswith("/api/") and "FILE" not in body.values()
        accept = "application/json" if path.startswith("/api/") else "text/html"
        with db.atomic() as transaction:
            reply = http.open(
                path,
                method=method,
                headers={"Accept": accept},
                **{"json": body} if as_json else {"data": form},
            )
            transaction.rollback()
        return reply

    return SimpleNamespace(ask=ask, link=link, actors=actors)


def verdict(reply, path):
    to_login = reply.status_code == 303 and reply.location.startswith("/login")
    return 401 if to_login and not path.startswith(("/login", "/logout")) else reply.status_code


def test_each_route_lets_through_exactly_whom_it_should(world, monkeypatch):
    # Hundreds of password checks would take minutes at full strength.
    monkeypatch.setattr(crypto, "_hasher", crypto.PasswordHasher(1, 64, 1))
    User.update(password_hash=crypto.hash_password(PASSWORD)).execute()
    assert Note.get().id == 1
    wrong = []
    for rule, entries in TABLE.items():
        through = (THROUGH | THROUGH_TO_NOTHING)[rule]
        for method, template, parts, body in entries:
            path = re.sub(r"{(\w+)}", lambda m, p=PARTS | parts: str(p.get(m[1], 1)), template)
            for who in sorted(EVERYBODY):
                reply = world.ask(who, method, path, body)
                status = verdict(reply, path)
                if who in through:
                    fine = status < 500 and status not in (401, 403)
                    fine &= status != 404 or rule in THROUGH_TO_NOTHING
                    # A page's frame needs the right to read, even where the page does not.
                    fine |= who == "narrow" and status == 403 and not path.startswith("/api/")
                elif who == "anonymous":
                    fine = status == 401
                elif "document" in rule:
                    fine = status == (404 if who == "outsider" else 403)
                else:
                    fine = status == 403 or (status == 404 and ("own" in rule or "set" in rule))
                if not fine:
                    wrong.append(f"{method} {path} as {who}: {status}")
                if who in ("anonymous", "outsider") and SECRET.encode() in reply.data.lower():
                    wrong.append(f"{method} {path} tells {who} the secret")
    assert wrong == []


PROBES = [
    "/api/documents/",
    "/api/documents/?trashed=1",
    "/api/documents/?asn=7",
    "/api/trash/",
    "/api/documents/?tags__id__in=9",
    "/api/documents/?correspondents__id__in=2",
    "/api/documents/?owner_id=2",
    "/api/documents/?id__in=1,2,3,4,5",
    f"/api/documents/?q={SECRET}",
    f"/api/search/?q={SECRET}",
    "/api/documents/pending-decryption",
    "/api/share_links/",
    "/api/tasks/?state=done",
    "/api/tasks/?doc_id=2&state=done",
    "/api/decryption_passwords/",
    "/api/events/?kinds=document.create,document.update,document.share,share_link.create",
    f"/api/tags/?q={SECRET}",
    f"/api/correspondents/?q={SECRET}",
    f"/api/document_types/?q={SECRET}",
]


def test_an_outsider_finds_nothing_where_the_member_finds_something(world):
    for path in PROBES:
        assert world.ask("member", "GET", path).json["results"], path
        seen = world.ask("outsider", "GET", path).json
        assert (seen["results"], seen.get("count", 0), sum(seen.get("counts", {}).values())) == (
            [],
            0,
            0,
        )
    stats = world.ask("outsider", "GET", "/api/stats/").json
    assert {value for name, value in stats.items() if name != "inbox_category_id"} == {0}
    assert world.ask("outsider", "GET", "/api/correspondents/2").json["document_count"] == 0
    assert world.ask("outsider", "GET", "/api/tags/9").status_code == 404
    hidden, absent = (world.ask("outsider", "GET", f"/api/documents/{n}").json for n in (2, 99))
    assert hidden == absent


def test_an_outsider_learns_nothing_through_duplicates_or_links_between_documents(
    world, add, share
):
    outsider, member = world.actors["outsider"], world.actors["member"]
    copy = ingest.ingest(outsider, io.BytesIO(f"{SECRET} five".encode()), "mine")
    assert copy.outcome == "created"
    path = f"/api/documents/{copy.id}/custom_fields/See also"
    hidden, absent = (world.ask("outsider", "PUT", path, {"value": n}).json for n in (2, 99))
    assert hidden["error"].replace("2", "99") == absent["error"]

    share(copy.id, member, 3)
    custom_fields.set_value(member, copy.id, "See also", 2)
    assert world.ask("member", "GET", f"/api/documents/{copy.id}").json["custom_fields"]
    assert world.ask("outsider", "GET", f"/api/documents/{copy.id}").json["custom_fields"] == []
    changes = world.ask("outsider", "GET", f"/api/documents/{copy.id}/history/").json["results"]
    assert changes[0]["new"] == "(deleted or hidden)"

    share(2, outsider)  # but not its earlier version, nor the other document of its link
    assert world.ask("outsider", "GET", "/api/documents/2").json["previous_version_id"] is None
    (version,) = world.ask("outsider", "GET", "/api/documents/2/versions/").json["results"]
    assert "previous_version_id" not in version
    assert (
        world.ask("outsider", "GET", "/api/events/?kinds=share_link.create").json["results"] == []
    )
    assert world.ask("reader", "GET", "/api/events/?kinds=share_link.create").json["results"]
