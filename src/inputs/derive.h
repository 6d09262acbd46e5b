// Grammars for subjects that come without one.
#pragma once

#include "inputs/domain.h"

// The configured grammar; else one from the fields; else from the examples; else any text.
const Grammar *domain_grammar(Arena *arena, const Domain *domain);
// Which of those it is, as in "inferred from 2 examples".
const char *domain_grammar_origin(Arena *arena, const Domain *domain);

// It takes what domain_join writes, but cannot tie a SHAPE_LENGTH to its field. Each field is a
// rule named by grammar_field_name. Below <xs>, a list's items are <xs-item>, a member is
// <xs-MEMBER> (a tuple's are numbered from 1), and a string without its quotes is <xs-text>.
// Strings may hold the characters of `samples` beside those of ASCII. NULL when the fields need too
// many rules.
const Grammar *grammar_of_fields(Arena *arena, Fields fields, bool is_arguments, Strs samples);
// A field's or a member's name as it stands in a rule's, without brackets.
const char *grammar_field_name(Arena *arena, const char *name);

// One that takes the examples and texts that are built like them. The strings among `constants`
// join its words and operators.
const Grammar *grammar_infer(Arena *arena, Strs examples, Values constants);
