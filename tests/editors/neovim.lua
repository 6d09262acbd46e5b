-- Types a bug into stats.py, and takes the first fix from Neovim's own menu.

local function await(what, condition)
  assert(vim.wait(120000, condition, 10), 'it never happened that ' .. what)
end

local function line()
  return vim.api.nvim_buf_get_lines(0, 5, 6, true)[1]
end

local function test()
  local clients = vim.lsp.get_clients or vim.lsp.get_active_clients
  await('the server started', function()
    return clients()[1] and clients()[1].initialized
  end)
  local original = line()
  vim.cmd('normal! 6G$ry')
  assert(line() == '            return y', line())
  await('the bug was marked', function()
    local marks = vim.diagnostic.get(0, { lnum = 5 })
    return marks[1] and marks[1].source == 'darn' and marks[1].user_data.lsp.data.confirmed
  end)
  vim.ui.select = function(items, _, choose) -- luacheck: ignore 122
    choose(items[1], 1)
  end
  vim.lsp.buf.code_action()
  await('the fix was applied', function()
    return line() == original
  end)
  await('all marks went away', function()
    return #vim.diagnostic.get() == 0
  end)
  vim.lsp.stop_client(clients())
  await('the server ended', function()
    return #clients() == 0
  end)
end

local passed, problem = pcall(test)
if not passed then
  io.stderr:write(problem, '\n')
end
vim.cmd(passed and 'qall!' or 'cquit!')
