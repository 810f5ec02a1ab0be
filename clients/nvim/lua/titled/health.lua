local rpc = require("titled.rpc")
local text = require("titled.text")

local M = {}

local WAIT_MS = 10000

function M.check()
  local health = vim.health
  health.start("titled")
  if vim.fn.has("nvim-0.11") == 0 then
    return health.error("Neovim 0.11 or later is needed")
  end

  local program = rpc.options.cmd[1]
  if vim.fn.executable(program) == 0 then
    return health.error(program .. " was not found", { rpc.install_hint, ":help titled.setup()" })
  end
  health.ok("Command: " .. vim.fn.exepath(program))

  local answer
  require("titled").request("server/status", {}, function(err, status)
    answer = { err = err, status = status }
  end)
  vim.wait(WAIT_MS, function()
    return answer ~= nil
  end)
  if not answer or answer.err then
    local problem = answer and answer.err.message or "the daemon did not answer"
    return health.error(text.plain(problem), "Run `titled doctor` in a shell.")
  end
  health.ok(("Daemon: version %s, process %d"):format(answer.status.version, answer.status.pid))
  health.ok("Store: " .. text.plain(answer.status.store))
end

return M
