-- Replays a query log from the file that logs/replay_file.py wrote. An event is one unit: a transaction, or a
-- statement by itself. The log's connections are dealt to the threads, and each gets a real connection.
--
-- A thread may run only a little ahead of the others. That keeps the mix of the log, and lets a connection find the
-- rows that another one wrote.
local ffi = require("ffi")
local control = require("innobench.control")

ffi.cdef([[
typedef struct __attribute__((packed)) { uint64_t bytes; uint32_t connection, after, statements, flags; } replay_unit;
typedef struct __attribute__((packed)) { int32_t class; uint32_t length, warms; } replay_statement;
typedef struct { int error, number; const char *state, *message; void *driver; void **mysql; } replay_connection;
int replay_open(const char *path, int flags) asm("open");
int replay_close(int file) asm("close");
long replay_seek(int file, long offset, int whence) asm("lseek");
int replay_query(void *mysql, const char *text, unsigned long length) asm("mysql_real_query");
int replay_next_result(void *mysql) asm("mysql_next_result");
char replay_more_results(void *mysql) asm("mysql_more_results");
void *replay_store_result(void *mysql) asm("mysql_store_result");
void replay_free_result(void *result) asm("mysql_free_result");
]])

sysbench.cmdline.options = {
   file = { "The units", "" },
   units = { "Their number", 0 },
   classes = { "Number of classes", 0 },
   ids = { "The file with their ids", "" },
   mode = { "once, repeat, or warm to repeat only the reads", "once" },
}

local C, band, milliseconds = ffi.C, bit.band, control.milliseconds
local UNIT, STATEMENT = ffi.typeof("const replay_unit *"), ffi.typeof("const replay_statement *")
local UNIT_BYTES, STATEMENT_BYTES = ffi.sizeof("replay_unit"), ffi.sizeof("replay_statement")
local CONNECTION = ffi.typeof("replay_connection *")
local REPEATABLE, READS, LAST, CLOSES = 1, 2, 4, 8
local LEAD_FOR_EACH_THREAD, MOST_TRIES, AFTER_ALL = 32, 10, 2 ^ 32 - 1
local CONFLICT = { [1020] = true, [1205] = true, [1213] = true }
local TOO_EARLY = { [1048] = true, [1054] = true, [1062] = true, [1146] = true, [1451] = true, [1452] = true }
local LOST = { [2006] = true, [2013] = true, [2055] = true }

local opt, totals, driver, progress, data, size
local connections, idle = {}, {}
local unit, place, connection

local function shared_state()
   opt = sysbench.opt
   totals = require("innobench.totals")("INNOBENCH_TOTALS", 0, opt.classes + 1)
end

function init()
   shared_state()
   totals.allocate()
   totals.share("INNOBENCH_PROGRESS", opt.threads * ffi.sizeof("double"))
end

local function drain(mysql)
   while C.replay_more_results(mysql) ~= 0 and C.replay_next_result(mysql) == 0 do
      C.replay_free_result(C.replay_store_result(mysql))
   end
end

