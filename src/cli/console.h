// darn's own stdout, for results, and stderr, for messages and one live line of progress.
#pragma once

#include "report/page.h"

typedef struct {
    bool result_colour, message_colour;
    bool live;         // stderr is a terminal that can redraw a line
    bool one_terminal; // results and messages go to the same terminal
    bool showing;      // the progress line is on the screen
    bool in_workflow;  // GitHub reads the output, and must find no command in it
    double drawn;      // the clock_now of the last progress line, or of the start
    int write_error;   // the errno of the first result that could not be written
} Console;

Console console_open(void);

void console_result(Console *console, Str text);
void console_message(Console *console, Str text);

// Writes workflow commands of darn's own, as they are.
void console_commands(Console *console, Str text, bool as_result);

// Whether a progress line would be drawn now. It is redrawn ten times a second at most.
bool console_wants_progress(const Console *console);
// The next result or message wipes it.
void console_progress(Console *console, const char *text);
void console_clear(Console *console);
