from typing import get_args

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from app.core import paperless_terms, paperless_wording
from app.core.actor import Actor
from app.core.errors import InvalidError
from app.ops import (
    autocomplete,
    categories,
    custom_fields,
    document_lists,
    facets,
    labels,
    purging,
    search,
    users,
)
from app.ops.autocomplete import Beginning
from app.ops.document_lists import DocumentQuery
from app.web import inputs
from ui import forms, visitor

blueprint = Blueprint("lists", __name__)


@blueprint.get("/documents")
def documents() -> str:
    actor, query = visitor.actor(), inputs.query(DocumentQuery)
    return render_template(
        "lists/documents.html",
        listing=document_lists.list_documents(actor, query),
        query=query,
        app_filters=_app_filters(actor, query.paperless_rules),
        categories=categories.list_categories(actor),
        counts=categories.document_counts(actor),
        tags=labels.all_of(actor, "tag"),
        correspondents=labels.all_of(actor, "correspondent"),
        types=labels.all_of(actor, "document_type"),
    )


@blueprint.get("/trash")
def trash() -> str:
    actor = visitor.actor()
    query = inputs.query(DocumentQuery).model_copy(update={"trashed": True})
    return render_template(
        "lists/trash.html",
        listing=document_lists.list_documents(actor, query),
        retention_days=purging.retention_days(actor),
    )


@blueprint.post("/trash/empty")
def empty_trash() -> ResponseReturnValue:
    purging.empty_own_trash(visitor.actor())
    flash("Your documents in the trash are deleted for good.")
    return redirect(url_for(".trash"), 303)


@blueprint.get("/search")
def find() -> ResponseReturnValue:
    actor, query = visitor.actor(), inputs.query(DocumentQuery)
    try:
        hits = search.search(actor, query)
    except InvalidError as error:
        return forms.retry("lists/search.html", error, query=query)
    shown = DocumentQuery(
        id__in=[hit.id for hit in hits.items], page_size=200, trashed=query.trashed
    )
    rows = document_lists.list_documents(actor, shown).items if hits.items else []
    return render_template(
        "lists/search.html",
        listing=hits,
        rows={row.id: row for row in rows},
        facets=facets.facets(actor, query) if hits.total > 1 else None,
        query=query,
    )


@blueprint.get("/search/completions")
def completions() -> ResponseReturnValue:
    """As the API's, but an admin gets only what their pages show."""
    found = autocomplete.complete(visitor.actor(), inputs.query(Beginning))
    return {"results": [completion.model_dump() for completion in found]}


def _app_filters(actor: Actor, written: str) -> list[tuple[str, str]]:
    """Each filter of a phone app's view in words, and the rules that are left without it."""
    if not (rules := paperless_terms.read_rules(written)):
        return []
    people = {person.id: person.name for person in users.colleagues(actor)}
    names: dict[str, dict[int, str]] = {
        kind: {label.id: label.name for label in labels.all_of(actor, kind)}
        for kind in get_args(labels.Kind)
    }
    names |= {"owner": people, "shared_by": people}
    names["custom_field"] = {field.id: field.name for field in custom_fields.list_fields(actor)}
    return [
        (
            paperless_wording.describe(together, names),
            paperless_terms.write_rules(rule for rule in rules if rule not in together),
        )
        for together in paperless_wording.filters_of(rules)
    ]