-- Past sysbench, which would count it as a query.
local function send(session, text, length)
   C.replay_query(session.mysql, text, length or #text)
end

local function connect()
   local handle = driver:connect()
   local state = ffi.cast(CONNECTION, handle)
   local session = { handle = handle, state = state, mysql = state.mysql[0], told = {} }
   send(session, "SET NAMES utf8mb4, wait_timeout = 31536000")
   return session
end

local function map_file(path)
   local file = C.replay_open(path, 0)
   assert(file >= 0, "cannot open " .. path)
   local bytes = tonumber(C.replay_seek(file, 0, 2))
   local address = control.map(file, bytes)
   C.replay_close(file)
   return ffi.cast("const char *", address), bytes
end

function thread_init()
   shared_state()
   progress = ffi.cast("volatile double *", totals.address("INNOBENCH_PROGRESS"))
   data, size = map_file(opt.file)
   driver = sysbench.sql.driver()
   idle[1] = connect()
end

-- Each thread shows the place of its next unit, so all units before the lowest of those are done.
local all_done_before = 0
local function await(needed)
   local pause = 50
   while all_done_before < needed and not control.should_stop() do
      local lowest = math.huge
      for thread = 0, opt.threads - 1 do
         lowest = math.min(lowest, progress[thread])
      end
      all_done_before = lowest
      if lowest < needed then
         C.innobench_usleep(pause)
         pause = math.min(2 * pause, 2000)
      end
   end
end

-- Returns the number of its error, or 0.
local function execute(class, text, length)
   local started = milliseconds()
   local result = C.db_query(connection.handle, text, length)
   local number = connection.state.number
   if number == 0 then
      if result ~= nil then
         C.db_free_results(result)
      end
      drain(connection.mysql)
      totals.record(class, started, 0)
   elseif LOST[number] then
      error("the server closed the connection (error " .. number .. ")")
   end
   return number
end

-- Returns an error for which the unit should be run again. Any other is counted, and the unit goes on.
local function attempt(may_repeat, may_wait)
   local at = ffi.cast("const char *", unit) + UNIT_BYTES
   for _ = 1, unit.statements do
      local statement, text = ffi.cast(STATEMENT, at), at + STATEMENT_BYTES
      local class, length = statement.class, statement.length
      at = text + length
      if opt.mode ~= "warm" or statement.warms == 1 then
         if class > 0 then
            local number = execute(class, text, length)
            if (may_repeat and CONFLICT[number]) or (may_wait and TOO_EARLY[number]) then
               return number
            elseif number ~= 0 then
               totals.fail(class)
            end
         elseif class == 0 or connection.told[class] ~= ffi.string(text, length) then
            connection.told[class] = ffi.string(text, length)
            send(connection, text, length)
         end
      end
   end
end

function event()
   local repeatable = opt.mode == "once" and band(unit.flags, REPEATABLE) ~= 0
   local has_waited = all_done_before >= place
   for try = 1, MOST_TRIES do
      local number = attempt(repeatable and try < MOST_TRIES, repeatable and not has_waited)
      if not number then
         return
      end
      send(connection, "ROLLBACK")
      if TOO_EARLY[number] then
         has_waited = true
         await(place)
      end
   end
end

-- A connection that its client left as it found it serves the next one, as in a pool.
local function release()
   connections[unit.connection] = nil
   if band(unit.flags, CLOSES) ~= 0 then
      connection.handle:disconnect()
   else
      idle[#idle + 1] = connection
   end
end

-- Returns whether to go on, and whether there was an event.
local function run_unit(thread, first)
   progress[thread] = place
   await(unit.after == AFTER_ALL and place or first + unit.after - LEAD_FOR_EACH_THREAD * opt.threads)
   connection = connections[unit.connection] or table.remove(idle) or connect()
   connections[unit.connection] = connection
   local is_event = opt.mode ~= "warm" or band(unit.flags, READS) ~= 0
   if not is_event then
      attempt()
   elseif not C.sb_more_events(thread) then
      return false
   else
      C.sb_event_start(thread)
      if event(thread) then
         return false
      end
      C.sb_event_stop(thread)
   end
   if band(unit.flags, LAST) ~= 0 then
      release()
   end
   return true, is_event
end

local function run_lap(thread, first)
   local offset, had_events = 0, false
   place = first
   while offset < size do
      unit = ffi.cast(UNIT, data + offset)
      if unit.connection % opt.threads == thread then
         local goes_on, was_event = run_unit(thread, first)
         if not goes_on then
            return false
         end
         had_events = had_events or was_event
      end
      offset, place = offset + UNIT_BYTES + tonumber(unit.bytes), place + 1
   end
   return had_events
end

-- Not sysbench's own loop, in which the wait for other threads would count as latency.
function thread_run(thread)
   local first = 0
   while run_lap(thread, first) and opt.mode ~= "once" do
      first = first + opt.units
   end
   progress[thread] = math.huge
   totals.merge()
end

function thread_done()
   for _, group in ipairs({ connections, idle }) do
      for _, session in pairs(group) do
         session.handle:disconnect()
      end
   end
end

function done()
   shared_state()
   local run, index = totals.shared(), 0
   for id in ffi.string(map_file(opt.ids)):gmatch("%x+") do
      index = index + 1
      local all = run.kinds[index]
      if all.count > 0 then
         print(string.format("query class %s: count=%d errors=%d avg_ms=%.5f p50_ms=%.4f p99_ms=%.4f", id, all.count,
            all.failures, all.sum / all.count, totals.percentile(all, 0.5), totals.percentile(all, 0.99)))
      elseif all.failures > 0 then
         print(string.format("query class %s: count=0 errors=%d", id, all.failures))
      end
   end
end
