ALTER TABLE documents ADD COLUMN original_md5 TEXT; -- by which Paperless-ngx's clients look for a duplicate
ALTER TABLE documents ADD COLUMN reviewed INTEGER NOT NULL DEFAULT 0; -- it needs no filing, though it is in the Inbox
ALTER TABLE share_links ADD COLUMN searchable INTEGER NOT NULL DEFAULT 0; -- it gives searchable copies, not originals

CREATE INDEX documents_reviewed ON documents (jd_category_id, listed, audience_id) WHERE reviewed;

-- What became of an upload, for clients that ask later.
CREATE TABLE upload_tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid TEXT NOT NULL UNIQUE,
    owner_id INTEGER NOT NULL REFERENCES users,
    filename TEXT NOT NULL,
    doc_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    is_duplicate INTEGER NOT NULL,
    acknowledged INTEGER NOT NULL,
    created_at INTEGER NOT NULL
);
CREATE INDEX upload_tasks_by_document ON upload_tasks (doc_id);
