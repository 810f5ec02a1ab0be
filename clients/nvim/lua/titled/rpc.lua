-- The connection to the daemon: started on first use, and started again when it dies.
local M = {}

local VERSION = 1
local START_MS = 30000
local FIRST_RETRY_MS, LONGEST_RETRY_MS = 50, 10000
local MAX_PARAMS_BYTES = 64 * 1024 * 1024 - 1024

M.install_hint = 'To install it, run "pipx install ." in a clone of titled.'

---@class titled.Error
---@field message string
---@field reason? string the daemon's, or `not_installed`, `start_failed` or `disconnected`
---@field code? integer

---@alias titled.Callback fun(err: titled.Error?, result: any)

M.options = { cmd = { "titled", "connect" }, settings = {} }
--- What the daemon sends: `connected()`, `notification(method, params)` and `generate(params)`.
M.handlers = {}

local link ---@type table? the process that is starting or running
local has_connected = false
local retry, retry_ms = vim.uv.new_timer(), FIRST_RETRY_MS

local function deep_map(value, leaf)
  if type(value) ~= "table" then
    return leaf(value)
  end
  local copy = setmetatable({}, getmetatable(value)) -- vim.empty_dict() is marked by its metatable
  for key, item in pairs(value) do
    copy[key] = deep_map(item, leaf)
  end
  return copy
end

-- vim.NIL is truthy, which callers would trip over. In a list, `false` keeps the place.
local function without_nulls(value)
  if type(value) ~= "table" then
    return value
  end
  for key, item in pairs(value) do
    if item == vim.NIL then
      value[key] = nil
      if type(key) == "number" then
        value[key] = false
      end
    elseif type(item) == "table" then
      without_nulls(item)
    end
  end
  return value
end

--- A string cut inside a character would make the whole message unreadable, id and all.
function M.as_utf8(value)
  return deep_map(value, function(leaf)
    return type(leaf) == "string" and vim.iconv(leaf, "utf-8", "utf-8//IGNORE") or leaf
  end)
end

local function answer(current, call, err, result)
  if current.calls[call] then
    current.calls[call] = nil
    call.callback(err, result)
  end
end

local function send(current, call)
  current.calls[call] = true
  current.rpc.request(call.method, call.params, function(err, result)
    local reason = err and type(err.data) == "table" and err.data.reason or nil
    local failure = err and { message = err.message, code = err.code, reason = reason }
    answer(current, call, failure, without_nulls(result))
  end)
end

local start

local function drop(current, err)
  if link ~= current then
    return
  end
  link = nil
  if current.rpc and not current.rpc.is_closing() then
    current.rpc.terminate()
  end
  for call in pairs(current.calls) do
    vim.schedule(function()
      answer(current, call, err)
    end)
  end
  if has_connected and vim.v.exiting == vim.NIL then
    -- A daemon that keeps dying young is restarted ever more slowly.
    local lived = vim.uv.now() - (current.ready_at or math.huge)
    retry_ms = lived > LONGEST_RETRY_MS and FIRST_RETRY_MS or retry_ms
    retry:start(retry_ms, 0, vim.schedule_wrap(start))
    retry_ms = math.min(2 * retry_ms, LONGEST_RETRY_MS)
  end
end

local function fail(current, what)
  local reason = current.ready_at and "disconnected" or "start_failed"
  drop(current, { reason = reason, message = "the daemon " .. what })
end

local function on_initialized(current, err, result)
  if err then
    return drop(current, err)
  end
  local offered = vim.tbl_get(result or {}, "capabilities", "experimental", "sessionTitle")
  local version = offered and offered.version
  if version ~= VERSION then
    return fail(current, ("speaks protocol version %s, not %d"):format(version, VERSION))
  end
  current.ready_at, has_connected = vim.uv.now(), true
  current.rpc.notify("initialized", vim.empty_dict())
  M.handlers.connected()
  for _, call in ipairs(current.waiting) do
    send(current, call)
  end
  current.waiting = nil
end

local function spawn(current)
  local cmd = M.options.cmd
  local started, rpc = pcall(vim.lsp.rpc.start, cmd, {
    notification = function(method, params)
      M.handlers.notification(method, without_nulls(params))
    end,
    server_request = function(_, params)
      return M.handlers.generate(without_nulls(params))
    end,
    on_exit = vim.schedule_wrap(function(code, signal)
      local how = signal ~= 0 and "signal " .. signal or "exit code " .. code
      fail(current, ("ended (%s); its messages are in %s"):format(how, vim.lsp.log.get_filename()))
    end),
  }, { cwd = vim.uv.os_homedir() }) -- so that no relative path leads into a project
  if not started then
    local message = ("%s was not found or cannot be run. %s"):format(cmd[1], M.install_hint)
    return drop(current, { reason = "not_installed", message = message })
  end
  current.rpc = rpc
  local settings = next(M.options.settings) and M.options.settings or nil
  send(current, {
    method = "initialize",
    params = { capabilities = vim.empty_dict(), initializationOptions = settings },
    callback = function(err, result)
      if link == current then
        on_initialized(current, err, result)
      end
    end,
  })
  vim.defer_fn(function()
    if not current.ready_at then
      fail(current, "did not answer `initialize`")
    end
  end, START_MS)
end

---@param call? table is sent once the daemon answers
function start(call)
  local is_new = link == nil
  link = link or { calls = {}, waiting = {} }
  if call then
    link.calls[call] = true
    table.insert(link.waiting, call)
  end
  if is_new then
    spawn(link)
  end
end

--- Never blocks. The callback runs once, later, on the main loop. No call is sent twice.
---@param callback titled.Callback
function M.request(method, params, callback)
  local call = { method = method, params = M.as_utf8(params), callback = callback }
  if #vim.json.encode(call.params) > MAX_PARAMS_BYTES then
    -- The daemon would end the connection, and every other call with it.
    local err = { reason = "too_large", message = "a request may take at most 64 MiB" }
    vim.schedule_wrap(callback)(err)
  elseif link and link.ready_at then
    send(link, call)
  else
    start(call)
  end
end

--- Ends the connection, so that the next one takes the options as they are now.
function M.restart()
  if link then
    fail(link, "was restarted")
  end
end

return M
