from app.api.envelopes import IdOnly, Results
from app.api.routes import route
from app.core.actor import Actor
from app.ops import agent_tasks, job_care, tasks
from app.ops.agent_tasks import Claim, Completion, Lease, NewTask, Release, Wanted
from app.ops.tasks import TaskQuery, Tasks

_ONE = "/api/tasks/<id:task_id>"


@route("GET", "/api/tasks/")
def list_tasks(actor: Actor, query: TaskQuery) -> Tasks:
    """Background jobs and agents' tasks: queued, running and given up."""
    return tasks.list_tasks(actor, query)


@route("POST", "/api/tasks/", status=201)
def enqueue(actor: Actor, body: NewTask) -> IdOnly:
    """Queue a task for an agent."""
    return IdOnly(id=agent_tasks.enqueue(actor, body))


@route("POST", "/api/tasks/claim")
def claim_some(actor: Actor, body: Wanted) -> Results[Claim]:
    """Claim the next tasks of a kind, if there are any."""
    return Results(results=agent_tasks.claim_some(actor, body))


@route("POST", f"{_ONE}/claim")
def claim(actor: Actor, task_id: int, body: Lease) -> Claim:
    """Take the lease on a task that nobody holds."""
    return agent_tasks.claim(actor, task_id, body)


@route("POST", f"{_ONE}/heartbeat")
def heartbeat(actor: Actor, task_id: int, body: Lease) -> Claim:
    """Renew the lease, from now."""
    return agent_tasks.heartbeat(actor, task_id, body)


@route("POST", f"{_ONE}/complete")
def complete(actor: Actor, task_id: int, body: Completion) -> None:
    """Mark it done. This may be repeated."""
    agent_tasks.complete(actor, task_id, body)


@route("POST", f"{_ONE}/release")
def release(actor: Actor, task_id: int, body: Release) -> None:
    """Give it up before the lease ends."""
    agent_tasks.release(actor, task_id, body)


@route("POST", f"{_ONE}/retry")
def retry(actor: Actor, task_id: int) -> None:
    """Queue a dead job again."""
    job_care.retry(actor, task_id)


@route("POST", f"{_ONE}/dismiss")
def dismiss(actor: Actor, task_id: int) -> None:
    """Stop showing a dead job."""
    job_care.dismiss(actor, task_id)


@route("DELETE", f"{_ONE}/claim")
def break_claim(actor: Actor, task_id: int) -> None:
    """Take a task away from whoever holds it."""
    job_care.break_claim(actor, task_id)
