#include "cli/console.h"

#include "os/stop.h"
#include "report/ci.h"
#include "report/printable.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80 };
static const double REDRAW_SECONDS = 0.1;

static bool takes_escapes(int descriptor) {
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

static bool is_one_terminal(void) {
    struct stat out;
    struct stat errors;
    return isatty(STDOUT_FILENO) && fstat(STDOUT_FILENO, &out) == 0 &&
           fstat(STDERR_FILENO, &errors) == 0 && out.st_rdev == errors.st_rdev;
}

Console console_open(void) {
    const char *no_colour = getenv("NO_COLOR");
    bool colour = !no_colour || !*no_colour;
    return (Console){.result_colour = colour && takes_escapes(STDOUT_FILENO),
                     .message_colour = colour && takes_escapes(STDERR_FILENO),
                     .live = takes_escapes(STDERR_FILENO),
                     .one_terminal = is_one_terminal(),
                     .drawn = clock_now()};
}

// Returns errno, or 0. Unlike stdio, it carries on after a signal and on a non-blocking pipe.
static int write_all(int descriptor, Str text) {
    while (text.size) {
        ssize_t written = write(descriptor, text.data, text.size);
        if (written >= 0)
            text = str_from(text, (size_t)written);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

void console_clear(Console *console) {
    if (console->showing)
        write_all(STDERR_FILENO, STR("\r\033[K"));
    console->showing = false;
}

void console_commands(Console *console, Str text, bool as_result) {
    console_clear(console);
    if (!as_result)
        write_all(STDERR_FILENO, text);
    else if (!console->write_error)
        console->write_error = write_all(STDOUT_FILENO, text);
}

static void write_text(Console *console, Str text, bool as_result) {
    Arena *scratch = console->in_workflow ? arena_new() : NULL;
    console_commands(console, scratch ? github_defuse(scratch, text) : text, as_result);
    arena_free(scratch);
}

void console_result(Console *console, Str text) {
    write_text(console, text, true);
}

void console_message(Console *console, Str text) {
    write_text(console, text, false);
}

bool console_wants_progress(const Console *console) {
    return console->live && clock_now() - console->drawn >= REDRAW_SECONDS;
}

void console_progress(Console *console, const char *text) {
    if (!console_wants_progress(console))
        return;
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    // A line that fills the last column wraps, and then cannot be redrawn.
    size_t width = (size.ws_col ? size.ws_col : (size_t)USUAL_WIDTH) - 1;
    Arena *scratch = arena_new();
    const char *line = printable_within(scratch, str_of(text), width);
    write_all(STDERR_FILENO, str_of(format(scratch, "\r%s\033[K", line)));
    arena_free(scratch);
    console->showing = true;
    console->drawn = clock_now();
}
