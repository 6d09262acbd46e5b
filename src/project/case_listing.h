// Sorting the files in and below a folder into cases, by their names alone.
#pragma once

#include "base/error.h"
#include "project/case_name.h"

// The files of one case. An input or an output may be missing.
typedef struct {
    const char *name; // as in "3", or "hidden/3" for one in a sub-folder
    Strings paths[CASE_ROLE_NONE];
    bool by_extension;
    bool is_nested; // in a sub-folder other than one such as input/
} CaseFiles;

typedef struct {
    Array(CaseFiles *) groups; // in natural order
    Strings others;            // files that have no role, and may yet be meant as part of a case
} CaseListing;

MUST_CHECK Error *case_listing_take(Arena *arena, const char *folder, CaseListing *listing);
// Whether it has an input and an output.
bool case_files_are_whole(const CaseFiles *files);
