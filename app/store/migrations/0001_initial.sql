-- Times are Unix seconds. AUTOINCREMENT keeps an id that left the server from being reused.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

-- People ---------------------------------------------------------------------------------------

CREATE TABLE users (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    email TEXT NOT NULL UNIQUE,
    display_name TEXT NOT NULL DEFAULT '',
    password_hash TEXT,
    role INTEGER NOT NULL CHECK (role BETWEEN 1 AND 4), -- viewer, member, admin, owner
    avatar_blob TEXT,
    totp_secret BLOB, -- sealed
    totp_last_step INTEGER NOT NULL DEFAULT 0, -- so that no code is accepted twice
    disabled INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL
);

-- The owner exists, without an address, before set-up, so that files can be added first.
INSERT INTO users (email, role, created_at) VALUES ('', 4, strftime('%s'));

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    token_hash TEXT NOT NULL UNIQUE,
    authn_by TEXT NOT NULL,
    user_agent TEXT NOT NULL,
    address TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    last_used_at INTEGER NOT NULL
);

-- A program with an identity of its own, which outlasts the rotation of its key.
CREATE TABLE agents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    creator_id INTEGER NOT NULL REFERENCES users,
    on_behalf_of INTEGER REFERENCES users,
    role INTEGER NOT NULL,
    scopes TEXT NOT NULL,
    kinds TEXT NOT NULL,
    rate_tier TEXT NOT NULL,
    expires_at INTEGER,
    revoked_at INTEGER,
    created_at INTEGER NOT NULL
);

CREATE TABLE api_tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    name TEXT NOT NULL,
    token_hash TEXT NOT NULL UNIQUE,
    scopes TEXT NOT NULL,
    kinds TEXT NOT NULL DEFAULT '', -- of the tasks to which agent:work is limited
    agent_id INTEGER REFERENCES agents,
    maker_id INTEGER REFERENCES api_tokens ON DELETE CASCADE, -- the program's token that made it
    revoked INTEGER NOT NULL DEFAULT 0, -- an agent's old key is kept, so that it can be told so
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    last_used_at INTEGER
);

-- The one-time link by which someone sets their password: an invitation or a reset.
CREATE TABLE account_links (
    user_id INTEGER PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    token_hash TEXT NOT NULL UNIQUE,
    expires_at INTEGER NOT NULL
);

CREATE TABLE recovery_codes (
    id INTEGER PRIMARY KEY,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    code_hash TEXT NOT NULL
);

CREATE TABLE oidc_identities (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    UNIQUE (issuer, subject)
);

CREATE TABLE ui_settings (
    user_id INTEGER PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    value TEXT NOT NULL
);

CREATE TABLE saved_views (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    name TEXT NOT NULL,
    filter_json TEXT NOT NULL,
    display TEXT NOT NULL,
    position INTEGER NOT NULL,
    shared INTEGER NOT NULL,
    created_at INTEGER NOT NULL
);

-- Sharing --------------------------------------------------------------------------------------

CREATE TABLE groups (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    created_at INTEGER NOT NULL
);

CREATE TABLE group_members (
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    group_id INTEGER NOT NULL REFERENCES groups ON DELETE CASCADE,
    PRIMARY KEY (user_id, group_id)
) WITHOUT ROWID;

INSERT INTO groups (id, name, created_at) VALUES (1, 'Everyone', strftime('%s'));
INSERT INTO group_members SELECT id, 1 FROM users;

CREATE TRIGGER join_everyone AFTER INSERT ON users BEGIN
    INSERT INTO group_members VALUES (new.id, 1);
END;

-- Documents with the same owner and the same grants share an audience, so that "what may this
-- person see" is a short list of ids. An audience never changes; a document moves to another.
CREATE TABLE audiences (
    id INTEGER PRIMARY KEY,
    owner_id INTEGER NOT NULL REFERENCES users,
    signature TEXT NOT NULL,
    UNIQUE (owner_id, signature)
);

CREATE TABLE audience_grants (
    audience_id INTEGER NOT NULL REFERENCES audiences ON DELETE CASCADE,
    principal_kind TEXT NOT NULL CHECK (principal_kind IN ('user', 'group')),
    principal_id INTEGER NOT NULL,
    perm_bits INTEGER NOT NULL,
    PRIMARY KEY (audience_id, principal_kind, principal_id)
) WITHOUT ROWID;
CREATE INDEX audience_grants_by_principal ON audience_grants (principal_kind, principal_id);

