from app.api.envelopes import Results
from app.api.routes import route
from app.core.actor import Actor
from app.ops import backups, repairing
from app.ops.backups import Chosen, Destination, Kept, Status
from app.ops.repairing import LastCheck


@route("GET", "/api/admin/backups")
def status(actor: Actor) -> Status:
    """Where backups go, and when the last one was verified."""
    return backups.status(actor)


@route("POST", "/api/admin/backups", status=202)
def start(actor: Actor) -> Status:
    """Start a backup now."""
    return backups.ask_for_one(actor)


@route("PUT", "/api/admin/backups/destination")
def choose(actor: Actor, body: Destination) -> Chosen:
    """Choose where backups go. The first time, the reply holds the recovery code."""
    return backups.choose(actor, body)


@route("POST", "/api/admin/backups/recovery_code")
def replace_code(actor: Actor) -> Chosen:
    """Make a new recovery code."""
    return backups.replace_code(actor)


@route("GET", "/api/admin/backups/kept")
def kept(actor: Actor) -> Results[Kept]:
    """The backups at the destination, newest first."""
    return Results(results=backups.kept(actor))


@route("GET", "/api/admin/check")
def last_check(actor: Actor) -> LastCheck:
    """What the daily check of the archive last found."""
    return repairing.last_check(actor)
