// What the name of a file in a folder of cases says about it.
#pragma once

#include "base/str.h"

typedef enum { ROLE_INPUT, ROLE_OUTPUT, ROLE_STATUS, ROLE_NONE } CaseRole;

typedef struct {
    CaseRole role;
    Str name;          // of its case; empty for a file such as input.txt
    bool by_extension; // as in 1.in, and not as in input1.txt
} CaseName;

// `folder_role` is that of the sub-folder which holds the file, or ROLE_NONE.
CaseName case_name_of_file(const char *file, CaseRole folder_role);
// The role of the files in a sub-folder such as input/.
CaseRole case_role_of_folder(const char *folder);

// As strcmp, but runs of digits count by their value.
int case_name_order(const char *a, const char *b);
