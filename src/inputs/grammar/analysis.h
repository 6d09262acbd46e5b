// What follows from a grammar's rules: what each reaches, its simplest tree, whether it is a
// number.
#pragma once

#include "inputs/grammar/draft.h"

// Fills in those facts. Fails when a rule derives no finite text, or only huge ones.
MUST_CHECK Error *rules_analyse(const Draft *draft, Rules rules);
