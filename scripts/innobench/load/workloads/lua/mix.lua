-- A weighted mix of transaction types, each of which is counted and timed by itself.

local totals = require("transaction_types")

local M = {}
local driver, connection

-- sysbench 1.0 cannot read the result of a prepared statement, so these are sent as text.
function M.execute(statement, ...)
   return connection:query(string.format(statement, ...))
end

function M.select_row(statement, ...)
   return connection:query_row(string.format(statement, ...))
end

function M.select_rows(statement, ...)
   local result, rows = M.execute(statement, ...), {}
   for i = 1, result and result.nrows or 0 do
      rows[i] = result:fetch_row()
   end
   return rows
end

function M.commit()
   connection:query("COMMIT")
end

-- Defines all that sysbench calls, and an option for the weight of each of `names`.
-- A transaction is begun for it, and ends itself. `instead` may put another type in the place of one that was drawn.
function M.define(names, transactions, instead)
   local index_of, total_weight = {}, 0
   for index, name in ipairs(names) do
      index_of[name] = index
      sysbench.cmdline.options[name] = { "Weight of " .. name .. " transactions", 0 }
   end

   local function choose()
      local draw = sysbench.rand.uniform(1, total_weight)
      for _, name in ipairs(names) do
         draw = draw - sysbench.opt[name]
         if draw <= 0 then
            return instead and instead(name) or name
         end
      end
   end

   -- These outlive a retry, so that a type that often conflicts is not replaced by an easier one.
   local current, started, retries

   function event()
      if not current then
         current, started, retries = choose(), totals.milliseconds(), 0
      end
      connection:query("BEGIN")
      transactions[current]()
      totals.record(index_of[current], started, retries)
      current = nil
   end

   -- A lock wait timeout undoes only its statement, and the next BEGIN would commit the rest.
   function sysbench.hooks.before_restart_event()
      retries = retries + 1
      connection:query("ROLLBACK")
   end

   function init()
      totals.allocate()
   end

   function thread_init()
      driver = sysbench.sql.driver()
      connection = driver:connect()
      for _, name in ipairs(names) do
         total_weight = total_weight + sysbench.opt[name]
      end
   end

   function thread_done()
      totals.merge()
      connection:disconnect()
   end

   function done()
      totals.report(names)
   end
end

return M
