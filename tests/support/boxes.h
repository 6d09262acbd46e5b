// A fixture for tests of the workspace, which run with and without namespaces, as each kind of
// user.
#pragma once

#include "project/workspace.h"
#include "support/folder.h"
#include "support/machine.h"

// Long enough for anything that is meant to finish.
enum { PATIENCE = 60 };

typedef struct {
    Arena *arena;
    Stop *stop;
    const char *folder;  // holds the next three
    const char *root;    // has "main.txt" and "src/deep/code.txt"
    const char *outside; // has "precious.txt"
    const char *base;    // TMPDIR
    Permits permits;
    Workspace *workspace;
    Box *box; // the first of two
} Boxes;

int boxes_set_up(void **state);
int boxes_tear_down(void **state);
#define box_test(test) cmocka_unit_test_setup_teardown(test, boxes_set_up, boxes_tear_down)

// Runs the tests with each DARN_WORKSPACE, and when this is root, also as an ordinary user.
// Returns an exit status.
int boxes_run_tests(const struct CMUnitTest *tests, size_t count);
// Runs the tests as on a kernel that refuses those layers.
int boxes_run_tests_without(unsigned lacks, const struct CMUnitTest *tests, size_t count);

MUST_CHECK Error *boxes_try_open(Boxes *boxes);
// Opens the workspace, once the test has arranged the project.
Boxes *boxes_open(Boxes *boxes);
void boxes_close(Boxes *boxes);

Command boxes_shell(Boxes *boxes, const char *script);
Finished boxes_run(Boxes *boxes, const char *script);
// The output of a script that must succeed.
const char *boxes_output(Boxes *boxes, const char *script);

// Shell text that detaches a process, and goes on once that process has locked the file `name` in
// the shelf. Process numbers mean nothing across namespaces, so the lock shows whether it lives.
const char *boxes_stray(Boxes *boxes, const char *name);
// Opens that file, which must exist.
int boxes_stray_lock(Boxes *boxes, const char *name);
bool boxes_stray_lives(Boxes *boxes, const char *name);
