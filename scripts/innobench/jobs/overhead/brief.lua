-- A real load that ends after a few queries in each thread, so that a thousand cells take minutes.

local connection
local queries = 0

function thread_init()
   connection = sysbench.sql.driver():connect()
end

function event()
   connection:query("SELECT c FROM sbtest1 WHERE id = 1")
   queries = queries + 1
   return queries > 5
end
