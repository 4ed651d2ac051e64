from app.ops import approval_chains, approval_runs
from app.ops.approval_chains import Chain
from app.ops.approval_runs import Start


def prepare(actors):
    approvers = [f"user:{actors.member.user_id}"]
    approval_chains.save(actors.admin, Chain(name="Bills", approvers=approvers))
    approval_runs.start(actors.member, "bills", Start(doc_id=2))
