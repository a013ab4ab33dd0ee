-- Counts the calls whose ids are in the JSON array ?1 into the summary tables (?2 = 1), or out of them (?2 = -1).
-- Calls with one of the marks in ?3 are left out of their tool's figures.
INSERT INTO tally
SELECT series, iif(marks & ?3, NULL, tool), status = 'error', started / 60000 * 60000, duration_bin, calls.id >> 10,
    ?2 * count(*), ?2 * total(duration), min(duration), max(duration), min(started), max(started)
FROM json_each(?1) AS ids CROSS JOIN calls ON calls.id = ids.value CROSS JOIN series ON series.id = calls.series
GROUP BY series, 4, duration_bin, 6
