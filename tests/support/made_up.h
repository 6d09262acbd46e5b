// Subjects whose two versions are one C function, for testing what is learnt about them.
#pragma once

#include "explain/explain.h"

#include "base/map.h"

typedef struct {
    const char *text;
    Value *values; // of the fields
    // With a grammar:
    GrammarPlaces places;
    Comparison *comparison; // the function may set the terminations, the result and the values
    Arena *arena;
} MadeUpInput;

typedef struct {
    // Either fields, as in "x: int, s: string", which are then a function's arguments, or BNF.
    const char *form;
    bool (*differs)(const MadeUpInput *input);
    const char *constants; // of the diff, as a JSON list; may be NULL
    const char *examples;  // as a JSON list of strings; may be NULL
} MadeUp;

typedef struct {
    const MadeUp *made_up;
    Arena *arena;
    Domain domain;
    ExplainRequest question;
    Map runs;
    size_t most_runs; // unless 0, later runs fail with `failure`
    ErrorKind failure;
} MadeUpSubject;

MadeUpSubject *made_up_open(Arena *arena, const MadeUp *made_up, uint64_t seed);
bool made_up_differs(MadeUpSubject *subject, Str text);
