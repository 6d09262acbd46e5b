// Checks that formulas have one value, whether the program, the runtime or darn's evaluator
// computes it.
#pragma once

#include "lang/node.h"
#include "support/expect.h"
#include "support/sampling.h"

enum { MAX_DEPTH = 4 };

#define PICK(random, list) (list)[random_below(random, COUNT_OF(list))]

typedef struct {
    const char *file;
    const char *source; // a program that prints the value of each formula
    size_t count;
    bool (*assigns_formula)(const Node *statement);
} FormulaProgram;

// How many formulas to try; see support/sampling.h.
size_t formulas_wanted(void);
// Builds the program in an empty folder, and fails the test where two values differ. Returns for
// each formula whether the evaluator gave one.
const bool *formulas_check(const char *folder, const FormulaProgram *program);
