"""The list of what may be shredded, and a document's panel about its paper."""

from flask import Blueprint, flash, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.ops import documents, shredding, twins
from app.ops.documents import DocumentEdit
from app.ops.shred_verdicts import Verdict
from app.ops.shredding import PageCount, ScanQuery, Shredded
from app.ops.twins import TwinQuery
from app.web import inputs
from ui import forms, visitor
from ui.pages.documents import back_to

blueprint = Blueprint("shredding", __name__)

_PATH = "/documents/<id:doc_id>/shredding"


@blueprint.app_template_global()
def shredding_of(doc_id: int) -> Verdict:
    return shredding.verdict(visitor.actor(), doc_id)


@blueprint.get("/shredding")
def page() -> str:
    actor = visitor.actor()
    return render_template(
        "shredding/list.html",
        listing=shredding.list_scans(actor, inputs.query(ScanQuery)),
        pairs=twins.list_pairs(actor, TwinQuery(page_size=1)).total,
    )


@blueprint.post("/shredding")
def tick_off() -> ResponseReturnValue:
    typed = request.form
    with forms.flashing_refusals():
        values = {"doc_ids": typed.getlist("doc_ids"), "shredded": typed.get("shredded", True)}
        form = inputs.parse(Shredded, values)
        shredding.tick_off(visitor.actor(), form)
        flash("Ticked off as shredded." if form.shredded else "Undone.")
    return forms.redirect_within_site(typed.get("next"), url_for(".page"))


@blueprint.post(f"{_PATH}/confirm")
def confirm(doc_id: int) -> ResponseReturnValue:
    with forms.flashing_refusals():
        shredding.confirm(visitor.actor(), doc_id, inputs.form(PageCount))
    return back_to(doc_id, "shredding")


@blueprint.post(f"{_PATH}/withdraw")
def withdraw(doc_id: int) -> ResponseReturnValue:
    shredding.withdraw(visitor.actor(), doc_id)
    return back_to(doc_id, "shredding")


@blueprint.post(f"{_PATH}/scan")
def declare_scan(doc_id: int) -> ResponseReturnValue:
    with forms.flashing_refusals():
        shredding.declare_scan(visitor.actor(), doc_id)
    return back_to(doc_id, "shredding")


@blueprint.post(f"{_PATH}/keep")
def keep_original(doc_id: int) -> ResponseReturnValue:
    form = DocumentEdit(keep_original="keep_original" in request.form)
    documents.edit(visitor.actor(), doc_id, form)
    return back_to(doc_id, "shredding")
