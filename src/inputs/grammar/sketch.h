// A grammar that darn writes itself, as BNF. It supplies the rules for numbers and text.
#pragma once

#include "base/map.h"
#include "inputs/grammar.h"

typedef struct {
    const char *name; // with its brackets
    const char *body;
} Line;

typedef Array(Line *) Lines;

// Start one as `Sketch sketch = {arena, samples}`.
typedef struct {
    Arena *arena;
    Strs samples;          // their characters join those of the common rules
    bool has_raw_controls; // control characters among them do too
    Lines own, common;
    Map names, common_names;
} Sketch;

// A new rule, named <stem>, or <stem2> and so on where that is taken. The caller sets its body.
Line *sketch_line(Sketch *sketch, const char *stem);
// Formats part of a body, in which "@name" stands for the common rule of that name. The arguments
// are left as they are.
PRINTF_LIKE(2) const char *sketch_format(Sketch *sketch, const char *pattern, ...);
// Adds an alternative to `*body`, which starts as NULL.
void sketch_or(const Sketch *sketch, const char **body, const char *alternative);
const char *sketch_quote(const Sketch *sketch, Str text);
// NULL when it is too large.
const Grammar *sketch_finish(const Sketch *sketch);

// The body of a rule for the numbers from `low` to `high`, or NULL when there are none.
const char *bounds_integers(Sketch *sketch, double low, double high);
const char *bounds_reals(Sketch *sketch, double low, double high);
