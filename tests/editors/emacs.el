;;; Types a bug into stats.py, and takes the first fix from Eglot.  -*- lexical-binding: t -*-

(require 'eglot)
(require 'ert-x)

(defun darn-await (what condition)
  "Let Emacs work until CONDITION holds, or fail with WHAT."
  (let ((deadline (+ (float-time) 120)))
    (while (not (funcall condition))
      (when (> (float-time) deadline)
        (error "It never happened that %s" what))
      (accept-process-output nil 0.05)
      ;; Emacs is never idle in batch mode, and Eglot sends changes when it is.
      (ert-run-idle-timers))))

(setq create-lockfiles nil
      auto-save-default nil
      eglot-sync-connect t)
(find-file "stats.py")
(apply #'eglot (eglot--guess-contact))
(let ((original (buffer-string)))
  (goto-char (point-min))
  (search-forward "return x")
  (delete-char -1)
  (insert "y")
  (backward-char)
  (darn-await "the bug was marked"
              (lambda ()
                (flymake-start)
                (flymake-diagnostics (point))))
  (cl-letf ((last-nonmenu-event ?\r)
            ((symbol-function 'completing-read)
             (lambda (_prompt choices &rest _) (caar choices))))
    (call-interactively #'eglot-code-actions))
  (unless (equal (buffer-string) original)
    (error "The fix left this: %s" (buffer-string)))
  (darn-await "the mark went away" (lambda () (not (flymake-diagnostics)))))
(eglot-shutdown (eglot-current-server))
