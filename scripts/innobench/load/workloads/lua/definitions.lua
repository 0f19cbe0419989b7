-- While a script's prepare runs, this notes each statement that may define something and that the server accepted.
-- datasets/prepared.py reads them.

local path = os.getenv("INNOBENCH_DEFINITIONS")

local function note(statement, ...)
   local head = statement:sub(1, 1000):lower()
   if not head:find("^%s*insert") and (head:find("create") or head:find("alter") or head:find("drop") or head:find("rename")) then
      -- In one write, since several threads may append.
      local file = assert(io.open(path, "ab"))
      file:setvbuf("no")
      file:write(statement .. "\0")
      file:close()
   end
   return ...
end

-- sysbench's drivers and connections are C structures, whose methods cannot be replaced.
local function with_methods(object, methods)
   return setmetatable(methods, {
      __index = function(_, name)
         local member = object[name]
         return type(member) == "function" and function(_, ...) return member(object, ...) end or member
      end,
   })
end

local real_driver, real_query = sysbench.sql.driver, sysbench.db.query

function sysbench.sql.driver(...)
   local driver = real_driver(...)
   return with_methods(driver, {
      connect = function()
         local connection = driver:connect()
         return with_methods(connection, {
            query = function(_, statement) return note(statement, connection:query(statement)) end,
            query_row = function(_, statement) return note(statement, connection:query_row(statement)) end,
         })
      end,
   })
end

-- Scripts for sysbench 0.5 call this.
function db_query(statement)
   return note(statement, real_query(statement))
end
sysbench.db.query = db_query
