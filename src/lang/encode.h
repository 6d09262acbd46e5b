// Formulas for a runtime that takes them as source text. A language gives the text of each node
// that has kids as a pattern, in which
//
//   0, 1, 2  is that kid
//   ~        is the operator
//   O, N     are the object and the name of the method that a call calls
//   <...>    is repeated for each argument of a call, with * as the argument
#pragma once

#include "lang/switchboard.h"

typedef struct FormulaEncoder FormulaEncoder;

struct FormulaEncoder {
    Buffer out;
    const Site *site;
    bool is_wary; // the text must fail rather than run any of the user's code
    const char *(*pattern_of)(const Node *node, bool is_wary);
    void (*add_leaf)(FormulaEncoder *encoder, const Node *leaf);
};

void encode_formula(FormulaEncoder *encoder, const Node *formula);
