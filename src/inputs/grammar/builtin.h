// The grammars that need no file.
#pragma once

#include "inputs/grammar.h"

#define BUILTIN_GRAMMARS "numbers json csv argv text"

// Its source, or NULL when none has this name.
const char *builtin_grammar(const char *name);
