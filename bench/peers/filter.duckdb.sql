-- Each line passes as it is, as a CSV field with nothing to quote, so no record is encoded again.
COPY (
  SELECT json FROM read_ndjson_objects('${IN}') WHERE json ->> 'method' = 'POST'
) TO 'out' (FORMAT csv, HEADER false, QUOTE '', ESCAPE '');