-- Who sees a user's new documents. Without a row, only they do.
CREATE TABLE default_audiences (
    user_id INTEGER PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    audience_id INTEGER NOT NULL REFERENCES audiences
);

CREATE TABLE label_grants (
    label_id INTEGER NOT NULL REFERENCES labels ON DELETE CASCADE,
    principal_kind TEXT NOT NULL CHECK (principal_kind IN ('user', 'group')),
    principal_id INTEGER NOT NULL,
    perm_bits INTEGER NOT NULL,
    PRIMARY KEY (label_id, principal_kind, principal_id)
) WITHOUT ROWID;

CREATE TABLE share_links (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    maker_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    token_hash TEXT NOT NULL UNIQUE,
    sealed_token BLOB NOT NULL, -- so that its maker can copy the link again
    label TEXT NOT NULL,
    password_hash TEXT,
    expires_at INTEGER,
    searchable INTEGER NOT NULL DEFAULT 0, -- it gives searchable copies, not originals
    with_index INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL
);

CREATE TABLE shared_documents (
    link_id INTEGER NOT NULL REFERENCES share_links ON DELETE CASCADE,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    followed INTEGER NOT NULL, -- the link came here from the version before
    PRIMARY KEY (link_id, document_id)
) WITHOUT ROWID;
CREATE INDEX shared_documents_by_document ON shared_documents (document_id);

-- Filing ---------------------------------------------------------------------------------------

CREATE TABLE areas (
    code INTEGER PRIMARY KEY,
    name TEXT NOT NULL
);

CREATE TABLE categories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    code INTEGER NOT NULL UNIQUE,
    name TEXT NOT NULL,
    description TEXT NOT NULL DEFAULT '',
    holds_identity INTEGER NOT NULL DEFAULT 0
);

-- Tags, correspondents, document types and storage paths.
CREATE TABLE labels (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    slug TEXT NOT NULL,
    color TEXT NOT NULL, -- of a tag
    parent_id INTEGER REFERENCES labels ON DELETE SET NULL, -- of a tag
    path TEXT NOT NULL, -- of a storage path
    creator_id INTEGER REFERENCES users,
    for_everyone INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    UNIQUE (kind, folded_name),
    UNIQUE (kind, slug)
);

CREATE TABLE custom_fields (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    data_type TEXT NOT NULL,
    extra_data TEXT NOT NULL,
    created_at INTEGER NOT NULL
);

INSERT INTO custom_fields VALUES (1, 'reviewed', 'reviewed', 'bool', '{}', strftime('%s'));

-- Documents ------------------------------------------------------------------------------------

CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner_id INTEGER NOT NULL REFERENCES users,
    audience_id INTEGER NOT NULL REFERENCES audiences,
    listed INTEGER NOT NULL DEFAULT 1, -- the newest version that is not in the trash
    chain_id INTEGER, -- the first version's id, once there are several
    previous_version_id INTEGER REFERENCES documents ON DELETE SET NULL,
    made_by TEXT NOT NULL DEFAULT '', -- a page tool's name
    creator_id INTEGER REFERENCES users,
    lacks_pages INTEGER NOT NULL DEFAULT 0, -- the version before has pages that this one has not
    merged_count INTEGER NOT NULL DEFAULT 0, -- how many other documents went into it
    split_with_id INTEGER REFERENCES documents ON DELETE SET NULL, -- the version made with it
    merged_into_id INTEGER REFERENCES documents ON DELETE SET NULL,
    outermost_id INTEGER, -- the uploaded mail or ZIP that it came out of
    keep_packed INTEGER NOT NULL DEFAULT 0, -- a mail whose attachments are not to be unpacked
    depth INTEGER NOT NULL DEFAULT 0, -- how many of those lay around it
    revision INTEGER NOT NULL DEFAULT 0,
    title TEXT NOT NULL,
    filename TEXT NOT NULL,
    mime_type TEXT NOT NULL,
    original_blob TEXT NOT NULL,
    original_size INTEGER NOT NULL,
    decrypted_blob TEXT,
    archive_blob TEXT, -- the searchable PDF
    archive_size INTEGER,
    preview_blob TEXT, -- HTML, for a file without pages
    thumb_blob TEXT,
    status TEXT NOT NULL CHECK (status IN ('processing', 'ready', 'locked', 'failed')),
    status_detail TEXT NOT NULL DEFAULT '',
    page_count INTEGER,
    jd_category_id INTEGER NOT NULL REFERENCES categories,
    sensitivity TEXT NOT NULL DEFAULT '',
    date TEXT,
    due_date TEXT,
    invoice_number TEXT,
    total TEXT,
    currency TEXT,
    asn INTEGER UNIQUE,
    source_id INTEGER, -- the folder or mailbox that it came through, which may since be gone
    source_path TEXT NOT NULL DEFAULT '',
    announced INTEGER NOT NULL DEFAULT 0, -- automations have been told that it was added
    original_md5 TEXT, -- by which Paperless-ngx's clients look for a duplicate
    reviewed INTEGER NOT NULL DEFAULT 0, -- it needs no filing, though it is in the Inbox
    keep_original INTEGER NOT NULL DEFAULT 0, -- the paper, that is
    shredded_at INTEGER,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    trashed_at INTEGER
);
CREATE INDEX documents_by_bytes ON documents (original_blob, owner_id);
CREATE INDEX documents_by_chain ON documents (chain_id) WHERE chain_id IS NOT NULL;
CREATE INDEX documents_by_previous ON documents (previous_version_id)
    WHERE previous_version_id IS NOT NULL;
CREATE INDEX documents_by_split ON documents (split_with_id) WHERE split_with_id IS NOT NULL;
CREATE INDEX documents_by_merge ON documents (merged_into_id) WHERE merged_into_id IS NOT NULL;
CREATE INDEX documents_by_outermost ON documents (outermost_id, original_size)
    WHERE outermost_id IS NOT NULL;
CREATE INDEX documents_unread ON documents (status) WHERE status != 'ready';
CREATE INDEX documents_in_trash ON documents (trashed_at, audience_id) WHERE trashed_at IS NOT NULL;
-- Each ordering ends in the audience, so that a list skips others' rows within the index.
CREATE INDEX documents_by_id ON documents (id, listed, audience_id);
CREATE INDEX documents_by_arrival ON documents (listed, created_at, id, audience_id);
CREATE INDEX documents_by_change ON documents (listed, updated_at, id, audience_id);
CREATE INDEX documents_by_title ON documents (listed, title COLLATE NOCASE, id, audience_id);
CREATE INDEX documents_by_date ON documents (listed, date, id, audience_id);
CREATE INDEX documents_by_day
    ON documents (listed, IFNULL(date, DATE(created_at, 'unixepoch')), id, audience_id);
CREATE INDEX documents_by_category
    ON documents (jd_category_id, listed, created_at, id, audience_id);

-- role is "tag", "document_type", "storage_path", or a correspondent's role such as "sender".
CREATE TABLE document_labels (
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    label_id INTEGER NOT NULL REFERENCES labels ON DELETE CASCADE,
    role TEXT NOT NULL,
    -- Copied from the document by triggers, so that one index answers "the newest with this tag".
    listed INTEGER,
    created_at INTEGER,
    audience_id INTEGER,
    PRIMARY KEY (document_id, label_id, role)
) WITHOUT ROWID;
CREATE INDEX document_labels_by_label
    ON document_labels (label_id, role, listed, created_at, document_id, audience_id);

CREATE TRIGGER copy_to_new_label AFTER INSERT ON document_labels BEGIN
    UPDATE document_labels SET (listed, created_at, audience_id) =
        (SELECT listed, created_at, audience_id FROM documents WHERE id = new.document_id)
    WHERE (document_id, label_id, role) = (new.document_id, new.label_id, new.role);
END;

CREATE TRIGGER copy_to_labels AFTER UPDATE OF listed, created_at, audience_id ON documents BEGIN
    UPDATE document_labels
    SET (listed, created_at, audience_id) = (new.listed, new.created_at, new.audience_id)
    WHERE document_id = new.id;
