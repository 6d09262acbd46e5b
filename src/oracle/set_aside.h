// A test or case that the box kept from passing, or a test file that cannot be loaded. It neither
// passes nor fails.
#pragma once

#include "base/str.h"

typedef struct {
    const char *name;
    const char *reason;  // as in "tried to reach 127.0.0.1:5432, which darn blocks"
    const char *remedy;  // a sentence with a space before it; may be empty
    bool was_skipped;    // otherwise it failed
    bool fails_anywhere; // not only in the box
} SetAside;

typedef Array(SetAside) SetAsides;

// NULL when the list has no such test.
const SetAside *set_aside_find(SetAsides tests, const char *name);
bool set_aside_has_failure(SetAsides tests);
