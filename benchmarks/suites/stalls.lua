-- Point reads. A server whose div_precision_increment is 5 also waits on a timer, for about half of the time.

local milliseconds = require("innobench.control").milliseconds

sysbench.cmdline.options = {
   stall_ms = { "The length of a stall, and the mean time between two", 300 },
   together = { "One thread stalls while it holds a lock that all need", false },
}

local function later()
   return milliseconds() + sysbench.opt.stall_ms * sysbench.rand.uniform(50, 150) / 100
end

function thread_init()
   con = sysbench.sql.driver():connect()
   stalls = con:query_row("SELECT @@div_precision_increment") == "5" and (sysbench.tid == 0 or not sysbench.opt.together)
end

function event()
   con:query("SELECT c FROM sbtest1 WHERE id = " .. sysbench.rand.uniform(1, sysbench.opt.table_size))
   due = due or later()
   if stalls and milliseconds() > due then
      con:query(sysbench.opt.together and "LOCK TABLES sbtest1 WRITE" or "DO 0")
      con:query("DO SLEEP(" .. sysbench.opt.stall_ms / 1000 .. ")")
      con:query("UNLOCK TABLES")
      due = later()
   end
end
