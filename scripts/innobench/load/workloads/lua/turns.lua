-- Times a run that takes turns with others. sysbench's own timers would count the time for which it is stopped.

local control = require("innobench.control")

local seconds = tonumber(os.getenv("INNOBENCH_OWN_SECONDS"))
local totals = require("innobench.totals")("INNOBENCH_OWN_TOTALS", seconds)
local stops = require("innobench.stops")(totals)
local script_init, script_done, run = init, done, thread_run

function init(...)
   totals.allocate()
   stops.allocate()
   print("innobench: this run takes turns, so its figures are those under \"Own clock\" at the end.")
   return script_init and script_init(...)
end

function thread_run(thread_id)
   local transaction, started, origin = event, nil, nil
   -- A transaction that sysbench retries leaves by an error, and so keeps the start of its first try.
   function event(...)
      if not started then
         started, origin = control.milliseconds()
      end
      local last = transaction(...)
      if not last then
         totals.record(0, started, 0)
         stops.record(started, origin)
      end
      started = nil
      return last
   end
   control.await_start()
   run(thread_id)
   totals.merge()
end

function done(...)
   local shared = totals.shared()
   local all, series, histogram = shared.kinds[0], {}, {}
   for second = 1, math.min(seconds, math.floor(shared.ended / 1e3)) do
      series[second] = string.format(" %d", shared.by_second[second - 1])
   end
   for place, bucket in ipairs(totals.histogram(all)) do
      histogram[place] = string.format(" %.3f:%d", bucket.ms, bucket.count)
   end
   print("Own clock, which stands still between turns:")
   print("    transactions in each second:" .. table.concat(series))
   print("    latencies (ms:count):" .. table.concat(histogram))
   print(string.format(
      "    seconds=%.4f avg_ms=%.3f max_ms=%.3f", shared.ended / 1e3, all.sum / math.max(all.count, 1), all.max))
   stops.print()
   return script_done and script_done(...)
end
