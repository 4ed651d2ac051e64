from flask import Blueprint, render_template

from app import access
from app.core.actor import Scope
from app.ops import approval_tasks, document_lists, rules, setup_wizard, sources, stats
from app.ops.document_lists import DocumentQuery
from ui import visitor

blueprint = Blueprint("home", __name__)


@blueprint.get("/")
def dashboard() -> str:
    actor = visitor.actor()
    recent = document_lists.list_documents(actor, DocumentQuery(page_size=12))
    unfinished = access.holds(actor, Scope.ADMIN) and not setup_wizard.state(actor).completed
    return render_template(
        "home.html",
        offer_wizard=unfinished,
        failing=sources.long_failing(actor),
        troubled=rules.count_troubled(actor),
        stats=stats.stats(actor),
        waiting=approval_tasks.count_waiting(actor),
        recent=recent.items,
    )
