// What the name of a file in a folder of cases says about it.
#pragma once

#include "base/str.h"

typedef enum { CASE_ROLE_INPUT, CASE_ROLE_OUTPUT, CASE_ROLE_STATUS, CASE_ROLE_NONE } CaseRole;

typedef struct {
    CaseRole role;
    Str name;          // of its case; empty for a file such as input.txt
    bool by_extension; // as in 1.in, and not as in input1.txt
} CaseName;

// `folder_role` is that of the sub-folder which holds the file, or CASE_ROLE_NONE.
CaseName case_name_of_file(const char *file, CaseRole folder_role);
// The role of the files in a sub-folder such as input/.
CaseRole case_role_of_folder(const char *folder);

// Whether a file is plainly no part of a case, as a README, a picture or source code.
bool case_name_is_harmless(const char *file);
// Whether a file only looks like part of a case, as a.out does.
bool case_name_is_of_a_build(const char *file);

// A reading of a path that takes a word for a role from anywhere in it, and knows more such words.
typedef struct {
    CaseRole role;
    bool may_be_input; // it has no role, and is named like data
    const char *name;  // the path without those words and a usual extension
    const char *key;   // equal for the files of one case
} LooseName;

// Each reads a name as the one before does, and more.
typedef enum {
    LOOSE_WORDS,
    LOOSE_FILLERS,    // the key leaves out leading zeros and words such as "test"
    LOOSE_RARE_WORDS, // single letters, words such as "good", and joined ones as in "testin"
} Looseness;

LooseName case_name_loosely(Arena *arena, const char *path, Looseness looseness);
// The path without its extension, if that is one of data, or NULL.
const char *case_name_of_data(Arena *arena, const char *path);

// As strcmp, but runs of digits count by their value.
int case_name_order(const char *a, const char *b);
