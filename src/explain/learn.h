// Fitting a short formula to labelled samples.
#pragma once

#include "explain/table.h"

typedef struct {
    const Tables *tables;
    Bits labels;           // the samples on which it should hold
    const Phrase *earlier; // a formula to improve on, or NULL
    size_t most_atoms;
    bool is_brief;         // leave out atoms that mend only a few samples
    size_t *pattern_tries; // unless NULL, how many more searches for a SAY_MATCHES may fail
} Lesson;

// The formula lives in the tables' arena.
const Phrase *learn(const Lesson *lesson);
