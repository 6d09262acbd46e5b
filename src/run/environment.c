#include "run/environment.h"

#include "base/map.h"

#include <string.h>
#include <unistd.h>

const char session_variables[] =
    "_ OLDPWD SHLVL WINDOWID TERM_SESSION_ID GPG_TTY SSH_CLIENT SSH_CONNECTION SSH_TTY "
    "SSH_AUTH_SOCK SSH_AGENT_PID TMUX TMUX_PANE STY XDG_SESSION_ID INVOCATION_ID JOURNAL_STREAM "
    "SYSTEMD_EXEC_PID GNOME_TERMINAL_SCREEN GNOME_TERMINAL_SERVICE KONSOLE_DBUS_SERVICE "
    "KONSOLE_DBUS_SESSION KONSOLE_DBUS_WINDOW SHELL_SESSION_ID KITTY_PID KITTY_WINDOW_ID "
    "ALACRITTY_LOG ALACRITTY_SOCKET ALACRITTY_WINDOW_ID WEZTERM_PANE WT_SESSION WSL_INTEROP "
    "VSCODE_IPC_HOOK_CLI VSCODE_GIT_IPC_HANDLE";

// A sum, since the order of the variables means nothing. The box sets PWD and TMPDIR itself.
uint64_t environment_hash(uint64_t seed) {
    uint64_t sum = 0;
    for (char **setting = environ; setting && *setting; setting++) {
        Str name = {*setting, strcspn(*setting, "=")};
        if (!str_is_one_of(name, session_variables) && !str_is_one_of(name, "PWD TMPDIR"))
            sum += str_hash(str_of(*setting), seed);
    }
    return str_hash(KEY_OF(sum), seed);
}