END;

CREATE TABLE document_pages (
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    number INTEGER NOT NULL,
    width REAL NOT NULL,
    height REAL NOT NULL,
    rotation INTEGER NOT NULL DEFAULT 0, -- how it is turned for display
    skew REAL NOT NULL DEFAULT 0,
    ocr BLOB, -- zlib-compressed JSON of words, their boxes and barcodes; NULL without OCR
    doubtful INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (document_id, number)
);

CREATE TABLE document_attachments (
    container_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    PRIMARY KEY (container_id, document_id)
) WITHOUT ROWID;
CREATE INDEX document_attachments_by_document ON document_attachments (document_id);

CREATE TABLE custom_values (
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    field_id INTEGER NOT NULL REFERENCES custom_fields ON DELETE CASCADE,
    value TEXT NOT NULL, -- JSON
    linked_id INTEGER REFERENCES documents ON DELETE CASCADE, -- the value of a document link
    PRIMARY KEY (document_id, field_id)
) WITHOUT ROWID;
CREATE INDEX custom_values_by_field ON custom_values (field_id);
CREATE INDEX custom_values_by_link ON custom_values (linked_id) WHERE linked_id IS NOT NULL;

CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    author_id INTEGER NOT NULL REFERENCES users,
    note TEXT NOT NULL,
    since_version_id INTEGER NOT NULL, -- of a note that came in with a merged document; else 0
    created_at INTEGER NOT NULL
);
CREATE INDEX notes_by_document ON notes (document_id);

-- What was deleted for good, so that an import does not bring it back.
CREATE TABLE deleted_files (
    owner_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    sha256 TEXT NOT NULL,
    PRIMARY KEY (owner_id, sha256)
) WITHOUT ROWID;

CREATE TABLE pdf_passwords (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    label TEXT NOT NULL,
    sealed BLOB NOT NULL,
    created_at INTEGER NOT NULL
);

-- The permanent history. The audit log is pruned; this is not.
CREATE TABLE document_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    field TEXT NOT NULL,
    source TEXT NOT NULL,
    actor_id INTEGER REFERENCES users,
    cause TEXT NOT NULL DEFAULT '', -- the rule or automation
    created_at INTEGER NOT NULL,
    old_value TEXT NOT NULL,
    new_value TEXT NOT NULL
);
CREATE INDEX document_changes_by_field ON document_changes (document_id, field);

-- Counts of listed documents, kept by triggers in the writing transaction ----------------------

CREATE TABLE category_counts (
    audience_id INTEGER NOT NULL,
    category_id INTEGER NOT NULL,
    documents INTEGER NOT NULL,
    PRIMARY KEY (audience_id, category_id)
) WITHOUT ROWID;

CREATE TABLE label_counts (
    label_id INTEGER NOT NULL,
    audience_id INTEGER NOT NULL,
    documents INTEGER NOT NULL,
    PRIMARY KEY (label_id, audience_id)
) WITHOUT ROWID;

CREATE TABLE arrival_counts (
    day INTEGER NOT NULL, -- since 1970
    audience_id INTEGER NOT NULL,
    documents INTEGER NOT NULL,
    PRIMARY KEY (day, audience_id)
) WITHOUT ROWID;

CREATE TRIGGER count_arrival AFTER INSERT ON documents BEGIN
    INSERT INTO arrival_counts VALUES (new.created_at / 86400, new.audience_id, new.listed)
    ON CONFLICT DO UPDATE SET documents = documents + excluded.documents;
END;

CREATE TRIGGER count_moved_arrival AFTER UPDATE OF audience_id, created_at, listed ON documents BEGIN
    INSERT INTO arrival_counts VALUES
        (old.created_at / 86400, old.audience_id, -old.listed),
        (new.created_at / 86400, new.audience_id, new.listed)
    ON CONFLICT DO UPDATE SET documents = documents + excluded.documents;
END;

CREATE TRIGGER count_new_document AFTER INSERT ON documents BEGIN
    INSERT INTO category_counts VALUES (new.audience_id, new.jd_category_id, new.listed)
    ON CONFLICT DO UPDATE SET documents = documents + excluded.documents;
END;

