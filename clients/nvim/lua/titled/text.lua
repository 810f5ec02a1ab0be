-- How sessions read on screen. Titles, folders and error messages are all untrusted.
local M = {}

local DAY = 86400
local UNITS = { { "y", 365 * DAY }, { "mo", 30 * DAY }, { "d", DAY }, { "h", 3600 }, { "m", 60 } }

--- One line, without controls or bidi overrides.
function M.plain(value)
  local line = value:gsub("[%z\1-\31\127]+", " ")
  return (line:gsub("\226\128[\170-\174]", " "):gsub("\226\129[\166-\169]", " "))
end

function M.title(session)
  return session.title and M.plain(session.title.title) or "New conversation"
end

function M.is_pinned(session)
  return session.title ~= nil and session.title.source.kind == "user"
end

local function ago(time_ms)
  local seconds = os.time() - time_ms / 1000
  for _, unit in ipairs(UNITS) do
    if seconds >= unit[2] then
      return ("%d%s ago"):format(math.floor(seconds / unit[2]), unit[1])
    end
  end
  return "now"
end

function M.summary(session)
  local parts = { ago(session.activeAt) }
  parts[#parts + 1] = session.cwd and vim.fs.basename(session.cwd)
  parts[#parts + 1] = session.app
  parts[#parts + 1] = session.parentSessionId and "fork"
  return M.plain(table.concat(parts, " · "))
end

function M.say(message, level)
  vim.notify("titled: " .. M.plain(message), level)
end

---@param err? titled.Error
function M.complain(err)
  if err then
    M.say(err.message, vim.log.levels.WARN)
  end
end

return M
