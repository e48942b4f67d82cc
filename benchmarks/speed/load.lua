-- Sends lines of a file at random: a path, or a path, a tab and a JSON body.
local requests, pause = {}, 0

function init(args)
  pause = tonumber(args[2])
  for line in io.lines(args[1]) do
    local path, body = line:match("([^\t]*)\t?(.*)")
    requests[#requests + 1] = body == "" and wrk.format("GET", path) or wrk.format("POST", path, nil, body)
  end
  if pause == 0 then delay = nil end
end

function request() return requests[math.random(#requests)] end

function delay() return pause end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format('{"rate": %f, "p99": %f, "failures": %d}\n',
    summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e3,
    e.connect + e.read + e.write + e.status + e.timeout))
end
