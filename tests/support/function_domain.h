// The domain of a function `f`, from its source and from calls that are written by hand.
#pragma once

#include "inputs/domain.h"

// `old` may be NULL, for the same text as `new`. `calls` is a JSON list of encoded calls, in which
// single quotes will do. The domain has studied the statements that differ.
Domain function_domain(Arena *arena, const char *file, const char *old, const char *new,
                       const char *calls);
// The value of the field of that name in an input, which must fit the domain.
Value function_domain_field(Arena *arena, const Domain *domain, Input input, const char *name);
