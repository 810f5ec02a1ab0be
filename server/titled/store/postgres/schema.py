"""The tables. Steps are only ever added: step N takes a store from version N - 1 to N.

All that users wrote is `bytea`, which takes NUL and has no encoding or collation to differ by.
"""

from titled.protocol.errors import RequestFailed
from titled.store.postgres.database import Connection

OLDEST_SERVER = 13
MIGRATION_LOCK = int.from_bytes(b"titled")

STEPS = (
    """
    CREATE TABLE titled_store (version integer NOT NULL, id text NOT NULL);
    INSERT INTO titled_store VALUES (0, replace(gen_random_uuid()::text, '-', ''));

    CREATE TABLE titled_events (
        session    bigint NOT NULL,
        seq        bigint NOT NULL,
        token      bigint NOT NULL,  -- drawn for the commit that wrote it
        type       bytea NOT NULL,
        message_id bytea,
        body       bytea NOT NULL,   -- the whole event as JSON
        PRIMARY KEY (session, seq)
    );
    CREATE INDEX ON titled_events (session, type, seq);
    CREATE INDEX ON titled_events (session, message_id) WHERE message_id IS NOT NULL;

    -- A deleted session keeps its row, with no text but its id, so that imports pass it over.
    CREATE TABLE titled_sessions (
        key        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        id         bytea NOT NULL UNIQUE,
        generation bigint NOT NULL,
        next_seq   bigint NOT NULL,
        created_at bigint NOT NULL,
        active_at  bigint,  -- null once deleted
        touched    bigint,  -- nanoseconds; orders the messages of one millisecond
        changed    bigint,  -- the transaction that last retitled or deleted it
        changed_by bigint,  -- a number that the writing process drew
        app        bytea,   -- these three are digests, as a path may be too long to index
        cwd        bytea,
        parent     bytea,
        state      bytea NOT NULL
    );
    CREATE INDEX ON titled_sessions (active_at, touched, key) WHERE active_at IS NOT NULL;
    CREATE INDEX ON titled_sessions (app, active_at, touched, key) WHERE app IS NOT NULL;
    CREATE INDEX ON titled_sessions (cwd, active_at, touched, key) WHERE cwd IS NOT NULL;
    CREATE INDEX ON titled_sessions (parent, active_at, touched, key) WHERE parent IS NOT NULL;
    CREATE INDEX ON titled_sessions (changed) WHERE changed IS NOT NULL;

    CREATE TABLE titled_search (
        key   bigint PRIMARY KEY,
        terms tsvector NOT NULL,  -- narrows a search
        words bytea NOT NULL      -- decides it
    );
    CREATE INDEX ON titled_search USING gin (terms) WITH (gin_pending_list_limit = 256);

    -- Gives `written`, `conflict` or `erased`. A change that is sent again is not written twice.
    CREATE FUNCTION titled_commit(change json) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE
        c record;
        found_key bigint;
        xact bigint;
    BEGIN
        SELECT * INTO c FROM json_to_record(change) AS given (
            id bytea, token bigint, writer bigint, old_generation bigint, old_next_seq bigint,
            generation bigint, next_seq bigint, created_at bigint, active_at bigint,
            touched bigint, app bytea, cwd bytea, parent bytea, state bytea,
            terms tsvector, words bytea, events json
        );
        IF c.writer IS NOT NULL THEN
            xact := pg_current_xact_id()::text::bigint;
        END IF;

        UPDATE titled_sessions SET
            generation = c.generation, next_seq = c.next_seq, created_at = c.created_at,
            active_at = c.active_at, touched = coalesce(c.touched, touched),
            changed = coalesce(xact, changed), changed_by = coalesce(c.writer, changed_by),
            app = c.app, cwd = c.cwd, parent = c.parent, state = c.state
        WHERE id = c.id AND generation = c.old_generation AND next_seq = c.old_next_seq
        RETURNING key INTO found_key;
        IF found_key IS NULL AND c.old_generation = 0 AND c.old_next_seq = 0 THEN
            INSERT INTO titled_sessions VALUES (
                DEFAULT, c.id, c.generation, c.next_seq, c.created_at, c.active_at, c.touched,
                xact, c.writer, c.app, c.cwd, c.parent, c.state
            ) ON CONFLICT (id) DO NOTHING RETURNING key INTO found_key;
        END IF;

        IF found_key IS NULL THEN
            RETURN coalesce((
                SELECT CASE
                    WHEN generation > c.old_generation THEN 'erased'
                    WHEN c.token = (
                        SELECT token FROM titled_events WHERE session = key AND seq = c.old_next_seq
                    ) THEN 'written'
                END FROM titled_sessions WHERE id = c.id
            ), 'conflict');
        END IF;

        IF c.generation > c.old_generation THEN
            DELETE FROM titled_events WHERE session = found_key;
            DELETE FROM titled_search WHERE key = found_key;
        END IF;
        INSERT INTO titled_events
        SELECT found_key, seq, c.token, type, message_id, body FROM json_to_recordset(c.events)
            AS event (seq bigint, type bytea, message_id bytea, body bytea);
        IF c.words IS NOT NULL THEN
            INSERT INTO titled_search VALUES (found_key, c.terms, c.words)
            ON CONFLICT (key) DO UPDATE SET terms = c.terms, words = c.words;
        END IF;
        RETURN 'written';
    END
    $$;
    """,
)


async def migrate(connection: Connection, location: str) -> None:
    """A store that is up to date is only read, so a role needs no right to create tables."""
    if connection.info.server_version < OLDEST_SERVER * 10_000:
        raise RequestFailed("store_error", f"{location} is older than PostgreSQL {OLDEST_SERVER}")
    if await _version(connection, location) == len(STEPS):
        return
    async with connection.transaction():
        await connection.execute("SELECT pg_advisory_xact_lock(%s)", (MIGRATION_LOCK,))
        for step in STEPS[await _version(connection, location) :]:
            await connection.execute(step)
        await connection.execute("UPDATE titled_store SET version = %s", (len(STEPS),))


async def _version(connection: Connection, location: str) -> int:
    # Not to_regclass: its cache would miss a table made while we waited for the lock.
    tables = await connection.execute(
        "SELECT FROM pg_tables"
        " WHERE tablename = 'titled_store' AND schemaname = ANY (current_schemas(false))"
    )
    if not tables.rowcount:
        return 0
    [(found,)] = await (
        await connection.execute("SELECT coalesce(max(version), 0) FROM titled_store")
    ).fetchall()
    if found > len(STEPS):
        raise RequestFailed(
            "store_error", f"{location} was made by a newer titled (format {found}); upgrade"
        )
    return int(found)
