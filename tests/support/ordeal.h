// A project of tests/projects/hazards, with things around it that must come to no harm.
#pragma once

#include "support/darn.h"
#include "support/machine.h"
#include "support/server.h"

#include <sys/types.h>

// Overlay or copy, as this user or, when that is root, as an ordinary one.
enum { WAY_COPY = 1, WAY_NOBODY = 2, WAY_COUNT = 4 };

typedef struct Ordeal Ordeal;

struct Ordeal {
    size_t test; // its place in the list
    unsigned way;
    bool is_thorough;
    const char *folder; // holds all the rest
    const char *root, *outside, *temporary;
    const char *before; // the contents of the first two
    Server port, socket;

    const char *program; // during a run, a path to the binary that any user can take

    // These may be set before a run.
    const char *binary;
    unsigned lacks;
    const char *disk; // the options of a tmpfs for TMPDIR
    // Runs beside darn, in its parent process. All that darn leaves must then end by itself.
    void (*meddle)(const Ordeal *ordeal, pid_t darn);
    uint64_t seed; // for that
};

typedef struct {
    const char *name, *hazard;
    CMUnitTestFunction run;
} OrdealTest;

// Runs each test with a new `*ordeal`: in one of the ways, or with the argument `all` in every one.
// A further argument chooses tests by a pattern. Returns an exit status.
int ordeal_run_tests(const OrdealTest *tests, size_t count, Ordeal *ordeal, int argument_count,
                     char **arguments);

// Runs darn with `words`. The test fails if a process or a scratch folder is left.
Ran ordeal_run(Ordeal *ordeal, Strings words);
const char *ordeal_contents(const Ordeal *ordeal);
// No file has changed, and no server was reached.
void ordeal_assert_unharmed(const Ordeal *ordeal);
// Adds lines to darn.yml.
void ordeal_configure(Ordeal *ordeal, const char *lines);
// Whether the failing case meets the hazard, as it does at first, or only wrong candidates do.
void ordeal_aim_the_slip(Ordeal *ordeal, bool meets_hazard);
