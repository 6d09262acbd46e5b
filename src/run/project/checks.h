// The checks that a C build with hooks gets without being asked. They end a call that darn makes,
// and let the test around it go on; see runtime/c/faults.c.
#pragma once

#include "run/runner.h"

typedef struct {
    int level;             // 0 for all checks; equal for equal flags
    Strings compile, link; // a call of the compiler that links gets both
    const char *note;      // for the user, on what goes unseen; or NULL
} BuildChecks;

// The most that work in this box with a compiler and its first arguments. They are tried once.
BuildChecks checks_find(Arena *arena, const Target *target, Box *box, Strings compiler);
// Those that checks_find has found, or none.
BuildChecks checks_known(Arena *arena, const Box *box);
// Makes both give none from now on, or with `is_off` false, what they gave before.
MUST_CHECK Error *checks_turn_off(Arena *arena, const Box *box, bool is_off);

// For a command that runs what was built with them. Call it after sanitizers_configure.
void checks_configure(Arena *arena, Command *command);
