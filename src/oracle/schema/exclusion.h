// What a switched build leaves out, because it does not compile or link.
#pragma once

#include "lang/mutant_schema.h"

typedef enum {
    EXCLUDES_CODE,     // it is built as it is written
    EXCLUDES_SWITCHES, // it keeps only its marks
    EXCLUDES_NAME,     // no switch brings the name into code that lacks it
} ExclusionKind;

typedef struct {
    ExclusionKind kind;
    const char *path; // NULL for every file
    Str function;     // empty for the whole file
    Str name;
    const Site *site; // when it is not NULL, only this site is meant
} Exclusion;

typedef Array(Exclusion) Exclusions;

// An exclusion of the outermost function around an original node, or of its file if that has no
// name.
Exclusion exclusion_around(ExclusionKind kind, const Node *node);
// Adds a copy that lives in `arena`. False when the list has it already.
bool exclusions_add(Arena *arena, Exclusions *exclusions, Exclusion exclusion);

// Whether the original node is built as it is written.
bool exclusions_omit(Exclusions exclusions, const Node *node);
// Drops from the board what they leave out, and sets `is_omitted` of the sites in such code.
void exclusions_apply(Arena *arena, Exclusions exclusions, MutantSchema *schema);

// Appends the names that the site's switches use and its own code does not.
void site_new_names(Arena *arena, const Site *site, Strs *names);
// Whether a name in the tree is spelled so.
bool code_names(const Node *tree, Str name);
