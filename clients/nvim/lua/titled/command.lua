-- :Titled and its subcommands.
local actions = require("titled.actions")
local list = require("titled.list")
local rpc = require("titled.rpc")
local text = require("titled.text")

local M = {}

--- The session under the cursor or of this buffer; failing that, the user chooses.
local function with_session(prompt, action)
  local session_id = list.session_at(0) or vim.b.titled_session
  if session_id then
    action(session_id)
  else
    actions.choose(prompt, nil, action)
  end
end

--- Reads what agents have written since the user's last import. Before the first, it does nothing.
local function catch_up()
  local cmd = { rpc.options.cmd[1], "import", "--catch-up" }
  pcall(vim.system, cmd, { cwd = vim.uv.os_homedir() }) -- if it is missing, the connection says so
end

local subcommands = {}

function subcommands.list(query)
  catch_up()
  list.open(query)
end

function subcommands.pick(query)
  catch_up()
  actions.choose("Resume session", query, actions.resume)
end

function subcommands.rename(title)
  with_session("Rename session", function(session_id)
    actions.rename(session_id, title)
  end)
end

function subcommands.refresh()
  with_session("Regenerate title", actions.refresh)
end

local names = vim.tbl_keys(subcommands)
table.sort(names)

function M.run(args)
  local name, rest = args:match("^(%S*)%s*(.*)$")
  local subcommand = subcommands[name == "" and "list" or name]
  if not subcommand then
    local message = ("unknown subcommand %q; use %s"):format(name, table.concat(names, ", "))
    return text.complain({ message = message })
  end
  subcommand(rest ~= "" and rest or nil)
end

function M.complete(lead, line)
  if line:match("Titled%s+%S+%s") then
    return {}
  end
  return vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, names)
end

return M
