-- Nothing else is loaded, and no process starts, until the plugin is used.
vim.api.nvim_create_user_command("Titled", function(call)
  require("titled.command").run(call.args)
end, {
  nargs = "*",
  desc = "List, pick, rename or retitle AI sessions",
  complete = function(lead, line)
    return require("titled.command").complete(lead, line)
  end,
})

vim.api.nvim_set_hl(0, "TitledPinned", { default = true, bold = true })
vim.api.nvim_set_hl(0, "TitledAutomatic", { default = true, link = "Comment" })
vim.api.nvim_set_hl(0, "TitledDetails", { default = true, link = "NonText" })
