from peewee import AutoField, BlobField, BooleanField, IntegerField, TextField

from app.core import clock
from app.store.models.base import Row


class Agent(Row):
    id = AutoField()
    name = TextField()
    creator_id = IntegerField()
    on_behalf_of = IntegerField(null=True)
    role = IntegerField()
    scopes = TextField()
    kinds = TextField()
    rate_tier = TextField()
    expires_at = IntegerField(null=True)
    revoked_at = IntegerField(null=True)
    created_at = IntegerField(default=clock.now)

    class Meta:
        table_name = "agents"


class NodeType(Row):
    name = TextField(primary_key=True)
    description = TextField(default="")
    gated_via = TextField(null=True)

    class Meta:
        table_name = "node_types"


class LinkType(Row):
    name = TextField(primary_key=True)
    description = TextField(default="")

    class Meta:
        table_name = "link_types"


class NodeLink(Row):
    id = AutoField()
    source_id = IntegerField()
    target_id = IntegerField()
    type = TextField()
    created_at = IntegerField(default=clock.now)

    class Meta:
        table_name = "node_links"


class Webhook(Row):
    id = AutoField()
    owner_id = IntegerField()
    url = TextField()
    kind_prefix = TextField()
    label = TextField()
    secret = BlobField()
    active = BooleanField(default=True)
    last_delivery_at = IntegerField(null=True)
    last_status = IntegerField(null=True)
    last_error = TextField(default="")
    created_at = IntegerField(default=clock.now)

    class Meta:
        table_name = "webhooks"
