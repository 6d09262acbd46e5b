// Which parts of a change a comparison of its two versions has covered.
#pragma once

#include "base/map.h"
#include "engine/change/parts.h"

// What ran in both versions, and had its results compared. A zeroed one is empty.
typedef struct {
    Map functions, files;
} ComparedCode;

// With a NULL name, the file's code that is in no function.
void compared_add(Arena *arena, ComparedCode *compared, const char *path, const char *name);
// The file ran as part of a whole program, so only its changed functions are still in doubt.
void compared_add_file(Arena *arena, ComparedCode *compared, const char *path);

// Whether the file is one of the subject's program, or is named in its command.
bool subject_names_file(const Config *config, const char *path);

// Names the parts that were not covered. A constant, a type, a macro, an import or a new function
// is covered when some compared function uses it, and no other code does. What was removed is
// covered only if no code outside its file could have used it.
Strings parts_not_covered(Arena *arena, const ChangeParts *parts, const ComparedCode *compared);
