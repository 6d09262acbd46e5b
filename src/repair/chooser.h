// Choosing the inputs on which a subject is run.
#pragma once

#include "inputs/habits.h"
#include "oracle/asker.h"

typedef struct {
    Arena *arena;
    const Domain *domain;
    const Habits *habits; // may be NULL
    Asker *asker;
    Random random;
    Map seen; // the inputs that were made before
} Chooser;

// Appends up to `count` new inputs. With `spare`, that many more are made and run, and those whose
// paths are rarest are kept.
MUST_CHECK Error *chooser_add(Chooser *chooser, size_t count, size_t spare, Strs *sources);
