// How a program ended, and what it printed.
#pragma once

#include "base/str.h"

typedef enum {
    ENDING_EXIT,     // `code` is the exit status
    ENDING_SIGNAL,   // `code` is the signal
    ENDING_TIMEOUT,  // stopped by the clock or the step counter
    ENDING_OVERFLOW, // stopped for printing too much
} Ending;

typedef struct {
    Ending ending;
    int code;
    Str output; // stdout
    Str errors; // stderr; only its start and its end when it is long
    double seconds;
} Finished;

static inline bool finished_succeeded(const Finished *finished) {
    return finished->ending == ENDING_EXIT && finished->code == 0;
}
