#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# LuaJIT's traces, which run in the frame of the interpreter.

. "$srcdir/runtimes/subr.sh"
need luajit

# The second loop has more values than registers, and calls the C library.
cat >traces.lua <<'END'
local function burn (step)
  local stop = os.clock () + 0.1
  while os.clock () < stop do step () end
end
local function plain () local s = 0 for i = 1, 1e5 do s = s + i * 0.5 end end
local names, sums = {}, {}
for i = 1, 24 do names[i] = "v" .. i; sums[i] = ("v%d = v%d + math.sin (i + %d)"):format (i, i, i) end
local spilling = loadstring (("local %s = %s0 for i = 1, 1e3 do %s end return %s"):format (
  table.concat (names, ","), ("0,"):rep (23), table.concat (sums, " "), table.concat (names, "+")))
burn (plain)
burn (spilling)
coroutine.wrap (burn) (spilling)
END
record -- luajit traces.lua
unwind
mostly 98 '\[anon\]' '_start;.*;lua_cpcall;.*;lua_pcall;([^;]+;)?\[anon\](;[^;]+)*'
mostly 98 '\[anon\];[^;]*sin' '_start;.*'
