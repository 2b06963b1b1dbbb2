COPY (FROM read_csv('${IN}', all_varchar = true, header = true)) TO 'out' (FORMAT json);
