// Isolates the submissions of a batch. What one may not read: the others, the answers, and what the
// batch has found so far.
#pragma once

#include "base/map.h"
#include "cli/options.h"

// Paths to hide, as few as will do: a folder may stand for most of what it holds.
typedef struct {
    Strings hidden, shown;
    Map secrets; // what `hidden` names or stands for
} BatchCover;

// The part that is the same for every PATH. All paths are absolute, with no links.
typedef struct {
    BatchCover cover;
    Strings own_paths; // by operand: the PATH, or a folder that is its alone; NULL if it is missing
    Strings shared;    // --share
    Permits permits;   // those of the working folder's darn.yml
} BatchIsolation;

// `also` are further paths to hide.
MUST_CHECK Error *isolation_plan(Arena *arena, const CliOptions *options, Strings also,
                                 BatchIsolation *isolation);
// Sets the permits of the PATH that is operand `index`. A project's own darn.yml has no say.
MUST_CHECK Error *isolation_apply(Arena *arena, const BatchIsolation *isolation, size_t index,
                                  bool is_folder, Config *config);
