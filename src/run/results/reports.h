// What every runner of tests does to make the reports of a plain run.
#pragma once

#include "run/runner.h"

// Whether --test chooses the test or the file of this name. Without that flag, it chooses all.
bool reports_want(const Config *config, const char *name);
// A name that `taken` lacks, which is added to it: `name` itself, or else that with a number from 2
// on between `before` and `after`.
const char *reports_unique_name(Arena *arena, Map *taken, const char *name, const char *before,
                                const char *after);

// Appends to `reports`, or for a test that was skipped to the run's own list, if it has one.
void reports_add(Arena *arena, const PlainRun *run, Report report, bool is_skipped,
                 Reports *reports);
// Gives the user a sentence, if the run takes notes.
void reports_note(Arena *arena, const PlainRun *run, const char *note);
bool reports_have_failure(const Reports *reports);

// The first line of a log that names an exception, trimmed; empty when there is none.
Str reports_exception_line(Str log);
// The error for a run of the tests that the budget has ended.
Error *reports_stopped(Arena *arena);
