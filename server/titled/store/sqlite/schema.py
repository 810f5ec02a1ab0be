"""The file format. Steps are only ever added: step N takes a store from version N - 1 to N."""

import apsw

from titled.protocol.errors import RequestFailed

APPLICATION_ID = int.from_bytes(b"titl")

STEPS = (
    """
    CREATE TABLE identity (id TEXT NOT NULL);
    INSERT INTO identity VALUES (lower(hex(randomblob(16))));

    CREATE TABLE events (
        session    INTEGER NOT NULL,
        seq        INTEGER NOT NULL,
        type       TEXT NOT NULL,
        message_id TEXT,
        body       BLOB NOT NULL,  -- the whole event as JSON
        PRIMARY KEY (session, seq)
    );
    CREATE INDEX events_by_type ON events (session, type, seq);
    CREATE INDEX events_by_id ON events (session, message_id) WHERE message_id IS NOT NULL;

    -- A deleted session keeps its row, with no text but its id, so that imports pass it over.
    CREATE TABLE sessions (
        key        INTEGER PRIMARY KEY,
        id         TEXT NOT NULL UNIQUE,
        generation INTEGER NOT NULL,
        next_seq   INTEGER NOT NULL,
        created_at INTEGER NOT NULL,
        active_at  INTEGER,  -- null once deleted
        touched    INTEGER,  -- nanoseconds; orders the messages of one millisecond
        changed    INTEGER,  -- counts up across the store when it is retitled or deleted
        changed_by INTEGER,  -- a number that the writing process drew
        app        TEXT,
        cwd        TEXT,
        parent     TEXT,
        title      BLOB,
        state      BLOB NOT NULL
    );
    CREATE INDEX sessions_by_time ON sessions (active_at, touched) WHERE active_at IS NOT NULL;
    CREATE INDEX sessions_by_app ON sessions (app, active_at, touched) WHERE app IS NOT NULL;
    CREATE INDEX sessions_by_cwd ON sessions (cwd, active_at, touched) WHERE cwd IS NOT NULL;
    CREATE INDEX sessions_by_parent ON sessions (parent, active_at, touched)
        WHERE parent IS NOT NULL;
    CREATE INDEX sessions_by_change ON sessions (changed) WHERE changed IS NOT NULL;

    CREATE VIRTUAL TABLE search USING fts5 (
        words, tokenize = ascii, prefix = '1 2 3', columnsize = 0
    );
    INSERT INTO search (search, rank) VALUES ('secure-delete', 1);
    -- Words that have yet to go into `search`, and that count in place of what it holds.
    CREATE TABLE unindexed (key INTEGER PRIMARY KEY, words TEXT NOT NULL);
    """,
)


def version(db: apsw.Connection) -> int:
    """Only reads, so that a file that is not ours to change is refused untouched."""
    application, found, tables = db.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)"
        " FROM pragma_application_id, pragma_user_version"
    ).get
    if application != APPLICATION_ID and (application or found or tables):
        raise RequestFailed("store_error", f"{db.filename} is another program's database")
    if found > len(STEPS):
        raise RequestFailed(
            "store_error", f"{db.filename} was made by a newer titled (format {found}); upgrade"
        )
    return int(found)


def migrate(db: apsw.Connection) -> None:
    """Call under the write lock: the steps and the new version commit together."""
    for step in STEPS[version(db) :]:
        db.execute(step)
    db.pragma("application_id", APPLICATION_ID)
    db.pragma("user_version", len(STEPS))
