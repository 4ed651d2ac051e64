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
