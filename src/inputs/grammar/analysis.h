// What follows from a grammar's rules: what each reaches, its simplest tree, whether it is a
// number.
#pragma once

#include "inputs/grammar/draft.h"

// Each rule after those that it uses, as far as recursion allows.
Rules rules_in_order_of_use(Arena *arena, Rules rules);

// Fills in those facts. Fails when a rule derives no finite text, or only huge ones.
MUST_CHECK Error *rules_analyse(const Draft *draft, Rules rules, Rules ordered);
