-- What a person decided about a recurring series. Series are worked out, not stored, so a decision
-- hangs on some of their documents, and no renaming or merging of labels can part them.
CREATE TABLE series_decisions (
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('ended', 'missing', 'price')),
    date TEXT NOT NULL, -- of what was dismissed; empty for an end
    PRIMARY KEY (user_id, document_id, kind, date)
) WITHOUT ROWID;
CREATE INDEX series_decisions_by_document ON series_decisions (document_id);

-- Goes up when a sender's series must be worked out anew.
CREATE TABLE sender_revisions (
    label_id INTEGER PRIMARY KEY REFERENCES labels ON DELETE CASCADE,
    revision INTEGER NOT NULL
);

CREATE TRIGGER revise_senders AFTER UPDATE OF revision, listed, audience_id ON documents BEGIN
    INSERT INTO sender_revisions
    SELECT label_id, 1 FROM document_labels WHERE role = 'sender' AND document_id IN (
        SELECT new.id
        UNION ALL SELECT container_id FROM document_attachments WHERE document_id = new.id
    )
    ON CONFLICT DO UPDATE SET revision = revision + 1;
END;

ALTER TABLE share_links ADD COLUMN with_index INTEGER NOT NULL DEFAULT 0;
