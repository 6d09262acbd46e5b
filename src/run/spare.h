// A spare is a box for plain runs alone, in which the test runner can be started ahead.
#pragma once

#include "run/runner.h"

typedef struct {
    Box *box;
    Standby standby;
} Spare;

typedef Array(Spare) Spares;

// Starts the runner, unless one is waiting already. It does not wait for it.
MUST_CHECK Error *spare_prepare(Spare *spare, Arena *arena, const Target *target);
// As Runner.run_plain, with the runner that is waiting if there is one.
MUST_CHECK Error *spare_run(Spare *spare, Arena *arena, const Target *target, const Build *build,
                            PlainRun run, Reports *reports);
bool spare_is_waiting(const Spare *spare);
// Ends the spare's test runner. The caller closes the box.
void spare_end_runner(Spare *spare);
