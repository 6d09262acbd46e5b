// Running make with -j, though its Makefile may not be safe for that. runtime/c/tools/jobs.c
// watches the jobs, and a build in which they race is made again from its start, one job at a time.
#pragma once

#include "run/project/builder.h"

// Whether the project's build step is one to try in parallel.
bool parallel_make_is_worth_trying(const Builder *builder, size_t sources);
// Has every make that the command starts run in parallel.
MUST_CHECK Error *parallel_make_begin(const Builder *builder, Command *command);
// Once that command has ended: whether what it built may depend on the order of its jobs.
bool parallel_make_has_raced(const Builder *builder);

// Keeps the project's later builds serial, also in later runs.
void parallel_make_give_up(ProjectState *project);
// Once the first build has its entry in the store: shares with earlier runs whether to give up.
void parallel_make_recall(Arena *arena, ProjectState *project);