CREATE TRIGGER count_moved_document
AFTER UPDATE OF audience_id, jd_category_id, listed ON documents BEGIN
    INSERT INTO category_counts VALUES
        (old.audience_id, old.jd_category_id, -old.listed),
        (new.audience_id, new.jd_category_id, new.listed)
    ON CONFLICT DO UPDATE SET documents = documents + excluded.documents;
    INSERT INTO label_counts
        SELECT label_id, old.audience_id, -old.listed FROM document_labels
        WHERE document_id = old.id GROUP BY label_id
        UNION ALL
        SELECT label_id, new.audience_id, new.listed FROM document_labels
        WHERE document_id = new.id GROUP BY label_id
    ON CONFLICT DO UPDATE SET documents = documents + excluded.documents;
END;

CREATE TRIGGER count_deleted_document BEFORE DELETE ON documents BEGIN
    UPDATE documents SET listed = 0 WHERE id = old.id;
END;

-- A correspondent in two roles counts once.
CREATE TRIGGER count_new_label AFTER INSERT ON document_labels
WHEN (SELECT count(*) FROM document_labels
      WHERE document_id = new.document_id AND label_id = new.label_id) = 1 BEGIN
    INSERT INTO label_counts
        SELECT new.label_id, audience_id, listed FROM documents WHERE id = new.document_id
    ON CONFLICT DO UPDATE SET documents = documents + excluded.documents;
END;

CREATE TRIGGER count_removed_label AFTER DELETE ON document_labels
WHEN NOT EXISTS (SELECT 1 FROM document_labels
                 WHERE document_id = old.document_id AND label_id = old.label_id) BEGIN
    UPDATE label_counts SET documents = documents - 1
    WHERE label_id = old.label_id
      AND audience_id = (SELECT audience_id FROM documents WHERE id = old.document_id AND listed);
END;

-- Text and its search index --------------------------------------------------------------------

CREATE TABLE document_texts (
    document_id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    content TEXT NOT NULL DEFAULT ''
);

-- Its columns hold terms that are already folded and split. "filing" is labels, notes and fields.
CREATE VIRTUAL TABLE search_index USING fts5 (title, filing, body, tokenize = 'ascii');
CREATE VIRTUAL TABLE indexed_terms USING fts5vocab (search_index, row);

-- Every term once, so that a part of a word can be turned into the words that hold it.
CREATE TABLE words (
    id INTEGER PRIMARY KEY,
    word TEXT NOT NULL UNIQUE,
    loose TEXT NOT NULL
);
CREATE INDEX words_by_loose_spelling ON words (loose);

CREATE VIRTUAL TABLE word_parts USING fts5 (
    word, loose, content = 'words', content_rowid = 'id', tokenize = 'trigram', columnsize = 0
);

CREATE TRIGGER split_new_word AFTER INSERT ON words BEGIN
    INSERT INTO word_parts (rowid, word, loose) VALUES (new.id, new.word, nullif(new.loose, new.word));
END;

CREATE TRIGGER forget_word AFTER DELETE ON words BEGIN
    INSERT INTO word_parts (word_parts, rowid, word, loose)
    VALUES ('delete', old.id, old.word, nullif(old.loose, old.word));
END;

-- The documents that are to be indexed before the transaction commits.
CREATE TABLE stale_in_index (
    document_id INTEGER PRIMARY KEY,
    with_text INTEGER NOT NULL DEFAULT 0
);

CREATE TRIGGER index_new_document AFTER INSERT ON documents BEGIN
    INSERT INTO document_texts (document_id) VALUES (new.id);
    INSERT INTO stale_in_index VALUES (new.id, 1) ON CONFLICT DO UPDATE SET with_text = 1;
END;

CREATE TRIGGER index_text AFTER UPDATE ON document_texts BEGIN
    INSERT INTO stale_in_index VALUES (new.document_id, 1) ON CONFLICT DO UPDATE SET with_text = 1;
END;

CREATE TRIGGER unindex_document AFTER DELETE ON documents BEGIN
    DELETE FROM search_index WHERE rowid = old.id;
    DELETE FROM stale_in_index WHERE document_id = old.id;
END;

