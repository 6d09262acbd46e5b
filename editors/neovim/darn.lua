local darn
vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile' }, {
  pattern = { '*.{c,h,py,js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte}', 'darn.yml' },
  callback = function(event)
    if not (darn and vim.lsp.get_client_by_id(darn)) then
      darn = (vim.lsp.start or vim.lsp.start_client)({
        name = 'darn',
        cmd = { 'darn', 'lsp' },
        flags = { debounce_text_changes = 0 },
        settings = { darn = { trigger = 'idle' } },
      })
    end
    if darn then
      vim.lsp.buf_attach_client(event.buf, darn)
    end
  end,
})
