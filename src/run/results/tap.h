// Reading the Test Anything Protocol. Subtests are indented, and only their parent's line counts.
#pragma once

#include "base/str.h"

typedef struct {
    size_t plans, planned; // the lines such as "1..4", and the sum of what they announce
    size_t results, passes;
    Strs skipped;        // the lines of results with a SKIP directive
    Str failure;         // the first "not ok" that no directive excuses
    Str excused_failure; // the first "not ok" with SKIP, or "ok" with TODO, which Meson fails
    Str bail_out;
} Tap;

// Takes one line, without its newline. Says whether it is TAP.
bool tap_read_line(Arena *arena, Str line, Tap *tap);
Tap tap_read(Arena *arena, Str output);
// What follows "ok" in the line of a result, and what follows its number too.
Str tap_after_ok(Str line);
Str tap_after_number(Str line);
// The description of a result, or its number when it has none.
Str tap_name(Str line);
