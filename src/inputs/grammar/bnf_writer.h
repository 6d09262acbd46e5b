// A grammar that darn writes itself, as BNF. It supplies the rules for numbers and text.
#pragma once

#include "base/map.h"
#include "inputs/grammar.h"

typedef struct {
    const char *name; // with its brackets
    const char *body;
} BnfRule;

typedef Array(BnfRule *) BnfRules;

// Start one as `BnfWriter bnf = {arena, samples}`.
typedef struct {
    Arena *arena;
    Strs samples;          // their characters join those of the common rules
    bool has_raw_controls; // control characters among them do too
    BnfRules own, common;
    Map names, common_names;
} BnfWriter;

// A new rule, named <stem>, or <stem2> and so on where that is taken. The caller sets its body.
BnfRule *bnf_rule(BnfWriter *bnf, const char *stem);
// Formats part of a body, in which "@name" stands for the common rule of that name. The arguments
// are left as they are.
PRINTF_LIKE(2) const char *bnf_format(BnfWriter *bnf, const char *pattern, ...);
// Adds an alternative to `*body`, which starts as NULL.
void bnf_or(const BnfWriter *bnf, const char **body, const char *alternative);
const char *bnf_quote(const BnfWriter *bnf, Str text);
// NULL when it is too large.
const Grammar *bnf_finish(const BnfWriter *bnf);

// The body of a rule for the numbers from `low` to `high`, or NULL when there are none.
const char *bounds_integers(BnfWriter *bnf, double low, double high);
const char *bounds_reals(BnfWriter *bnf, double low, double high);
