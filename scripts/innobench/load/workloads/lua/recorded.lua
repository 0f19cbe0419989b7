-- Leads a script to the campaign's copies of its modules and data files. Code that has no copy does not run.

local script, bundled = os.getenv("INNOBENCH_SCRIPT"), os.getenv("LUA_PATH")
local load_any, open_any, lines_of_any = loadfile, io.open, io.lines

local function paths_by_name(variable)
   local paths = {}
   for name, path in string.gmatch(os.getenv(variable), "([^\t\n]+)\t([^\n]+)") do
      paths[name] = path
   end
   return paths
end

local modules, data_files = paths_by_name("INNOBENCH_MODULES"), paths_by_name("INNOBENCH_DATA_FILES")

for name, path in pairs(modules) do
   package.preload[name] = assert(load_any(path))
end

local function exists(path)
   local file = open_any(path)
   return file and file:close()
end

local function code(path)
   local name = path:gsub("%.lua$", ""):gsub("/", ".")
   while name and not modules[name] do
      name = name:match("%.(.*)")
   end
   if name or path == script or path:match("^/nix/store/") then
      return modules[name] or path
   end
   -- A script may expect one of sysbench's own beside itself.
   return not exists(path) and package.searchpath(path:match("([^/]*)%.lua$") or "", bundled)
      or error(path .. " is not recorded with the campaign", 0)
end

function loadfile(path, ...)
   return load_any(code(path), ...)
end

function dofile(path)
   return assert(loadfile(path))()
end

package.loaders[2] = function(name)
   local path = package.searchpath(name, package.path) or package.searchpath(name, bundled)
   return path and assert(loadfile(path)) or "\n\t" .. name .. ".lua is not recorded with the campaign"
end

-- A script may have good reason to read a file that changes, so that is only told.
local told, SYSTEM = {}, { dev = true, nix = true, proc = true, sys = true }

local function data(path)
   local copy = data_files[path:match("[^/]*$"):lower():gsub("-", "_")]
   if not (copy or told[path] or SYSTEM[path:match("^/(%a+)/")]) and exists(path) then
      told[path] = true
      io.write("innobench: the script reads " .. path .. "\n")
   end
   return copy or path
end

function io.open(path, mode)
   return open_any((mode or "r"):match("^rb?$") and data(path) or path, mode or "r")
end

function io.lines(path, ...)
   return lines_of_any(path and data(path), ...)
end
