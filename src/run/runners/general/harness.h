// What darn knows of a test runner for which it has no worker: how to ask it for a report, and how
// to run a part of its tests. All of it is tried before it is relied on, so a row that does not fit
// some version costs only speed.
#pragma once

#include "base/str.h"

// Lists have single spaces between their words. A {} stands for the folder of darn's scripts.
typedef struct {
    const char *title;
    const char *package;  // on npm, or NULL
    long least_major;     // the first version that the row is for
    const char *programs; // the names by which a command calls it
    const char *flags;    // ask for TAP or JUnit XML, and for nothing that measures or shuffles
    const char *preload;  // a module of darn's that prints TAP for it, or NULL
    const char *options;  // those that take the next word as their value
    const char *one_test; // followed by a title, it runs that test alone; may be NULL
    // Tells failures that are no tests: parts of their titles with | between, or their message. May
    // be NULL.
    const char *errors;
    const char *timeout; // a part of the message for a test that it has given up on; may be NULL
    // The packages that hold all its state, so that one process can run test files again and again
    // by loading those anew. May be NULL.
    const char *reloaded;
    bool takes_files;       // its operands are test files
    bool files_are_scripts; // `node FILE` runs one
    bool is_serial;         // one test runs at a time, and its result is printed before the next
    bool nests_assertions;  // see tap_results
} Harness;

// The harness that a program is, in the version that code in `folder` would get; or NULL.
const Harness *harness_called(Arena *arena, const char *folder, const char *program);
// The harness whose test files are scripts, and on which the package in `folder` depends; or NULL.
const Harness *harness_of_scripts(Arena *arena, const char *folder);
// Appends the harness's flags, for darn's runtime in that folder.
void harness_add_flags(Arena *arena, const Harness *harness, const char *runtime,
                       Strings *arguments);
