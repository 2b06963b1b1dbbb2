COPY (
  SELECT ts AS "time", "user", {method: method, path: path} AS request, status < 400 AS ok, bytes * 8 AS bits
  FROM read_ndjson('${IN}', columns = {ts: 'VARCHAR', "user": 'JSON', method: 'VARCHAR', path: 'VARCHAR', status: 'INT', bytes: 'INT'})
) TO 'out' (FORMAT json);
