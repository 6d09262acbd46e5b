// Which features of an input the learner looks at.
#pragma once

#include "explain/evidence.h"
#include "explain/phrase.h"

typedef struct {
    Arena *arena;
    const Schema *schema;
    const bool *is_relevant; // by kind
    Values constants;
    Str bytes;         // that are worth counting
    bool uses_subject; // whether its results on parts are features
    Samples samples;   // for the names of their sightings
} Outlook;

// Numbers, texts and truths, the plainest first. They are of the whole input, or with a `kind`, of
// one part of that kind as SAY_IT.
Phrases outlook_features(const Outlook *outlook, const Kind *kind);
