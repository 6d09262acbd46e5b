// `darn relations`: how each metamorphic relation fares on the project as it is.
#pragma once

#include "engine/engine.h"
#include "inputs/input.h"

typedef struct {
    Input input;
    Str output; // or how it ended, as in "raises KeyError"
} RelationSample;

typedef struct {
    const char *name;
    size_t groups, violated;
    size_t unmet, outside, rejected; // skipped groups, by reason
    double score;                    // NAN without groups
    size_t paths_union, paths_shared;
    Array(RelationSample) smallest; // violated group, the source first
    const char *violation;          // the same in words, or NULL
    const char *excuse;             // why it has no groups, or NULL
    const char *yaml;               // of a suggestion: an item for the list `relations`
} RelationScore;

typedef Array(RelationScore) RelationScores;

typedef struct RelationsResult {
    const char *runner;
    size_t sources;
    RelationScores relations; // as listed; suggestions the best first
    Strings by_violations, by_paths;
    bool knows_paths; // the subject could be instrumented
} RelationsResult;

// With `suggests`, the relations are not the configured ones but the patterns that mostly hold.
MUST_CHECK Error *engine_relations(Arena *arena, const EngineRequest *request, bool suggests,
                                   RelationsResult *result);
