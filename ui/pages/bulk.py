"""Actions on the documents that are ticked in a list, or on all that it holds."""

from typing import Any
from urllib.parse import parse_qsl

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.core.errors import ConflictError, InvalidError, TooLargeError
from app.ops import bulk, bulk_undo, bundles, categories, labels, purging
from app.ops.bulk import BulkEdit, MatchingEdit, Outcome
from app.ops.bundles import Bundle
from app.ops.document_lists import DocumentQuery
from app.web import downloads, inputs
from ui import bulk_outcome, forms, sharing_form, visitor

blueprint = Blueprint("bulk", __name__, url_prefix="/selection")


def _ticked() -> list[int]:
    return inputs.parse(Bundle, {"doc_ids": request.form.getlist("doc_ids")}).doc_ids


def _whole_list() -> DocumentQuery | None:
    if "matching" not in request.form:
        return None
    return inputs.parse(DocumentQuery, dict(parse_qsl(request.form["matching"])))


def _back() -> ResponseReturnValue:
    return forms.redirect_within_site(request.form.get("back"), url_for("pages.lists.documents"))


def _edit(method: str) -> Outcome:
    names = ("name", "jd_category_id", "sensitivity")
    parameters: dict[str, Any] = {n: request.form[n] for n in names if n in request.form}
    if method == "set_grants":
        parameters["grants"] = sharing_form.parse().grants
    actor, edit = visitor.actor(), {"method": method, "parameters": parameters}
    if query := _whole_list():
        form = inputs.parse(MatchingEdit, edit | {"expected": request.form.get("expected")})
        return bulk.edit_matching(actor, query, form)
    run = bulk.share if method == "set_grants" else bulk.edit
    return run(actor, inputs.parse(BulkEdit, edit | {"documents": _ticked()}))


def _choices() -> dict[str, Any]:
    actor, query = visitor.actor(), _whole_list()
    return {
        "ids": [] if query else _ticked(),
        "reach": query and bulk.reach(actor, query),
        "most": bulk.MOST_MATCHING,
        "known": {k: labels.all_of(actor, k) for k in ("tag", "correspondent", "document_type")},
        "categories": categories.list_categories(actor),
        **sharing_form.context(actor, [], actor.user_id),
    }


@blueprint.post("/do/<method>")
def act(method: str) -> ResponseReturnValue:
    try:
        outcome = _edit(method)
    except (InvalidError, ConflictError, TooLargeError) as error:
        return forms.retry("lists/change.html", error, failed=method, **_choices())
    if method != "reprocess":
        bulk_outcome.keep(outcome)
        return _back()
    if refused := outcome.total - outcome.applied:
        flash(f"You may not change {refused:,} of them.", "error")
    return redirect(url_for("pages.tasks.queue"), 303)


@blueprint.post("/change")
def choose_change() -> str:
    return render_template("lists/change.html", **_choices())


@blueprint.post("/share")
def share() -> ResponseReturnValue:
    return act("set_grants")


@blueprint.post("/undo/<id:undo_id>")
def undo(undo_id: int) -> ResponseReturnValue:
    bulk_outcome.keep_undoing(bulk_undo.undo(visitor.actor(), undo_id))
    return _back()


@blueprint.post("/download")
def download() -> Response:
    return downloads.send(bundles.download(visitor.actor(), Bundle(doc_ids=_ticked())))


@blueprint.post("/link")
def link() -> ResponseReturnValue:
    return redirect(url_for("pages.share_links.new", doc_ids=_ticked()), 303)


@blueprint.post("/combine")
def combine() -> ResponseReturnValue:
    ids = sorted(_ticked())
    if len(ids) < 2:
        flash("Tick at least two documents to combine them.", "error")
        return _back()
    return redirect(url_for("pages.page_tools.choose_combination", doc_ids=ids), 303)


@blueprint.post("/delete-for-good")
def delete_for_good() -> ResponseReturnValue:
    with forms.flashing_refusals():
        flash(f"Deleted for good: {purging.delete_for_good(visitor.actor(), _ticked())}.")
    return redirect(url_for("pages.lists.trash"), 303)
