-- Importing from Paperless-ngx ------------------------------------------------------------------

-- What each record became. A row outlives what it names, so that what was deleted here stays so.
CREATE TABLE imported_records (
    key TEXT PRIMARY KEY,
    new_id INTEGER NOT NULL
) WITHOUT ROWID;

-- Records that were not carried over, or only in part, without their secrets.
CREATE TABLE kept_records (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    document_id INTEGER REFERENCES documents ON DELETE CASCADE,
    record TEXT NOT NULL -- JSON
);
CREATE INDEX kept_records_by_document ON kept_records (document_id) WHERE document_id IS NOT NULL;
