-- Counts and latencies for each type of transaction, which sysbench lumps together.

local M = require("innobench.totals")("INNOBENCH_TOTALS", 0)

M.milliseconds = require("innobench.control").milliseconds

local percentile = M.percentile

-- Call from done(), with the names of the types by index.
function M.report(names)
   local run = M.shared()
   for index, name in ipairs(names) do
      local all = run.kinds[index]
      if all.count > 0 then
         print(string.format(
            "transaction type %s: count=%d retries=%d seconds=%.3f tps=%.2f " ..
               "avg_ms=%.3f p50_ms=%.3f p95_ms=%.3f p99_ms=%.3f max_ms=%.3f",
            name, all.count, all.retries, all.sum / 1e3, all.count * 1e3 / (run.ended - run.began),
            all.sum / all.count, percentile(all, 0.5), percentile(all, 0.95), percentile(all, 0.99), all.max))
      end
   end
end

return M
