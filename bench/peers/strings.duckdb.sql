COPY (
  SELECT id, "user".name || '@' || host AS who, path[6:] AS route, tags[1] AS tag, if(latency_ms > 300, 'slow', 'fast') AS speed
  FROM read_ndjson('${IN}', columns = {id: 'BIGINT', host: 'VARCHAR', "user": 'STRUCT(name VARCHAR, tier VARCHAR)', path: 'VARCHAR',
                                       agent: 'VARCHAR', latency_ms: 'INT', tags: 'VARCHAR[]'})
  WHERE "user".tier = 'pro' AND contains(agent, 'Mozilla')
) TO 'out' (FORMAT json);
