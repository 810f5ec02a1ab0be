-- The live list of sessions. It holds only the rows on show; the daemon sorts and searches.
local actions = require("titled.actions")
local text = require("titled.text")
local titled = require("titled")

local M = {}

local PAGE = 200
local REDRAW_MS = 250
local namespace = vim.api.nvim_create_namespace("titled")

--- The open list: `buf`, `query`, `sessions`, `cursors` (of the pages up to this one) and `next`.
local view ---@type table?

local function draw(page)
  local buf = view.buf
  local under_cursor = {}
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    under_cursor[win] = M.session_at(win)
  end

  view.sessions, view.next = page.sessions, page.nextCursor
  local lines = vim.tbl_map(text.title, page.sessions)
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, lines)
  vim.bo[buf].modifiable = false

  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  for row, session in ipairs(page.sessions) do
    vim.api.nvim_buf_set_extmark(buf, namespace, row - 1, 0, {
      end_col = #lines[row],
      hl_group = text.is_pinned(session) and "TitledPinned" or "TitledAutomatic",
      virt_text = { { " " .. text.summary(session), "TitledDetails" } },
    })
    -- The next key must act on the session that the user was looking at, wherever it has moved.
    for win, session_id in pairs(under_cursor) do
      if session_id == session.sessionId and vim.api.nvim_win_get_cursor(win)[1] ~= row then
        vim.api.nvim_win_set_cursor(win, { row, 0 })
      end
    end
  end
  if #lines == 0 then
    local hint = { { "No sessions found. `titled import` reads those of your agents.", "Comment" } }
    vim.api.nvim_buf_set_extmark(buf, namespace, 0, 0, { virt_text = hint })
  end
end

local function load(on_error)
  local asked = view
  local params = { query = view.query, limit = PAGE, cursor = view.cursors[#view.cursors] }
  titled.request("session/list", params, function(err, page)
    if err then
      on_error(err)
    elseif view == asked then
      draw(page)
    end
  end)
end

-- A lone change shows at once. An import's thousands a second share a few redraws.
local will_redraw, drawn_at = false, 0
local function redraw_soon()
  if will_redraw then
    return
  end
  will_redraw = true
  vim.defer_fn(function()
    will_redraw, drawn_at = false, vim.uv.now()
    if view then
      load(function() end) -- the reconnection redraws it
    end
  end, math.max(0, drawn_at + REDRAW_MS - vim.uv.now()))
end

local function on_row(action)
  return function()
    local session_id = M.session_at(0)
    if session_id then
      action(session_id)
    end
  end
end

local function search()
  vim.ui.input({ prompt = "Search: ", default = view.query }, function(query)
    if query then
      M.open(query)
    end
  end)
end

local function older()
  if view.next then
    table.insert(view.cursors, view.next)
    view.next = nil
    load(text.complain)
  end
end

local function newer()
  table.remove(view.cursors)
  load(text.complain)
end

local KEYS = {
  { "<CR>", on_row(actions.resume), "Resume" },
  { "r", on_row(actions.rename), "Rename" },
  { "R", on_row(actions.refresh), "Regenerate the title" },
  { "s", search, "Search" },
  { "]]", older, "Older sessions" },
  { "[[", newer, "Newer sessions" },
  { "q", "<Cmd>bwipeout<CR>", "Close" },
}

local function open_window()
  local buf = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buf, "titled://sessions")
  vim.bo[buf].bufhidden = "wipe"
  vim.bo[buf].modifiable = false
  vim.bo[buf].modeline = false -- a title may look like one
  vim.bo[buf].undolevels = -1
  for _, key in ipairs(KEYS) do
    vim.keymap.set("n", key[1], key[2], { buffer = buf, desc = key[3], nowait = true })
  end

  local group = vim.api.nvim_create_augroup("titled.list", {})
  local changes = { "TitledChanged", "TitledConnected" }
  vim.api.nvim_create_autocmd("User", { group = group, pattern = changes, callback = redraw_soon })
  vim.api.nvim_create_autocmd("BufUnload", {
    group = group,
    buffer = buf,
    callback = function()
      view = nil
      vim.api.nvim_del_augroup_by_id(group)
    end,
  })

  local win = vim.api.nvim_open_win(buf, true, { split = "below", win = -1, height = 15 })
  vim.wo[win][0].wrap = false
  vim.wo[win][0].cursorline = true
  vim.wo[win][0].winbar = "<CR> resume  r rename  R regenerate  s search  ]] older  q close"
  vim.bo[buf].filetype = "titled"
  return buf
end

function M.open(query)
  local win = view and vim.fn.win_findbuf(view.buf)[1]
  if win then
    vim.api.nvim_set_current_win(win)
  end
  local shown = win and view or { buf = open_window(), sessions = {} }
  view = { buf = shown.buf, sessions = shown.sessions, query = query, cursors = {} }
  load(text.complain)
end

--- The id of the session under the cursor, if the window shows the list.
function M.session_at(win)
  if view and vim.api.nvim_win_get_buf(win) == view.buf then
    local session = view.sessions[vim.api.nvim_win_get_cursor(win)[1]]
    return session and session.sessionId
  end
end

return M
