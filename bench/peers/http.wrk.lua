wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
wrk.body = io.open([[${IN}]]):read("*l")

function done(summary, latency)
  local e = summary.errors
  local report = io.open("wrk.json", "w")
  report:write(string.format('{"Requests":%d,"Errors":%d,"Micros":%d,"P99Micros":%d}',
    summary.requests, e.connect + e.read + e.write + e.status + e.timeout, summary.duration, latency:percentile(99)))
  report:close()
end
