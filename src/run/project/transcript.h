// Reading what a test program printed: Unity, cmocka, TAP, automake, or PASS and FAIL lines of its
// own.
#pragma once

#include "base/str.h"

// A test that its framework can run alone.
typedef struct {
    Str name;
    bool passed;
    Str line;
} NamedResult;

typedef struct {
    Array(NamedResult) named;
    size_t passes, failures; // lines that report one, named or not
    Str first_failure;
    bool is_cut_short; // a TAP plan was not met
} Transcript;

Transcript transcript_read(Arena *arena, Str output);
// NULL when the test is not there. Of several with that name, one that failed.
const NamedResult *transcript_find(const Transcript *transcript, Str name);
