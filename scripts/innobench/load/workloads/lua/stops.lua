-- What was under way when a turn ended: the transaction of each thread, and the silence between any two commits.
-- results/stops.py reads what this prints, and analysis/hidden_waits.py says what follows from it.

local ffi = require("ffi")
local control = require("innobench.control")

ffi.cdef([[
typedef struct { double before, after, squares, stopped[32]; } innobench_spans;
typedef struct {
   int64_t mutex[16];
   innobench_spans transactions, silences;
   volatile double last_commit, last_origin;
} innobench_stops;
]])

local VARIABLE, LAST_BUCKET = "INNOBENCH_STOPS", 31

local function print_spans(name, spans)
   local buckets = {}
   for bucket = 0, LAST_BUCKET do
      if spans.stopped[bucket] > 0 then
         buckets[#buckets + 1] = string.format(" %.0f:%.3f", 2 ^ bucket, spans.stopped[bucket])
      end
   end
   local once = "    %s, stopped once: ms_before=%.3f ms_after=%.3f ms_noise=%.3f"
   print(string.format(once, name, spans.before, spans.after, math.sqrt(spans.squares)))
   print(string.format("    %s, stopped more often (at least ms long:ms stopped):%s", name, table.concat(buckets)))
end

-- `totals` lends the memory that all threads share.
return function(totals)
   local M, all = {}, nil

   local function shared()
      all = all or ffi.cast("innobench_stops *", totals.address(VARIABLE))
      return all
   end

   local function add(spans, started, stopped_ms, now, turn_began, last_turn_began)
      if started >= last_turn_began then
         local before, after = turn_began - started, now - turn_began
         spans.before, spans.after = spans.before + before, spans.after + after
         spans.squares = spans.squares + (before - after) ^ 2
      else
         local bucket = math.min(LAST_BUCKET, math.floor(math.log(math.max(now - started, 1), 2)))
         spans.stopped[bucket] = spans.stopped[bucket] + stopped_ms
      end
   end

   function M.allocate()
      totals.share(VARIABLE, ffi.sizeof("innobench_stops"))
   end

   -- Call at the end of a transaction, with both results of control.milliseconds() at its start.
   function M.record(started, first_origin)
      local stops = shared()
      local now, origin, turn_began, last_turn_began = control.turn()
      if origin > first_origin or origin > stops.last_origin then
         ffi.C.innobench_lock(stops.mutex)
         if origin > first_origin then
            add(stops.transactions, started, origin - first_origin, now, turn_began, last_turn_began)
         end
         if origin > stops.last_origin and stops.last_origin > 0 then
            add(stops.silences, stops.last_commit, origin - stops.last_origin, now, turn_began, last_turn_began)
         end
         stops.last_origin = math.max(origin, stops.last_origin)
         ffi.C.innobench_unlock(stops.mutex)
      end
      stops.last_commit = now
   end

   function M.print()
      print("Under way when a turn ended:")
      print_spans("transactions", shared().transactions)
      print_spans("silences", shared().silences)
   end

   return M
end