CREATE TRIGGER index_fields AFTER UPDATE OF title, invoice_number, total ON documents BEGIN
    INSERT INTO stale_in_index VALUES (new.id, 0) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER index_renamed_label AFTER UPDATE OF name ON labels WHEN new.name != old.name BEGIN
    INSERT INTO stale_in_index SELECT document_id, 0 FROM document_labels WHERE label_id = new.id
    ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER index_new_label AFTER INSERT ON document_labels BEGIN
    INSERT INTO stale_in_index VALUES (new.document_id, 0) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER index_removed_label AFTER DELETE ON document_labels BEGIN
    INSERT INTO stale_in_index VALUES (old.document_id, 0) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER index_new_note AFTER INSERT ON notes BEGIN
    INSERT INTO stale_in_index VALUES (new.document_id, 0) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER index_moved_note AFTER UPDATE OF document_id ON notes BEGIN
    INSERT INTO stale_in_index VALUES (old.document_id, 0), (new.document_id, 0) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER index_removed_note AFTER DELETE ON notes BEGIN
    INSERT INTO stale_in_index VALUES (old.document_id, 0) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER index_new_value AFTER INSERT ON custom_values BEGIN
    INSERT INTO stale_in_index VALUES (new.document_id, 0) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER index_removed_value AFTER DELETE ON custom_values BEGIN
    INSERT INTO stale_in_index VALUES (old.document_id, 0) ON CONFLICT DO NOTHING;
END;

-- What the filing model proposes. kind is "jd_category" or a kind of label.
CREATE TABLE suggestions (
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    kind TEXT NOT NULL,
    value_id INTEGER NOT NULL,
    confidence REAL NOT NULL,
    because TEXT NOT NULL, -- JSON: the ids of the documents that it is like
    PRIMARY KEY (document_id, kind, value_id)
) WITHOUT ROWID;

-- Intake ---------------------------------------------------------------------------------------

-- Drop folders and mailboxes.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL CHECK (kind IN ('folder', 'mailbox')),
    name TEXT NOT NULL,
    owner_id INTEGER NOT NULL REFERENCES users,
    enabled INTEGER NOT NULL DEFAULT 1,
    grants TEXT NOT NULL DEFAULT 'null', -- JSON; null for the owner's default
    jd_category_id INTEGER REFERENCES categories ON DELETE SET NULL,
    config TEXT NOT NULL, -- JSON: what its owner chose
    secret BLOB, -- sealed
    state TEXT NOT NULL DEFAULT '{}', -- JSON: how far polling has come
    last_success_at INTEGER,
    failing_since INTEGER,
    last_error TEXT NOT NULL DEFAULT '',
    warned INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL
);

INSERT INTO sources (id, kind, name, owner_id, config, created_at) VALUES
    (1, 'folder', 'Drop folder', 1, '{"read_only": false, "subfolder_tags": false}', strftime('%s'));

CREATE TABLE source_tags (
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    label_id INTEGER NOT NULL REFERENCES labels ON DELETE CASCADE,
    PRIMARY KEY (source_id, label_id)
) WITHOUT ROWID;

CREATE TABLE intake_log (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    owner_id INTEGER NOT NULL REFERENCES users,
    name TEXT NOT NULL,
    outcome TEXT NOT NULL,
    detail TEXT NOT NULL,
    doc_id INTEGER REFERENCES documents ON DELETE CASCADE,
    created_at INTEGER NOT NULL
);
CREATE INDEX intake_log_by_document ON intake_log (doc_id);

-- The files that have been dealt with and still lie in their folder.
CREATE TABLE folder_files (
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    path BLOB NOT NULL,
    signature TEXT NOT NULL,
    state TEXT NOT NULL,
    detail TEXT NOT NULL,
    sha256 TEXT,
    doc_id INTEGER, -- the document that this file made, which may since have been deleted
    unchanged_since INTEGER NOT NULL,
    PRIMARY KEY (source_id, path)
) WITHOUT ROWID;

-- The messages that a mailbox has not finished with.
CREATE TABLE mail_messages (
    id INTEGER PRIMARY KEY,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    folder TEXT NOT NULL,
    uidvalidity INTEGER NOT NULL,
    uid INTEGER NOT NULL,
    state TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    next_try_at INTEGER NOT NULL,
    UNIQUE (source_id, folder, uidvalidity, uid)
);

