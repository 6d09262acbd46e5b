// The values that source code spells out.
#pragma once

#include "base/value.h"
#include "lang/node.h"

// The value of a literal, of a constant, or of a list of those. False for any other node.
bool literal_value(Arena *arena, const Node *node, Value *value);
// Whether two nodes, either of which may be NULL, are one and the same literal.
bool literals_agree(Arena *arena, const Node *a, const Node *b);
// The regular expression that a node spells or seems to. Empty when there is none.
Str literal_pattern(Arena *arena, const Node *node);
// The quoted texts on single lines of code in any language, without their escapes.
Strs literals_quoted(Arena *arena, Str code);
