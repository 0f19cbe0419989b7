-- The login to a server that already runs. load/sysbench.py writes its password to standard input, in hexadecimal,
-- since sysbench's own option file can hold neither both kinds of quote nor a long token.

local ffi = require("ffi")

ffi.cdef([[
const char *innobench_get_option(const char *name) asm("sb_get_value_string");
void *innobench_set_option(const char *name, const char *value, int type) asm("set_option");
]])

local STRING = 5

-- Each thread runs this file again, but the first run has set the password before any thread exists.
if ffi.C.innobench_get_option("mysql-password") == nil then
   for line in io.lines("/proc/self/fd/0") do
      local digits = line:match("^password (%x+)$")
      if digits then
         local password = digits:gsub("..", function(pair) return string.char(tonumber(pair, 16)) end)
         ffi.C.innobench_set_option("mysql-password", password, STRING)
      end
   end
end

-- The client library goes on without TLS if the server stops offering it.
if os.getenv("INNOBENCH_LOGIN") == "tls" then
   local own = thread_init
   function thread_init(thread_id)
      if thread_id == 0 then
         local connection = sysbench.sql.driver():connect()
         local _, cipher = connection:query_row("SHOW SESSION STATUS LIKE 'Ssl_cipher'")
         connection:disconnect()
         assert(cipher and cipher ~= "", "the server reports that sysbench's connection has no TLS")
      end
      return own and own(thread_id)
   end
end