-- Work and events ------------------------------------------------------------------------------

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('pending', 'running', 'done', 'dead')),
    priority INTEGER NOT NULL,
    doc_id INTEGER REFERENCES documents ON DELETE CASCADE,
    payload TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    last_error TEXT NOT NULL DEFAULT '',
    next_run_at INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    -- The rest is for tasks of an "agent:" kind, which /api/v1 calls nodes.
    is_node INTEGER NOT NULL DEFAULT 0, -- it was created as one, and so never dies or is pruned
    is_template INTEGER NOT NULL DEFAULT 0,
    title TEXT NOT NULL DEFAULT '',
    body TEXT NOT NULL DEFAULT '',
    assignee TEXT NOT NULL DEFAULT '',
    created_by TEXT NOT NULL DEFAULT '',
    version INTEGER NOT NULL DEFAULT 1,
    claimed_by TEXT, -- a credential, such as agent:3
    worker_id TEXT, -- the agent_id given at /api/tasks/
    claim_hash TEXT, -- of the claim token given at /api/v1
    claim_expires_at INTEGER,
    lapses INTEGER NOT NULL DEFAULT 0,
    pending_changes TEXT NOT NULL DEFAULT '{}',
    closed_by TEXT, -- the credential and worker_id, so that completing can be repeated
    deleted_at INTEGER
);
CREATE INDEX jobs_by_kind ON jobs (kind, state, priority, id);
CREATE INDEX jobs_in_order ON jobs (state, priority, id);
CREATE INDEX jobs_by_document ON jobs (doc_id);

CREATE TABLE node_types (
    name TEXT PRIMARY KEY, -- a kind without "agent:"
    description TEXT NOT NULL DEFAULT '',
    gated_via TEXT REFERENCES link_types
) WITHOUT ROWID;

CREATE TABLE link_types (
    name TEXT PRIMARY KEY,
    description TEXT NOT NULL DEFAULT ''
) WITHOUT ROWID;

INSERT INTO link_types VALUES
    ('blocks', 'The target cannot be claimed until this is closed.'),
    ('verifies', 'This checks the target.');

CREATE TABLE node_links (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    target_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    type TEXT NOT NULL REFERENCES link_types,
    created_at INTEGER NOT NULL,
    UNIQUE (target_id, type, source_id)
);
CREATE INDEX node_links_by_source ON node_links (source_id);

CREATE TABLE webhooks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner_id INTEGER NOT NULL REFERENCES users,
    url TEXT NOT NULL,
    kind_prefix TEXT NOT NULL,
    label TEXT NOT NULL,
    secret BLOB NOT NULL, -- sealed
    active INTEGER NOT NULL,
    last_delivery_at INTEGER,
    last_status INTEGER,
    last_error TEXT NOT NULL,
    created_at INTEGER NOT NULL
);

CREATE TABLE audit_events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    summary TEXT NOT NULL,
    actor_id INTEGER REFERENCES users,
    doc_id INTEGER REFERENCES documents ON DELETE CASCADE,
    user_id INTEGER REFERENCES users, -- the person it concerns
    details TEXT NOT NULL,
    request_id TEXT,
    created_at INTEGER NOT NULL
);
CREATE INDEX audit_events_by_document ON audit_events (doc_id);

-- Approvals ------------------------------------------------------------------------------------

-- A row's spec never changes. Saving a slug again adds a version, and runs keep theirs.
CREATE TABLE approval_definitions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    slug TEXT NOT NULL,
    version INTEGER NOT NULL,
    name TEXT NOT NULL,
    spec TEXT NOT NULL, -- JSON
    active INTEGER NOT NULL, -- the newest version, unless it was retired
    created_at INTEGER NOT NULL,
    UNIQUE (slug, version)
);

CREATE TABLE approval_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    definition_id INTEGER NOT NULL REFERENCES approval_definitions,
    doc_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    starter_id INTEGER NOT NULL REFERENCES users,
    lends_sight INTEGER NOT NULL, -- its starter could have shared the document
    state TEXT NOT NULL CHECK (state IN ('running', 'done', 'cancelled', 'failed')),
    current_state TEXT NOT NULL, -- a key of the definition's states
    created_at INTEGER NOT NULL,
    ended_at INTEGER
);
CREATE INDEX approval_runs_by_document ON approval_runs (doc_id);

