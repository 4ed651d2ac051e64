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
