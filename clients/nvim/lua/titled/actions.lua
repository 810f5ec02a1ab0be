-- What can be done to one session, and choosing one.
local rpc = require("titled.rpc")
local text = require("titled.text")
local titled = require("titled")

local M = {}

local PAGE = 200
local OLDER = {}

--- Offers a page at a time, since every `vim.ui.select` holds all its items at once.
function M.choose(prompt, query, on_choice, cursor)
  local params = { query = query, limit = PAGE, cursor = cursor }
  titled.request("session/list", params, function(err, page)
    if err then
      return text.complain(err)
    elseif #page.sessions == 0 then
      return text.say("no sessions found; `titled import` reads those of your agents")
    end
    page.sessions[#page.sessions + 1] = page.nextCursor and OLDER
    local function format(session)
      return session == OLDER and "Older sessions..."
        or ("%s  (%s)"):format(text.title(session), text.summary(session))
    end
    local options = { prompt = prompt, kind = "titled", format_item = format }
    vim.ui.select(page.sessions, options, function(choice)
      if choice == OLDER then
        M.choose(prompt, query, on_choice, page.nextCursor)
      elseif choice then
        on_choice(choice.sessionId)
      end
    end)
  end)
end

local function say_title(err, snapshot)
  if err then
    return text.complain(err)
  end
  text.say(snapshot and snapshot.title or "the session has no prompt to title")
end

--- Asks for the title if none is given.
function M.rename(session_id, title)
  if title then
    return titled.rename(session_id, title, say_title)
  end
  titled.get(session_id, function(err, current)
    if err then
      return text.complain(err)
    end
    vim.ui.input({ prompt = "Title: ", default = current and current.title }, function(typed)
      if typed and typed ~= "" then
        titled.rename(session_id, typed, say_title)
      end
    end)
  end)
end

function M.refresh(session_id)
  titled.refresh(session_id, say_title)
end

--- Goes to the session's buffer if it has one, else to its own agent in a terminal.
function M.resume(session_id)
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buf) and vim.b[buf].titled_session == session_id then
      local win = vim.fn.win_findbuf(buf)[1]
      if win then
        return vim.api.nvim_set_current_win(win)
      end
      return vim.cmd.sbuffer(buf)
    end
  end
  vim.cmd.tabnew()
  local cmd = { rpc.options.cmd[1], "resume", "--", session_id }
  vim.fn.jobstart(cmd, { term = true, cwd = vim.uv.os_homedir() })
  vim.cmd.startinsert()
end

return M
