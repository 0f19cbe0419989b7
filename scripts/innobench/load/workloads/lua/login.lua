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

-- What a script prints is kept with the results, so it is not told the login. The driver has its own copy.
local function hide()
   for _, name in ipairs({ "mysql_user", "mysql_password", "mysql_host", "mysql_port", "mysql_socket" }) do
      -- A script that declares no options gets them as globals too.
      for _, options in ipairs({ _G, sysbench.opt }) do
         local value = options[name]
         options[name] = type(value) == "table" and { "?" } or value and "?"
      end
   end
   for place, argument in pairs(sysbench.cmdline.argv or {}) do
      sysbench.cmdline.argv[place] = argument:gsub("^(%-%-mysql%-%a+=).*", "%1?")
   end
end
hide()

-- The client library goes on without TLS if the server stops offering it.
local function require_tls()
   local connection = sysbench.sql.driver():connect()
   local _, cipher = connection:query_row("SHOW SESSION STATUS LIKE 'Ssl_cipher'")
   connection:disconnect()
   assert(cipher and cipher ~= "", "the server reports that sysbench's connection has no TLS")
end

-- Call it once the script is loaded. sysbench gives it the options again before each of these hooks.
local function wrap_hooks()
   local own_init, own_thread_init = init, thread_init
   function init()
      hide()
      return own_init and own_init()
   end
   function thread_init(thread_id)
      hide()
      if thread_id == 0 and os.getenv("INNOBENCH_LOGIN") == "tls" then
         require_tls()
      end
      return own_thread_init and own_thread_init(thread_id)
   end
end

return { wrap_hooks = wrap_hooks }
