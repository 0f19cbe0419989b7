-- Runs a workload's script unchanged, and lets the harness end it early with its summary and histogram intact.
-- sysbench prints neither after a signal. It does when every thread's event() has returned true.

local ffi = require("ffi")

ffi.cdef([[
void *innobench_mmap(void *address, size_t length, int protection, int flags, int file, long offset) asm("mmap");
]])

local PROT_READ, MAP_SHARED, STDIN, STOP = 1, 1, 0, string.byte("1")

local script = os.getenv("INNOBENCH_SCRIPT")
dofile(os.getenv("INNOBENCH_RECORDED"))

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
