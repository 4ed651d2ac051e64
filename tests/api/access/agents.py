from app.ops import agent_keys, agent_tasks, leases, tokens, webhooks
from app.ops.agent_keys import NewAgent
from app.ops.agent_tasks import Lease
from app.ops.webhooks import NewWebhook


def prepare(actors):
    for task_id, state in ((9001, "pending"), (9002, "dead"), (9003, "pending")):
        leases.create("agent:x", 2, id=task_id, state=state)
    agent_tasks.claim(actors.admin, 9003, Lease(agent_id="a"))
    tokens.issue_for_login(actors.member)  # Token 1 must be theirs.
    agent_keys.create(actors.admin, NewAgent(name="PC"))
    webhooks.create(
        actors.member, NewWebhook(url="http://receiver.invalid", kind_prefix="agent:none")
    )
