// The project's files that a subject imports may be edited too.
#pragma once

#include "run/runner.h"

// The absolute paths of the files that `module` may name, as it is written in the file `importer`.
// They need not exist.
typedef Strings ImportedFiles(Arena *arena, const Target *target, const char *importer,
                              const char *module);

// Adds to `target->editable` what its files import from within the root, directly or not.
void subject_add_imports(Arena *arena, Target *target, ImportedFiles *files_of);
