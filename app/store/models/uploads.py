from peewee import AutoField, BooleanField, IntegerField, TextField

from app.core import clock
from app.store.models.base import Row


class UploadTask(Row):
    id = AutoField()
    uuid = TextField()
    owner_id = IntegerField()
    filename = TextField()
    doc_id = IntegerField()
    is_duplicate = BooleanField()
    acknowledged = BooleanField(default=False)
    created_at = IntegerField(default=clock.now)

    class Meta:
        table_name = "upload_tasks"
