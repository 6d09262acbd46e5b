// Building and running C under AddressSanitizer and UndefinedBehaviorSanitizer.
#pragma once

#include "sandbox/box.h"

// The compiler's flags, with `between` after each but the last.
#define SANITIZER_FLAGS(between)                                                                   \
    "-fsanitize=address,undefined" between "-fno-sanitize-recover=all" between "-g"

// Makes a report end the program as a crash. Leaks are no failure, unless the user's own options
// say so. Only a run that `shows_stack` spends the time to name files and lines.
void sanitizers_configure(Arena *arena, Command *command, bool shows_stack);
// Adds options for AddressSanitizer that prevail over all so far, the user's too.
void sanitizers_override(Arena *arena, Command *command, const char *options);
// Makes a leak a failure. Call it after sanitizers_configure.
void sanitizers_detect_leaks(Arena *arena, Command *command);
