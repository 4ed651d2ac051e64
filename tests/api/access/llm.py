from app.ops import leases


def prepare(actors):
    leases.create("agent:classify", 2, id=9101)