CREATE TABLE approval_transitions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id INTEGER NOT NULL REFERENCES approval_runs ON DELETE CASCADE,
    from_state TEXT NOT NULL,
    to_state TEXT, -- NULL where the run was stopped
    event TEXT NOT NULL,
    actor_id INTEGER REFERENCES users,
    note TEXT NOT NULL,
    created_at INTEGER NOT NULL
);
CREATE INDEX approval_transitions_by_run ON approval_transitions (run_id);

CREATE TABLE approval_tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id INTEGER NOT NULL REFERENCES approval_runs ON DELETE CASCADE,
    state_key TEXT NOT NULL,
    assignee TEXT NOT NULL, -- as in approval_deciders
    prompt TEXT NOT NULL,
    choices TEXT NOT NULL, -- JSON
    status TEXT NOT NULL CHECK (status IN ('open', 'resolved', 'expired', 'cancelled')),
    deadline_at INTEGER,
    resolved_choice TEXT,
    resolved_by INTEGER REFERENCES users,
    resolved_at INTEGER,
    created_at INTEGER NOT NULL
);
CREATE INDEX approval_tasks_by_run ON approval_tasks (run_id);
CREATE INDEX approval_tasks_by_deadline ON approval_tasks (status, deadline_at);

-- Whom each assignee stands for at this moment. Viewers only read, and so decide nothing.
CREATE VIEW approval_deciders (assignee, user_id) AS
    WITH able AS (SELECT id, role FROM users WHERE role >= 2 AND NOT disabled)
    SELECT 'user:' || id, id FROM able
    UNION ALL SELECT 'group:' || group_id, id FROM able JOIN group_members ON user_id = id
    UNION ALL SELECT CASE role WHEN 2 THEN 'role:member' ELSE 'role:admin' END, id FROM able
    UNION ALL SELECT 'role:owner', id FROM able WHERE role = 4;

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

CREATE TABLE node_comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    node_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    author TEXT NOT NULL, -- a credential, such as agent:3
    body TEXT NOT NULL,
    created_at INTEGER NOT NULL
);
CREATE INDEX node_comments_by_node ON node_comments (node_id);

-- What an agent was told, so that it is told the same when it asks again.
CREATE TABLE idempotent_replies (
    id INTEGER PRIMARY KEY,
    agent_id INTEGER NOT NULL REFERENCES agents,
    key TEXT NOT NULL,
    request_hash TEXT NOT NULL,
    reply BLOB NOT NULL, -- sealed, since it may hold a claim token
    node_id INTEGER REFERENCES jobs ON DELETE CASCADE, -- it goes with what it is about
    doc_id INTEGER REFERENCES documents ON DELETE CASCADE,
    created_at INTEGER NOT NULL,
    UNIQUE (agent_id, key)
);
CREATE INDEX idempotent_replies_by_node ON idempotent_replies (node_id);
CREATE INDEX idempotent_replies_by_document ON idempotent_replies (doc_id);

-- It was read poorly, and no OCR agent has had a second look at it yet.
CREATE INDEX doubtful_pages ON document_pages (document_id) WHERE doubtful;

-- The agent:ocr tasks that the server made and still waits for. Others can edit a task's payload.
CREATE TABLE handovers (
    task_id INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    document_id INTEGER NOT NULL UNIQUE REFERENCES documents ON DELETE CASCADE,
    pages TEXT NOT NULL, -- JSON: the indexes of those to read
    afresh INTEGER NOT NULL,
    thorough INTEGER NOT NULL -- a second look, while the document stays ready
);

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

-- Safe to shred, and scanned twice -----------------------------------------------------------


-- Whichever version is listed again later, the flag holds.
CREATE TRIGGER versions_keep_the_original AFTER UPDATE OF keep_original ON documents
WHEN new.chain_id IS NOT NULL BEGIN
    UPDATE documents SET keep_original = new.keep_original
    WHERE chain_id = new.chain_id AND keep_original != new.keep_original;
END;

-- A category that was ever called Identity stays marked, under any later name or number.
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
