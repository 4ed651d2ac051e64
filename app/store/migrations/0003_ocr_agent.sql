-- It was read poorly, and no OCR agent has had a second look at it yet.
ALTER TABLE document_pages ADD COLUMN doubtful INTEGER NOT NULL DEFAULT 0;
CREATE INDEX doubtful_pages ON document_pages (document_id) WHERE doubtful;

-- The agent:ocr tasks that the server made and still waits for. Others can edit a task's payload.
CREATE TABLE handovers (
    task_id INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    document_id INTEGER NOT NULL UNIQUE REFERENCES documents ON DELETE CASCADE,
    pages TEXT NOT NULL, -- JSON: the indexes of those to read
    afresh INTEGER NOT NULL,
    thorough INTEGER NOT NULL -- a second look, while the document stays ready
);
