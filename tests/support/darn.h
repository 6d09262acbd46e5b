// Running the real binary on a copy of a project in tests/projects.
#pragma once

#include "support/expect.h"
#include "support/release.h"

#include <json-c/json.h>

typedef struct {
    const char *folder;                   // the working folder
    Strings arguments;                    // the first is searched for on PATH
    const char *environment;              // one "NAME=value", or NULL
    const char *cue;                      // SIGINT is sent once stderr holds this; may be NULL
    bool (*prepare)(const void *context); // runs in the new process; may be NULL
    const void *context;
} Launch;

typedef struct {
    int status; // 128 + N after signal N
    const char *output, *errors;
    json_object *json; // of the output's first line; NULL when that is no JSON object
} Ran;

#define WORDS(...)                                                                                 \
    ((Strings){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))})

// Runs a command to its end. The test fails if it leaves a process, or a file in its TMPDIR.
Ran launch(Launch how);
#define darn(folder, ...) launch((Launch){folder, WORDS(DARN_BINARY, __VA_ARGS__)})

// Parses one line of darn's JSON, with \udcXX as the byte that it stands for. The result lives
// until the test program ends.
json_object *darn_json(Str line);
// The value at a JSON pointer, such as "/patches/0/diff": a string as it is, anything else as
// compact JSON. The test fails when there is none.
const char *darn_field(json_object *json, const char *pointer);
#define assert_field(json, pointer, expected)                                                      \
    assert_string_equal(darn_field(json, pointer), expected)
// Checks the exit status, and shows all that was printed when it is another.
#define assert_status(ran, expected) assert_status_at(ran, expected, __FILE__, __LINE__)
void assert_status_at(Ran ran, int expected, const char *file, int line);

// Copies tests/projects/NAME to `folder`/`as`, and returns that path.
const char *project_copy(const char *name, const char *folder, const char *as);
// Gives a project the packages of tests/node as its node_modules.
void project_link_modules(const char *root);
// Every name, mode and byte beneath a folder, as text to compare.
const char *project_contents(const char *folder);
// Applies a diff with `git apply`.
void project_apply(const char *folder, const char *diff);
