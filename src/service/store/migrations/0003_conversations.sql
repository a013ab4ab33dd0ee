PRAGMA user_version = 3;

-- `summary` and `transcript` are JSON. Times are Unix milliseconds.
CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    revision INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    summary TEXT NOT NULL,
    transcript TEXT NOT NULL
) STRICT;

-- The calls that each conversation holds, so that forgetting one of them finds it.
CREATE TABLE conversation_calls (
    conversation TEXT,
    call INTEGER,
    PRIMARY KEY (conversation, call)
) STRICT, WITHOUT ROWID;
CREATE INDEX conversations_by_call ON conversation_calls (call);

CREATE TRIGGER unlink_calls AFTER DELETE ON conversations BEGIN
    DELETE FROM conversation_calls WHERE conversation = old.id;
END;
