from peewee import AutoField, IntegerField, TextField

from app.store.models.base import JsonField, Row


class ImportedRecord(Row):
    key = TextField(primary_key=True)
    new_id = IntegerField()

    class Meta:
        table_name = "imported_records"

    @classmethod
    def id_of(cls, key: str) -> int | None:
        row = cls.get_or_none(key=key)
        return row.new_id if row else None


class KeptRecord(Row):
    id = AutoField()
    digest = TextField()
    document_id = IntegerField(null=True)
    record = JsonField()

    class Meta:
        table_name = "kept_records"
