// Grammars for tests.
#pragma once

#include "inputs/grammar.h"
#include "support/expect.h"

// The test fails unless the text is a grammar.
const Grammar *grammar_of(Arena *arena, const char *text);
// The test fails unless the text is in the grammar.
const GrammarTree *tree_of(const Grammar *grammar, Arena *arena, const char *text);
// Four rules over "a" and "b", as often as not ambiguous, cyclic and with empty alternatives.
const Grammar *grammar_at_random(Arena *arena, Random *random);
// Fails the test unless each node follows its alternative, and has the right text and size.
void assert_derivation(Arena *arena, const GrammarTree *tree);
