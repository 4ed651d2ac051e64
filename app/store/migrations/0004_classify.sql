-- What a language model proposed, and was not sure enough of to apply. kind is "title", "date",
-- "jd_category" or a kind of label.
CREATE TABLE opinions (
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    kind TEXT NOT NULL,
    value TEXT NOT NULL, -- JSON: the text, or an id
    confidence REAL NOT NULL,
    PRIMARY KEY (document_id, kind, value)
) WITHOUT ROWID;

-- The review that a language model's doubt asked for ends once the document is filed by a person
-- or on a person's orders, through whichever door, or is thrown away.
CREATE TRIGGER review_settled AFTER INSERT ON document_changes
WHEN new.field = 'trashed_at' OR (
    new.field = 'jd_category_id' AND new.source IN ('person', 'rule', 'automation', 'approval')
    AND new.new_value NOT IN (SELECT CAST(id AS TEXT) FROM categories WHERE code = 49))
BEGIN
    UPDATE jobs SET state = 'done', version = version + 1, updated_at = new.created_at,
        claimed_by = NULL, worker_id = NULL, claim_hash = NULL, claim_expires_at = NULL,
        pending_changes = '{}'
    WHERE doc_id = new.document_id AND +kind = 'agent:review' AND created_by = ''
        AND +state IN ('pending', 'running');
END;
