-- The folder view ------------------------------------------------------------------------------

-- The folders that hold copies. At most one is live; one that was left is kept or being cleared.
CREATE TABLE folder_trees (
    token TEXT PRIMARY KEY, -- names the marker in the folder
    path TEXT NOT NULL,
    mount TEXT NOT NULL, -- where its disk was mounted
    state TEXT NOT NULL CHECK (state IN ('live', 'kept', 'clearing'))
) WITHOUT ROWID;

CREATE VIEW live_tree AS SELECT token FROM folder_trees WHERE state = 'live';

-- A row is written before its file and deleted after it, so that no copy is ever forgotten.
CREATE TABLE folder_copies (
    id INTEGER PRIMARY KEY,
    tree TEXT NOT NULL REFERENCES folder_trees ON DELETE CASCADE,
    document_id INTEGER NOT NULL, -- which may since have been deleted
    wanted TEXT NOT NULL, -- the path before collisions
    path TEXT NOT NULL,
    folded_path TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    UNIQUE (tree, document_id),
    UNIQUE (tree, folded_path)
);

-- A row for each change, so that one made while the job works is not ticked off with the last.
CREATE TABLE stale_in_folder (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document_id INTEGER NOT NULL,
    failed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX stale_in_folder_by_document ON stale_in_folder (document_id);

CREATE INDEX jobs_rendering ON jobs (kind, state) WHERE kind = 'render';

CREATE TRIGGER queue_render AFTER INSERT ON stale_in_folder WHEN NOT new.failed BEGIN
    UPDATE jobs SET next_run_at = strftime('%s')
    WHERE kind = 'render' AND state = 'pending' AND next_run_at > strftime('%s');
    INSERT INTO jobs (kind, state, priority, payload, next_run_at, created_at, updated_at)
    SELECT 'render', 'pending', 0, '{}', strftime('%s'), strftime('%s'), strftime('%s')
    WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE kind = 'render' AND state = 'pending');
END;

-- A new document is copied once its status says that it is read. A deleted one is unlisted first.
CREATE TRIGGER render_fields AFTER UPDATE OF
    listed, status, owner_id, audience_id, sensitivity, original_blob, decrypted_blob, archive_blob,
    mime_type, filename, title, jd_category_id, date, due_date, invoice_number, total, currency,
    asn, created_at
ON documents BEGIN
    INSERT INTO stale_in_folder (document_id) SELECT new.id FROM live_tree;
END;

CREATE TRIGGER render_new_document AFTER INSERT ON documents
WHEN new.status != 'processing' OR new.previous_version_id IS NOT NULL BEGIN
    INSERT INTO stale_in_folder (document_id) SELECT new.id FROM live_tree;
END;

CREATE TRIGGER render_new_label AFTER INSERT ON document_labels BEGIN
    INSERT INTO stale_in_folder (document_id) SELECT new.document_id FROM live_tree;
END;

CREATE TRIGGER render_replaced_label AFTER UPDATE OF label_id, role ON document_labels BEGIN
    INSERT INTO stale_in_folder (document_id) SELECT new.document_id FROM live_tree;
END;

CREATE TRIGGER render_removed_label AFTER DELETE ON document_labels BEGIN
    INSERT INTO stale_in_folder (document_id) SELECT old.document_id FROM live_tree;
END;

CREATE TRIGGER render_new_value AFTER INSERT ON custom_values BEGIN
    INSERT INTO stale_in_folder (document_id) SELECT new.document_id FROM live_tree;
END;

CREATE TRIGGER render_changed_value AFTER UPDATE ON custom_values BEGIN
    INSERT INTO stale_in_folder (document_id) SELECT new.document_id FROM live_tree;
END;

CREATE TRIGGER render_removed_value AFTER DELETE ON custom_values BEGIN
    INSERT INTO stale_in_folder (document_id) SELECT old.document_id FROM live_tree;
END;

CREATE TRIGGER render_renamed_label AFTER UPDATE OF name, path ON labels
WHEN (new.name, new.path) != (old.name, old.path) BEGIN
    INSERT INTO stale_in_folder (document_id)
    SELECT document_id FROM live_tree CROSS JOIN document_labels WHERE label_id = new.id AND listed;
END;

CREATE TRIGGER render_renamed_field AFTER UPDATE OF name ON custom_fields
WHEN new.name != old.name BEGIN
    INSERT INTO stale_in_folder (document_id)
    SELECT document_id FROM live_tree CROSS JOIN custom_values WHERE field_id = new.id;
END;

CREATE TRIGGER render_renamed_category AFTER UPDATE OF code, name ON categories
WHEN (new.code, new.name) != (old.code, old.name) BEGIN
    INSERT INTO stale_in_folder (document_id)
    SELECT id FROM live_tree CROSS JOIN documents WHERE jd_category_id = new.id AND listed;
END;

-- An area is renamed by replacing its row.
CREATE TRIGGER render_renamed_area AFTER INSERT ON areas BEGIN
    INSERT INTO stale_in_folder (document_id)
    SELECT id FROM live_tree CROSS JOIN documents WHERE listed AND jd_category_id IN
        (SELECT id FROM categories WHERE code BETWEEN new.code AND new.code + 9);
END;

CREATE TRIGGER render_renamed_owner AFTER UPDATE OF email, display_name ON users
WHEN (new.email, new.display_name) != (old.email, old.display_name) BEGIN
    INSERT INTO stale_in_folder (document_id)
    SELECT id FROM live_tree CROSS JOIN documents WHERE owner_id = new.id AND listed;
END;
