PRAGMA user_version = 2;

-- Calls that the service stores again when it starts, to bring their marks up to date.
CREATE TABLE outdated_calls (id INTEGER PRIMARY KEY) STRICT;

-- Format 1 had no marks for an edited input or a made-up answer. A false match here does no harm.
INSERT INTO outdated_calls
SELECT id FROM calls WHERE instr(body, '"originalInput":{') OR instr(body, '"verdict":"answeredByUser"');

-- As before, except that a group with no tool counts in no tool's figures.
DROP TRIGGER count_calls;
CREATE TRIGGER count_calls INSTEAD OF INSERT ON tally BEGIN
    UPDATE series SET
        calls = calls + new.calls,
        fastest = min(ifnull(fastest, new.fastest), new.fastest),
        slowest = max(ifnull(slowest, new.slowest), new.slowest)
    WHERE id = new.series;

    INSERT INTO blocks VALUES (new.block, new.earliest, new.latest)
    ON CONFLICT DO UPDATE SET earliest = min(earliest, new.earliest), latest = max(latest, new.latest);

    INSERT INTO timings SELECT new.tool, new.bin, new.calls, new.total WHERE new.tool IS NOT NULL AND new.bin IS NOT NULL
    ON CONFLICT DO UPDATE SET calls = calls + new.calls, total = total + new.total;

    INSERT INTO periods SELECT new.tool, length, new.minute / length * length, new.calls, new.calls * new.failed
    FROM (SELECT 60000 AS length UNION ALL SELECT 3600000 UNION ALL SELECT 86400000) WHERE new.tool IS NOT NULL
    ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, errors = errors + excluded.errors;
END;
