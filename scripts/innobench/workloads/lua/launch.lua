-- Runs a workload's script unchanged, and lets the harness end it early with its summary and histogram intact.
-- sysbench prints neither after a signal. It does when every thread's event() has returned true.

local ffi = require("ffi")

ffi.cdef([[
void *innobench_mmap(void *address, size_t length, int protection, int flags, int file, long offset) asm("mmap");
]])

local PROT_READ, MAP_SHARED, STDIN, STOP = 1, 1, 0, string.byte("1")

local script, load_any = os.getenv("INNOBENCH_SCRIPT"), loadfile
local bundled = os.getenv("LUA_PATH")
local modules = {}

for name, path in string.gmatch(os.getenv("INNOBENCH_MODULES"), "([^\t\n]+)\t([^\n]+)") do
   package.preload[name], modules[name] = assert(load_any(path)), path
end

-- Only code that the campaign has recorded may run. A path to a module leads to the recorded copy of it.
local function recorded(path)
   local name = path:gsub("%.lua$", ""):gsub("/", ".")
   while name and not modules[name] do
      name = name:match("%.(.*)")
   end
   local own = path == script or path:match("^/nix/store/")
   return modules[name] or own and path or package.searchpath(path:match("([^/]*)%.lua$") or "", bundled)
      or error(path .. " is not recorded with the campaign", 0)
end

function loadfile(path, ...)
   return load_any(recorded(path), ...)
end

function dofile(path)
   return assert(loadfile(path))()
end

package.loaders[2] = function(name)
   local path = package.searchpath(name, bundled) or package.searchpath(name, package.path)
   return path and assert(loadfile(path)) or "\n\t" .. name .. ".lua is not recorded with the campaign"
end

sysbench.cmdline.script_path = script
dofile(script)

-- A script's own reports would replace the lines that results are read from.
sysbench.hooks.report_intermediate, sysbench.hooks.report_cumulative = nil, nil

-- Every script on the sbtest tables is told their shape, and sysbench refuses options that a script does not declare.
local options = sysbench.cmdline.options
if options then
   options.tables = options.tables or { "Number of tables", 1 }
   options.table_size = options.table_size or { "Number of rows in each table", 10000 }
end

-- Standard input is a file that the harness can write to. Looking at its first byte costs no system call.
local signal = ffi.cast("volatile uint8_t *", ffi.C.innobench_mmap(nil, 1, PROT_READ, MAP_SHARED, STDIN, 0))
assert(ffi.cast("intptr_t", signal) ~= -1, "cannot map standard input")

-- Wrapped as late as this because a script may choose its event() in thread_init().
local run = thread_run
function thread_run(thread_id)
   local transaction = event
   function event(...)
      return signal[0] == STOP or transaction(...)
   end
   return run(thread_id)
end
