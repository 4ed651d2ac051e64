ALTER TABLE documents ADD COLUMN source_id INTEGER;
ALTER TABLE documents ADD COLUMN source_path TEXT NOT NULL DEFAULT '';
ALTER TABLE documents ADD COLUMN announced INTEGER NOT NULL DEFAULT 0;
ALTER TABLE document_changes ADD COLUMN cause TEXT NOT NULL DEFAULT '';

-- Rules and automations ------------------------------------------------------------------------

-- They name labels and the like without foreign keys, so that they outlive them and can say so.
CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    if_kind TEXT NOT NULL,
    if_id INTEGER, -- a label
    phrase TEXT NOT NULL,
    then_kind TEXT NOT NULL,
    then_id INTEGER NOT NULL, -- a label or a category
    priority INTEGER NOT NULL,
    enabled INTEGER NOT NULL,
    problem TEXT NOT NULL,
    sweep TEXT NOT NULL, -- JSON: how far it has been applied to existing documents
    created_at INTEGER NOT NULL
);

CREATE TABLE automations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    position INTEGER NOT NULL,
    triggers TEXT NOT NULL, -- JSON
    actions TEXT NOT NULL, -- JSON
    author_id INTEGER NOT NULL REFERENCES users,
    enabled INTEGER NOT NULL,
    problem TEXT NOT NULL,
    sweep TEXT NOT NULL,
    created_at INTEGER NOT NULL
);

-- Where an automation has started approvals or agents' tasks, which it does only once.
CREATE TABLE automation_starts (
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    automation_id INTEGER NOT NULL REFERENCES automations ON DELETE CASCADE,
    PRIMARY KEY (document_id, automation_id)
) WITHOUT ROWID;
