-- Counts and latencies for each type of transaction, which sysbench lumps together.
-- Each thread has a Lua state of its own. It counts privately, and adds to the shared totals once, at its end.

local ffi = require("ffi")

ffi.cdef([[
typedef struct { long seconds, nanoseconds; } moment;
typedef struct { double count, retries, sum, max, buckets[1024]; } type_totals;
typedef struct { int64_t mutex[16]; double began, ended; type_totals types[32]; } run_totals;

int clock_gettime(int clock, moment *now);
void *calloc(size_t count, size_t size);
int setenv(const char *name, const char *value, int overwrite);
int pthread_mutex_lock(void *mutex);
int pthread_mutex_unlock(void *mutex);
]])

local CLOCK_MONOTONIC = 1
local ADDRESS = "INNOBENCH_TOTALS"

-- The buckets of sysbench's own histogram: 1024 from a microsecond to 100 seconds, 1.8% apart.
local LAST_BUCKET, LOWEST_MS, HIGHEST_MS = 1023, 0.001, 100000
local STEP = math.log(HIGHEST_MS / LOWEST_MS) / LAST_BUCKET

local M = {}
local now = ffi.new("moment")
local private = {}
local began

function M.milliseconds()
   ffi.C.clock_gettime(CLOCK_MONOTONIC, now)
   return tonumber(now.seconds) * 1e3 + tonumber(now.nanoseconds) / 1e6
end

local function shared()
   return ffi.cast("run_totals *", tonumber(os.getenv(ADDRESS)))
end

-- Call from init(), before any thread exists. The environment is the one thing that all Lua states can see.
function M.allocate()
   local address = ffi.cast("uintptr_t", ffi.C.calloc(1, ffi.sizeof("run_totals")))
   ffi.C.setenv(ADDRESS, string.format("%.0f", tonumber(address)), 1)
end

function M.record(index, started, retries)
   local ms = M.milliseconds() - started
   local own = private[index] or { count = 0, retries = 0, sum = 0, max = 0, buckets = {} }
   local bucket = math.min(LAST_BUCKET, math.floor(math.log(math.max(ms, LOWEST_MS) / LOWEST_MS) / STEP + 0.5))
   private[index], began = own, began or started
   own.count, own.retries, own.sum, own.max = own.count + 1, own.retries + retries, own.sum + ms, math.max(own.max, ms)
   own.buckets[bucket] = (own.buckets[bucket] or 0) + 1
end

-- Call from thread_done().
function M.merge()
   local run = shared()
   ffi.C.pthread_mutex_lock(run.mutex)
   if began and (run.began == 0 or began < run.began) then
      run.began = began
   end
   run.ended = M.milliseconds()
   for index, own in pairs(private) do
      local all = run.types[index]
      all.count, all.retries = all.count + own.count, all.retries + own.retries
      all.sum, all.max = all.sum + own.sum, math.max(all.max, own.max)
      for bucket, count in pairs(own.buckets) do
         all.buckets[bucket] = all.buckets[bucket] + count
      end
   end
   ffi.C.pthread_mutex_unlock(run.mutex)
end

local function percentile(all, share)
   local seen = 0
   for bucket = 0, LAST_BUCKET do
      seen = seen + all.buckets[bucket]
      if seen >= share * all.count then
         return math.min(all.max, LOWEST_MS * math.exp(bucket * STEP))
      end
   end
end

-- Call from done(), with the names of the types by index.
function M.report(names)
   local run = shared()
   for index, name in ipairs(names) do
      local all = run.types[index]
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
