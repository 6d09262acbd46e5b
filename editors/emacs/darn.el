;; -*- lexical-binding: t -*-
(require 'eglot)
(add-to-list 'eglot-server-programs
             '((c-mode c-ts-mode python-mode python-ts-mode js-mode js-ts-mode
                typescript-mode typescript-ts-mode tsx-ts-mode)
               "darn" "lsp" :initializationOptions (:trigger "idle")))
(setq eglot-send-changes-idle-time 0.05)
