// A folder of inputs with their expected outputs.
#pragma once

#include "project/config.h"

enum { CASES_LARGEST_FILE = 64 << 20 };

typedef struct {
    const char *name; // as in "3" for 3.in
    Str input;        // with LF line ends and no encoding mark
    Str expected;     // as saved, except that UTF-16 becomes UTF-8
    bool has_status;
    int status;
    bool lacks_output; // it has no file for `expected`
} Case;

typedef Array(Case) Cases;

// Loads every case in and below the folder, in natural order (2 before 10). No cases is an
// ERROR_PROJECT.
MUST_CHECK Error *cases_load(Arena *arena, const char *folder, Cases *cases);
// Loads the cases of the folder, and also each input that has no output; see Case.lacks_output.
MUST_CHECK Error *cases_load_inputs(Arena *arena, const char *folder, Cases *cases);
// A sentence that names the files which may be meant as cases and are none, or NULL.
const char *cases_note(Arena *arena, const Config *config);
// Whether a path has a word for an input or an output in it, as the files of cases do.
bool cases_may_include(Arena *arena, const char *path);
// The paths of its inputs, outputs and statuses; none when it cannot be listed.
Strings cases_files(Arena *arena, const char *folder);
