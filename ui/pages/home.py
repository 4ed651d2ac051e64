from flask import Blueprint, render_template

from app import access
from app.core.actor import Scope
from app.ops import (
    approval_tasks,
    backups,
    document_lists,
    lineages,
    repairing,
    rules,
    setup_wizard,
    sources,
    stats,
)
from app.ops.document_lists import DocumentQuery
from ui import visitor

blueprint = Blueprint("home", __name__)


@blueprint.get("/")
def dashboard() -> str:
    actor = visitor.actor()
    recent = document_lists.list_documents(actor, DocumentQuery(page_size=12))
    is_admin = access.holds(actor, Scope.ADMIN)
    unfinished = is_admin and not setup_wizard.state(actor).completed
    return render_template(
        "home.html",
        offer_wizard=unfinished,
        failing=sources.long_failing(actor),
        troubled=rules.count_troubled(actor),
        backup=is_admin and backups.status(actor),
        check=is_admin and repairing.last_check(actor),
        to_review=lineages.count_needing_review(actor),
        stats=stats.stats(actor),
        waiting=approval_tasks.count_waiting(actor),
        recent=recent.items,
    )
