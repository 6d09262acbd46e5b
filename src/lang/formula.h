// Formulas: pure expressions that a site can run with no rebuild. darn evaluates them on the values
// that a record holds, and encodes them for the runtime.
#pragma once

#include "lang/mutant_schema.h"

// Whether a part of a formula has to be read in the program, rather than computed from its kids.
bool formula_is_atom(const Node *node);

// The result that the site would record for `formula` when its atoms have these values. False when
// that is not certain.
bool formula_evaluate(const Site *site, const Node *formula, const WireValue *atoms,
                      WireValue *result);

bool wire_truth(WireValue value);
// The value as a double, when it is a number.
bool wire_number(WireValue value, double *number);

typedef struct FormulaEncoder FormulaEncoder;

// For a runtime that takes formulas as source text. A language gives the text of each node
// that has kids as a pattern, in which
//
//   0, 1, 2  is that kid
//   ~        is the operator
//   O, N     are the object and the name of the method that a call calls
//   <...>    is repeated for each argument of a call, with * as the argument
struct FormulaEncoder {
    Buffer out;
    const Site *site;
    bool is_wary; // the text must fail rather than run any of the user's code
    const char *(*pattern_of)(const Node *node, bool is_wary);
    void (*add_leaf)(FormulaEncoder *encoder, const Node *leaf);
};

// Appends the formula's text to `encoder->out`.
void formula_encode(FormulaEncoder *encoder, const Node *formula);
