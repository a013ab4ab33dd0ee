PRAGMA user_version = 1;

CREATE TABLE tools (
    id INTEGER PRIMARY KEY,
    origin TEXT NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (origin, name)
) STRICT;

CREATE TABLE definitions (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    json TEXT NOT NULL
) STRICT;

-- Calls that are alike in all that a filter can name. A filter picks series, and reads only their calls.
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    tool INTEGER NOT NULL,
    definition INTEGER,
    caller_kind TEXT NOT NULL,
    caller_name TEXT,
    status TEXT NOT NULL,
    marks INTEGER NOT NULL,
    -- The round number of milliseconds that these calls took at most; null if they have no duration.
    pace REAL,
    -- Words that all of its calls have, so that a search for calls without them can pass it over.
    common_words TEXT NOT NULL,
    calls INTEGER NOT NULL DEFAULT 0,
    fastest REAL,
    slowest REAL
) STRICT;
CREATE INDEX series_by_tool ON series (tool, definition, status, pace);

-- `body` is the call; the other columns repeat what lists and filters need. Times are Unix milliseconds.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    series INTEGER NOT NULL,
    started INTEGER NOT NULL,
    duration REAL,
    duration_bin INTEGER,
    uid TEXT NOT NULL,
    output_chars INTEGER NOT NULL,
    input_preview TEXT NOT NULL,
    result_preview TEXT NOT NULL,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX calls_by_series ON calls (series);
CREATE INDEX calls_by_uid ON calls (uid);

CREATE VIRTUAL TABLE search USING fts5 (
    words, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (search, instance);

-- When each run of 1,024 ids was called. Imports keep ids from being in order of time.
CREATE TABLE blocks (
    id INTEGER PRIMARY KEY,
    earliest INTEGER NOT NULL,
    latest INTEGER NOT NULL
) STRICT;

CREATE TABLE timings (
    tool INTEGER,
    bin INTEGER,
    calls INTEGER NOT NULL,
    total REAL NOT NULL,
    PRIMARY KEY (tool, bin)
) STRICT, WITHOUT ROWID;

-- Calls in each minute, hour and day.
CREATE TABLE periods (
    tool INTEGER,
    length INTEGER,
    start INTEGER,
    calls INTEGER NOT NULL,
    errors INTEGER NOT NULL,
    PRIMARY KEY (tool, length, start)
) STRICT, WITHOUT ROWID;

-- The ids of imports that are under way, to be taken back if they never finish.
CREATE TABLE imports (
    first INTEGER PRIMARY KEY,
    last INTEGER NOT NULL
) STRICT;

CREATE TABLE saved_inputs (
    origin TEXT,
    tool TEXT,
    name TEXT,
    json TEXT NOT NULL,
    PRIMARY KEY (origin, tool, name)
) STRICT;

-- A row written here counts a group of like calls into every summary above, or with negative sums out of them.
CREATE VIEW tally (series, tool, failed, minute, bin, block, calls, total, fastest, slowest, earliest, latest) AS
SELECT 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 WHERE false;

CREATE TRIGGER count_calls INSTEAD OF INSERT ON tally BEGIN
    UPDATE series SET
        calls = calls + new.calls,
        fastest = min(ifnull(fastest, new.fastest), new.fastest),
        slowest = max(ifnull(slowest, new.slowest), new.slowest)
    WHERE id = new.series;

    INSERT INTO blocks VALUES (new.block, new.earliest, new.latest)
    ON CONFLICT DO UPDATE SET earliest = min(earliest, new.earliest), latest = max(latest, new.latest);

    INSERT INTO timings SELECT new.tool, new.bin, new.calls, new.total WHERE new.bin IS NOT NULL
    ON CONFLICT DO UPDATE SET calls = calls + new.calls, total = total + new.total;

    INSERT INTO periods VALUES
        (new.tool, 60000, new.minute, new.calls, new.calls * new.failed),
        (new.tool, 3600000, new.minute / 3600000 * 3600000, new.calls, new.calls * new.failed),
        (new.tool, 86400000, new.minute / 86400000 * 86400000, new.calls, new.calls * new.failed)
    ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, errors = errors + excluded.errors;
END;
