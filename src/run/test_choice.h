// Running some of a project's tests ahead of the others, before any run has found them.
#pragma once

#include "run/runner.h"

// What is known of a test, or with neither `name` nor `title` of all those in a file. Any field may
// be NULL, and there may be no such test.
typedef struct {
    const char *name;  // as its probe has it
    const char *file;  // relative to the root
    const char *title; // of its definition, as in "Stack.test_push" or "pushes"; or its probe's
} TestName;

typedef Array(TestName) TestNames;

typedef struct TestChooser {
    // The tests that failed when the user last ran them, by the runner's own record.
    TestNames (*failed_last)(Arena *arena, const Target *target);
    // The tests that have failed in the run that finds them, which another thread may still be
    // making in `box`.
    TestNames (*failed_so_far)(Arena *arena, const Target *target, const Box *box);
    // A test pattern that chooses it, and perhaps some more; NULL when there is none.
    const char *(*pattern_for)(Arena *arena, const Target *target, TestName test);
    // How many tests have ended in the run that `failed_so_far` speaks of. May be NULL.
    size_t (*count_so_far)(const Box *box);
    // The programs that run the tests, and the folders of their packages; any may be missing. NULL
    // unless stored probes can stand for a run that finds the tests.
    Strings (*installation)(Arena *arena, const Target *target);
} TestChooser;

// Changes with the environment, and when a package or an interpreter is installed or removed.
uint64_t test_choice_hash_surroundings(const Target *target);

// For a runner whose results pass through darn as they come: notes a failure on the box's shelf.
void test_choice_note_failure(Arena *arena, const Box *box, TestName test);
// Its `failed_so_far`.
TestNames test_choice_noted_failures(Arena *arena, const Target *target, const Box *box);

// For such a runner too: notes that the run's `count`th test has ended.
void test_choice_note_count(Arena *arena, const Box *box, size_t count);
// Its `count_so_far`, which may be a few tests behind.
size_t test_choice_noted_count(const Box *box);

// A record that another program has written; empty unless it is a regular file.
Str test_choice_read(Arena *arena, const char *folder, const char *path);

// A file's name without its extensions and what marks it as a test's, as in "stack" for
// "tests/test_stack.c" or "stack.spec.ts". Empty when nothing else is left.
Str test_choice_topic(const char *path);
