"""Lists of documents, and the filters that lists and search share."""

from collections.abc import Callable
from typing import Any, TypeVar

from peewee import fn
from pydantic import Field

from app import access
from app.core import paperless_terms
from app.core.actor import Actor, Scope
from app.core.shapes import Date, Id, IdList, Timestamp
from app.ops import categories, document_views, near_spellings, search_syntax
from app.ops.document_views import DocumentRow, Sensitivity, Status
from app.ops.paging import Listing, PageQuery
from app.ops.search_filters import carries
from app.ops.search_plan import Plan, plan_for
from app.store import fields
from app.store.db import column
from app.store.models.documents import Document
from app.store.models.filing import DocumentLabel, Label, LabelCount
from app.store.search import hits

T = TypeVar("T")

_ORDERINGS = {
    "created_at": Document.created_at,
    "updated_at": Document.updated_at,
    "title": Document.title.collate("NOCASE"),
    "date": Document.date,
    "asn": Document.asn,
}

_LABEL_FILTERS = {
    "tags__id__in": "tag",
    "correspondents__id__in": "correspondent",
    "document_type__id": "document_type",
    "storage_path__id": "storage_path",
}


class DocumentQuery(PageQuery):
    q: str = Field(default="", max_length=1000)
    ordering: str = "-created_at"
    trashed: bool = False
    status: Status | None = None
    id__in: IdList = []
    jd_category_id: Id | None = None
    sensitivity: Sensitivity = ""
    document_type__id: Id | None = None
    storage_path__id: Id | None = None
    owner_id: Id | None = None
    asn: Id | None = None
    date__gte: Date | None = None
    date__lte: Date | None = None
    tags__id__in: IdList = []
    correspondents__id__in: IdList = []
    created_at__gte: Timestamp | None = None
    created_at__lte: Timestamp | None = None
    paperless_rules: str = Field(
        default="", max_length=10_000, description="Of a saved view that came from Paperless-ngx."
    )

    @property
    def filters(self) -> set[str]:
        given = self.model_fields_set - {"page", "page_size", "ordering"}
        return {name for name in given if getattr(self, name) or name.startswith("created_at")}


@access.requires(Scope.DOCUMENTS_READ)
def list_documents(actor: Actor, query: DocumentQuery) -> Listing[DocumentRow]:
    if (label := _only_label(query)) and _key(query) == "created_at":
        return _with_label(actor, query, *label)

    def look(plan: Plan) -> Listing[DocumentRow]:
        found = matching(actor, query, plan)
        page = found.order_by(*_order(query, _ORDERINGS[_key(query)], Document.id))
        ids = column(page.limit(query.page_size).offset(query.offset))
        return Listing(document_views.rows(ids), _total(actor, query, found, len(ids)), query)

    return forgivingly(actor, query, look)


def forgivingly(
    actor: Actor, query: DocumentQuery, look: Callable[[Plan], Listing[T]]
) -> Listing[T]:
    """Look for the words of the query and, if nothing matches, for near spellings of them."""
    parsed = search_syntax.parse(query.q)
    found = look(plan_for(actor, parsed))
    if found.total:
        return found
    search_syntax.check_filter_names(parsed)
    if not (better := near_spellings.corrected(parsed, _in_sight(actor, query))):
        return found
    second_try = look(plan_for(actor, search_syntax.parse(better)))
    return second_try._replace(corrected_q=better) if second_try.total else found


def matching(actor: Actor, query: DocumentQuery, plan: Plan, words: str | None = None) -> Any:
    """A query for the ids of all that match. `words` stands in for the plan's."""
    where = [*_in_sight(actor, query), *_filters(query), *plan.conditions]
    if query.paperless_rules:
        from app.ops import paperless_filters

        rules = paperless_terms.read_rules(query.paperless_rules)
        where += paperless_filters.conditions(actor, paperless_terms.parameters_of(rules))
    if expression := words or plan.any:
        return hits.matching(expression, where)
    return Document.select(Document.id).where(*where)


def in_trash() -> Any:
    """Versions that went into the trash together show there once, by the newest."""
    later = Document.alias()
    superseded = later.select(later.id).where(
        later.chain_id == Document.chain_id,
        later.id > Document.id,
        later.trashed_at == Document.trashed_at,
    )
    # Spelt as a range, so that SQLite takes the small index of the trash.
    return (Document.trashed_at >= 0) & ~fn.EXISTS(superseded)


def _in_sight(actor: Actor, query: DocumentQuery) -> list[Any]:
    return [access.visible(actor), in_trash() if query.trashed else Document.listed == 1]


def _filters(query: DocumentQuery) -> list[Any]:
    found = []
    for name in query.filters & {"status", "jd_category_id", "sensitivity", "owner_id", "asn"}:
        found.append(getattr(Document, name) == getattr(query, name))
    for name in ("created_at", "date"):
        if (least := getattr(query, f"{name}__gte")) is not None:
            found.append(getattr(Document, name) >= least)
        if (most := getattr(query, f"{name}__lte")) is not None:
            found.append(getattr(Document, name) <= most)
    if query.id__in:
        found.append(Document.id.in_(query.id__in))
    if query.storage_path__id:
        found.append(carries([query.storage_path__id], "storage_path"))
    if query.document_type__id:
        found.append(carries([query.document_type__id], "document_type"))
    if query.correspondents__id__in:
        found.append(carries(query.correspondents__id__in, *fields.CORRESPONDENT_ROLES))
    return found + [carries([tag_id], "tag") for tag_id in set(query.tags__id__in)]


def _key(query: DocumentQuery) -> str:
    key = query.ordering.removeprefix("-")
    return key if key in _ORDERINGS else "created_at"


def _order(query: DocumentQuery, *keys: Any) -> list[Any]:
    ascending = query.ordering in _ORDERINGS
    return [key.asc() if ascending else key.desc() for key in keys]


def _total(actor: Actor, query: DocumentQuery, found: Any, on_this_page: int) -> int:
    if 0 < on_this_page < query.page_size or not (on_this_page or query.offset):
        return query.offset + on_this_page
    if query.filters - {"jd_category_id"}:
        return int(found.count())
    counts = categories.document_counts(actor)
    return counts.get(query.jd_category_id, 0) if query.jd_category_id else sum(counts.values())


def _only_label(query: DocumentQuery) -> tuple[int, str] | None:
    """The id and the kind, if the query asks for nothing but one label."""
    if len(query.filters) == 1 and (kind := _LABEL_FILTERS.get(name := min(query.filters))):
        value = getattr(query, name)
        first, *others = value if isinstance(value, list) else [value]
        return None if others else (first, kind)
    return None


def _with_label(
    actor: Actor, query: DocumentQuery, label_id: int, kind: str
) -> Listing[DocumentRow]:
    """Straight from the label's own index and running count, however rare or common it is."""
    link = DocumentLabel
    page = link.select(link.document_id).where(
        link.label_id == label_id,
        link.role.in_(fields.CORRESPONDENT_ROLES) if kind == "correspondent" else link.role == kind,
        link.listed == 1,
        access.visible(actor, link.audience_id),
    )
    ordered = page.distinct().order_by(*_order(query, link.created_at, link.document_id))
    ids = column(ordered.limit(query.page_size).offset(query.offset))
    total = (
        LabelCount.select(fn.SUM(LabelCount.documents))
        .join(Label, on=(Label.id == LabelCount.label_id) & (Label.kind == kind))
        .where(LabelCount.label_id == label_id, access.visible(actor, LabelCount.audience_id))
    )
    return Listing(document_views.rows(ids), total.scalar() or 0, query)
