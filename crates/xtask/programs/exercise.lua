-- Exercises an interpreter. What it prints is compared with a build by clang.

-- Closures and calls
local function counter(step)
  local total = 0
  return function() total = total + step; return total end
end
local sum = 0
for step = 1, 20000 do
  local advance = counter(step)
  for _ = 1, 20 do sum = sum + advance() end
end
local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
print(sum, fib(30), select("#", table.unpack({1, 2, 3})))

-- Numbers
local x, bits = 0.0, 1
for i = 1, 1000000 do
  x = x + math.sin(i) / i
  bits = (bits * 6364136223846793005 + i) ~ (bits >> 7)
end
print(("%.12f %x"):format(x, bits), 7 // -2, -7 % 3, 2 ^ 0.5, math.mininteger // -1, 0 / 0 ~= 0 / 0)

-- Strings
local words = {}
for i = 1, 60000 do words[i] = ("%s-%05d"):format(("ab"):rep(i % 4 + 1), i * 7919 % 60000) end
table.sort(words)
local text = table.concat(words, " ")
local swapped, count = text:gsub("(%a+)%-(%d+)", "%2:%1")
print(#text, count, swapped:sub(-30):upper(), text:find("abab%-0+42"), utf8.char(233, 8364))
print(string.unpack("<i3dz", string.pack("<i3dz", -5, 0.25, "end")), tonumber("0x1p4"), ("%q"):format(0.1))

-- Errors and coroutines
local caught = 0
for i = 1, 50000 do
  local ok, problem = pcall(function() if i % 3 == 0 then error({code = i}) end end)
  if not ok then caught = caught + problem.code end
end
local function forever(n) return 1 + forever(n + 1) end
print(caught, select(2, pcall(forever, 1)):match("stack overflow"), select(2, load("x = = 1", "=text")))
local squares = coroutine.wrap(function()
  for i = 1, 100000 do coroutine.yield(i * i) end
  error("finished", 0)
end)
for _ = 1, 99999 do squares() end
print(squares(), pcall(squares))

-- Garbage collection
local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end
local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end
for _, mode in ipairs({"incremental", "generational"}) do
  collectgarbage(mode)
  local finalised, nodes, weak = 0, 0, setmetatable({}, {__mode = "v"})
  for i = 1, 40 do
    local root = setmetatable(tree(12), {__gc = function() finalised = finalised + 1 end})
    weak[i] = root
    nodes = nodes + size(root)
  end
  collectgarbage()
  collectgarbage()
  print(mode, nodes, finalised, next(weak))
end
