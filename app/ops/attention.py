"""What needs a person: the figures on the home page and beside the Inbox."""

from dataclasses import dataclass

from app import access
from app.core.actor import Actor, Scope
from app.ops import approval_tasks, inbox, rules, sources, stats, twins
from app.ops.sources import SourceView
from app.ops.stats import Stats
from app.ops.twins import TwinQuery

MOST_COUNTED = 1000


@dataclass(frozen=True)
class Needs:
    stats: Stats
    inbox: int
    approvals: int
    second_scans: int
    failing: list[SourceView]
    troubled: dict[str, int]


@access.requires(Scope.DOCUMENTS_READ)
def needs(actor: Actor) -> Needs:
    return Needs(
        stats=stats.stats(actor),
        inbox=count_inbox(actor),
        approvals=approval_tasks.count_waiting(actor),
        second_scans=twins.list_pairs(actor, TwinQuery(page_size=1)).total,
        failing=sources.long_failing(actor),
        troubled=rules.count_troubled(actor),
    )


@access.requires(Scope.DOCUMENTS_READ)
def count_inbox(actor: Actor) -> int:
    """Those that the actor may file. Every page shows it, so it stops at MOST_COUNTED."""
    if not access.holds(actor, Scope.DOCUMENTS_WRITE):
        return 0
    return int(inbox.to_file(actor).limit(MOST_COUNTED).count())
