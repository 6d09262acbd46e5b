// What the syntax alone says against a patch: that nobody who meant to mend the code would write
// it.
#pragma once

#include "lang/unit.h"

typedef enum {
    FLAW_NONE,
    FLAW_ALWAYS_RAISES,
    FLAW_DEAD_CODE,
    FLAW_TEST_CONSTANT,
    FLAW_UNRELATED_ORDER,
    FLAW_MUTATED_ARGUMENT,
    FLAW_DELETED_CHECK,
    FLAW_UNUSED_PARAMETER,
} FlawKind;

typedef struct {
    FlawKind kind;
    const char *phrase; // what the patch does, as in "deletes the check `p == NULL`"
    // Where the flaw is that code is gone: its place in the unpatched file. Otherwise NULL.
    const char *path;
    Span removed;
} Flaw;

// The first flaw that the patched units have and the unpatched ones lack. The two lists hold the
// same files in the same order. `tests` are the texts of the tests and cases that the patch mends.
Flaw flaw_find(Arena *arena, Units before, Units after, Strs tests);

// What it adds to a patch's cost; 0 for none.
double flaw_penalty(Flaw flaw);
// As in "dead-code"; NULL for none.
const char *flaw_name(FlawKind kind);
// The reverse of that.
FlawKind flaw_named(const char *name);
