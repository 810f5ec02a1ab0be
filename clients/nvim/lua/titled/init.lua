-- The API for chat plugins. See :help titled-api.
local rpc = require("titled.rpc")
local text = require("titled.text")

local M = {}

local provider ---@type table?

local function announce(pattern, data)
  vim.api.nvim_exec_autocmds("User", { pattern = pattern, data = data, modeline = false })
end

local function show_in_buffers(session_id, snapshot)
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if vim.b[buf].titled_session == session_id then
      vim.b[buf].titled_title = snapshot and snapshot.title
      vim.cmd.redrawstatus({ bang = true })
    end
  end
end

local attached = {} ---@type table<string, true> spares a walk of the buffers for other sessions

local function load_title(session_id)
  M.get(session_id, function(err, snapshot)
    if not err then
      show_in_buffers(session_id, snapshot)
    end
  end)
end

local function send_registration(offered, callback)
  M.request("sessionTitle/register", { id = offered.id, automatic = offered.automatic }, callback)
end

function rpc.handlers.connected()
  M.request("sessionTitle/watch", {}, function() end)
  if provider then
    send_registration(provider)
  end
  for session_id in pairs(attached) do
    load_title(session_id)
  end
  vim.schedule_wrap(announce)("TitledConnected")
end

function rpc.handlers.notification(method, params)
  if method == "sessionTitle/didChange" then
    if attached[params.sessionId] then
      show_in_buffers(params.sessionId, params.title)
    end
    announce("TitledChanged", params)
  elseif method == "window/logMessage" then
    vim.lsp.log.warn("titled", params.message)
  end
end

-- Neovim runs this in a coroutine, so it can wait for the provider without blocking.
function rpc.handlers.generate(request)
  local thread = coroutine.running()
  local done = vim.schedule_wrap(function(err, result)
    coroutine.resume(thread, err, result)
  end)
  local called, raised = pcall(function()
    provider.generate(request, done)
  end)
  local err, result = raised, nil
  if called then
    err, result = coroutine.yield()
  end
  if err or not result then
    local message = rpc.as_utf8(tostring(err or "no result"))
    return nil, { code = vim.lsp.protocol.ErrorCodes.InternalError, message = message }
  end
  return rpc.as_utf8(result)
end

---@param options? { cmd?: string[], settings?: table }
function M.setup(options)
  local merged = vim.tbl_extend("force", rpc.options, options or {})
  if not vim.deep_equal(merged, rpc.options) then
    rpc.options = merged
    rpc.restart()
  end
end

--- Calls any method. Without a callback, a failure is shown to the user.
---@param callback? titled.Callback
function M.request(method, params, callback)
  rpc.request(method, params or {}, callback or text.complain)
end

---@param messages { role: string, content: string|table, id?: string }[]
function M.append(session_id, messages, callback)
  M.request("session/append", { sessionId = session_id, messages = messages }, callback)
end

function M.get(session_id, callback)
  M.request("sessionTitle/get", { sessionId = session_id }, callback)
end

function M.rename(session_id, title, callback)
  M.request("sessionTitle/rename", { sessionId = session_id, title = title }, callback)
end

function M.refresh(session_id, callback)
  M.request("sessionTitle/refresh", { sessionId = session_id }, callback)
end

--- Opens a session for a buffer, and keeps `b:titled_title` current.
---@param meta? { app?: string, cwd?: string, parentSessionId?: string }
function M.attach(buf, session_id, meta)
  vim.b[buf].titled_session, vim.b[buf].titled_title = session_id, nil
  attached[session_id] = true
  local defaults = { sessionId = session_id, cwd = vim.fn.getcwd() }
  M.request("session/open", vim.tbl_extend("force", defaults, meta or {}), function(err, snapshot)
    if err then
      return text.complain(err)
    end
    show_in_buffers(session_id, snapshot)
  end)
end

---@param offered { id: string, automatic: string, generate: fun(request: table, done: function) }
function M.register(offered, callback)
  send_registration(offered, function(err)
    if not err then
      provider = offered
    end
    (callback or text.complain)(err)
  end)
end

function M.unregister(id, callback)
  M.request("sessionTitle/unregister", { id = id }, function(err)
    if provider and provider.id == id then
      provider = nil
    end
    (callback or text.complain)(err)
  end)
end

return M
