-- Safe to shred, and scanned twice -----------------------------------------------------------

ALTER TABLE documents ADD COLUMN keep_original INTEGER NOT NULL DEFAULT 0; -- the paper, that is
ALTER TABLE documents ADD COLUMN shredded_at INTEGER;

-- Whichever version is listed again later, the flag holds.
CREATE TRIGGER versions_keep_the_original AFTER UPDATE OF keep_original ON documents
WHEN new.chain_id IS NOT NULL BEGIN
    UPDATE documents SET keep_original = new.keep_original
    WHERE chain_id = new.chain_id AND keep_original != new.keep_original;
END;

-- A category that was ever called Identity stays marked, under any later name or number.
ALTER TABLE categories ADD COLUMN holds_identity INTEGER NOT NULL DEFAULT 0;
UPDATE categories SET holds_identity = 1 WHERE name LIKE '%identit%';
CREATE TRIGGER identity_added AFTER INSERT ON categories WHEN new.name LIKE '%identit%' BEGIN
    UPDATE categories SET holds_identity = 1 WHERE id = new.id;
END;
CREATE TRIGGER identity_named AFTER UPDATE OF name ON categories
WHEN new.name LIKE '%identit%' BEGIN
    UPDATE categories SET holds_identity = 1 WHERE id = new.id;
END;

-- The documents that are pictures of paper.
CREATE TABLE scans (
    document_id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    declared INTEGER NOT NULL DEFAULT 0, -- by a person, since it has text of its own
    pages TEXT NOT NULL -- JSON: how well each was read; null until they have been looked over
);

CREATE TABLE page_confirmations (
    document_id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    page_count INTEGER NOT NULL, -- as it was shown
    jd_category_id INTEGER NOT NULL, -- where it was filed then
    revision INTEGER NOT NULL, -- of the filing that went with it
    user_id INTEGER NOT NULL REFERENCES users,
    created_at INTEGER NOT NULL
);

-- Hashes of some numbers and words of each scan, by which a second one finds the first.
CREATE TABLE scan_marks (
    mark INTEGER NOT NULL,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    PRIMARY KEY (mark, document_id)
) WITHOUT ROWID;
CREATE INDEX scan_marks_by_document ON scan_marks (document_id);

CREATE TABLE twins (
    later_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    earlier_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    likeness REAL NOT NULL,
    differ INTEGER NOT NULL DEFAULT 0, -- someone said so
    PRIMARY KEY (later_id, earlier_id)
) WITHOUT ROWID;
CREATE INDEX twins_by_earlier ON twins (earlier_id);
