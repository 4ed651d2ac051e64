-- Deadlines ------------------------------------------------------------------------------------

-- They belong to the document rather than to a version, and stay with its head.
CREATE TABLE deadlines (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    kind TEXT NOT NULL,
    date TEXT NOT NULL,
    quote TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('suggested', 'confirmed', 'done', 'dismissed')),
    -- As last found, by which the next reading knows it again. Null if it was added by hand.
    found_kind TEXT,
    found_date TEXT,
    is_due_date INTEGER NOT NULL DEFAULT 0, -- it stands for the document's own field
    revision INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
);
CREATE INDEX deadlines_by_document ON deadlines (document_id);
CREATE INDEX deadlines_by_date ON deadlines (state, date);

CREATE TABLE calendar_feeds (
    user_id INTEGER PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    token_hash TEXT NOT NULL UNIQUE,
    sealed_token BLOB NOT NULL -- so that its person can copy the address again
);

-- The documents whose deadlines are to be looked for.
CREATE TABLE stale_deadlines (
    document_id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE
);

CREATE TRIGGER deadlines_of_text AFTER UPDATE ON document_texts BEGIN
    INSERT INTO stale_deadlines VALUES (new.document_id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER deadlines_of_dates AFTER UPDATE OF date, due_date ON documents BEGIN
    INSERT INTO stale_deadlines VALUES (new.id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER deadlines_of_new_document AFTER INSERT ON documents BEGIN
    INSERT INTO stale_deadlines VALUES (new.id) ON CONFLICT DO NOTHING;
    UPDATE deadlines SET document_id = new.id
    WHERE new.listed AND document_id IN (SELECT id FROM documents WHERE chain_id = new.chain_id);
END;

-- Those who see an earlier version need not have seen the words of a later one.
CREATE TRIGGER deadlines_of_new_head AFTER UPDATE OF listed ON documents
WHEN new.listed AND NOT old.listed BEGIN
    INSERT INTO stale_deadlines VALUES (new.id) ON CONFLICT DO NOTHING;
    UPDATE deadlines
    SET document_id = new.id, quote = iif(document_id > new.id AND found_date NOT NULL, '', quote)
    WHERE document_id IN (SELECT id FROM documents WHERE chain_id = new.chain_id);
END;

INSERT INTO stale_deadlines SELECT id FROM documents WHERE listed;
