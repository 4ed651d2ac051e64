"""The job queue, and the approvals that wait, as people and programs see it."""

from typing import Annotated, Any, Literal, get_args

from peewee import fn
from pydantic import AfterValidator, Field

from app import access
from app.core.actor import Actor
from app.core.shapes import Id, Shape
from app.ops import approval_tasks
from app.ops.approval_tasks import TaskView
from app.ops.jobs import progress
from app.ops.paging import PageQuery
from app.store.models.system import Job

State = Literal["pending", "running", "done", "dead"]


class TaskQuery(Shape):
    state: State | None = None
    limit: Annotated[int, Field(ge=1), AfterValidator(lambda limit: min(limit, 200))] = 50
    doc_id: Id | None = None
    kind: str = Field(default="", max_length=200)
    include: Literal["jobs", "workflow"] | None = None


class Task(Shape):
    id: int
    kind: str
    state: State
    attempts: int
    doc_id: int | None
    last_error: str
    created_at: int
    updated_at: int
    next_run_at: int
    progress: tuple[int, int] | None = Field(description="Pages done and in all, while it runs.")


class Tasks(Shape):
    counts: dict[str, int]
    results: list[Task]
    workflow_tasks: list[TaskView] = Field(description="The approvals that wait for the caller.")


@access.signed_in
def list_tasks(actor: Actor, query: TaskQuery) -> Tasks:
    jobs = Job.select().where(access.visible_jobs(actor))
    if query.doc_id:
        jobs = jobs.where(Job.doc_id == query.doc_id)
    if query.kind:
        jobs = jobs.where(fn.INSTR(Job.kind, query.kind) == 1)
    by_state: Any = jobs.select(Job.state, fn.COUNT(Job.id)).group_by(Job.state).tuples()
    states = [query.state] if query.state else ["pending", "running", "dead"]
    shown = jobs.where(Job.state.in_(states)).order_by(Job.id.desc()).limit(query.limit)
    waiting = approval_tasks.waiting_for(actor, PageQuery(page_size=query.limit), query.doc_id)
    return Tasks(
        counts=dict.fromkeys(get_args(State), 0)
        | dict(by_state)
        | {"workflow_open": waiting.total},
        results=[]
        if query.include == "workflow"
        else [Task(**job.__data__, progress=progress.get(job.id)) for job in shown],
        workflow_tasks=[] if query.include == "jobs" else waiting.items,
    )
