// Telling the answers in a program's output from its prompts.
#pragma once

#include "oracle/session.h"

// Patterns for `extract` that capture all in which the expected outputs differ from each other, the
// one that asks least of the wording first. They depend on nothing else, so the programs of a batch
// get the same ones.
Strings prompts_patterns(Arena *arena, Cases cases);

// For a program that passes no case as it is: the first pattern with which it passes the most, and
// at least half. Otherwise NULL.
const char *prompts_suggest_extract(Arena *arena, const Session *session, size_t *passed);
