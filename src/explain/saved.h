// An explanation as a file of JSON, which `darn explain --save` writes and `darn inputs` reads.
#pragma once

#include "explain/predicate/formula.h"

// What it takes to compare the two versions again.
typedef struct {
    const char *root; // NULL when the subject was not saved
    // One of these three.
    Strings programs;
    const char *function; // as in "stats.py:mid"
    const char *command;
    Sources old, new; // laid over the project; NULL bytes stand for a file that is absent
} SavedSubject;

typedef struct {
    const Grammar *grammar;
    bool is_arguments; // inputs are JSON arrays
    // Each of these may be NULL. With neither formula nor ISLa, only the grammar is kept.
    const Formula *formula;
    const Formula *approximation; // stands in where the subject cannot be run
    const char *english, *isla;
    double precision, recall; // NAN when they were not measured
    Strs examples;            // inputs, on either side
    SavedSubject subject;     // only for a formula that needs it
    bool is_edited; // set by saved_read: `isla` is not the formula's, so it is the condition
} Saved;

Str saved_write(Arena *arena, const Saved *saved);
// `name` is the file, for messages. `grammar`, unless NULL, replaces the saved one.
MUST_CHECK Error *saved_read(Arena *arena, const char *name, Str bytes, const Grammar *grammar,
                             Saved *saved);
