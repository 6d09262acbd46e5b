// The check of a patch's types, which is the `object` of the runners for JavaScript.
#pragma once

#include "sandbox/box.h"

// A sentence for the user if tsc itself has failed on a patch in this box; otherwise NULL.
const char *type_check_failure(Arena *arena, const Box *box);
