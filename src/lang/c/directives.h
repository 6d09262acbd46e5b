// What the preprocessor's directives in a function forbid, since another build may read them
// differently.
#pragma once

#include "lang/c/facts.h"

// Sets the flags of a node and of its kids. `directives` are in order.
void directives_restrict(Spans directives, Node *node);
