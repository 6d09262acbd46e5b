// tree-sitter knows no preprocessor, and errs on much real C. It is therefore shown only what
// libclang found to be function bodies and global variables, with all else turned to spaces.
#pragma once

#include "lang/c/facts.h"

// The source with the same offsets. `directives` gets the spans blanked inside what is kept, in
// order.
Str mask_source(Arena *arena, Str bytes, const Facts *facts, Spans *directives);
// What mask_source gave, with plainer code in place of the macros and the newer syntax in these
// places.
Str mask_simplify(Arena *arena, Str masked, const Facts *facts, Spans places);
