// What the files that find a project's tests share.
#pragma once

#include "run/project/project.h"
#include "run/results/reports.h"

typedef struct {
    Arena *arena;
    const Target *target;
    Box *box;
    const Build *build;
    const PlainRun *run;
    Reports *reports;
    Map done;           // the names of the invocations that have run
    bool names_program; // a --test pattern matches an invocation, and not only a test within one
} Discovery;

// Runs a test after the tests that it follows, unless `done` holds their names. Adds to `done`. As
// in CTest, a test fails with STATUS_NOT_RUN when the set-up of one of its fixtures has failed.
MUST_CHECK Error *project_run_in_turn(Arena *arena, const Target *target, Box *box,
                                      const Build *build, const Invocation *invocation,
                                      const PlainRun *run, Map *done, Outcome *outcome);
// The first plain run, which finds the tests.
MUST_CHECK Error *project_discover(Arena *arena, const Target *target, Box *box, const Build *build,
                                   const PlainRun *run, Reports *reports);

// Sets `names_program`, before any of the invocations runs.
void discovery_choose(Discovery *discovery, Invocations invocations);
// Whether the invocation may hold a test that --test asks for.
bool discovery_may_want(const Discovery *discovery, const Invocation *invocation);
// Learns what it can of the invocation's framework without running a test.
MUST_CHECK Error *discovery_prepare(const Discovery *discovery, Invocation *invocation);
// Runs the invocation, after those that it follows.
MUST_CHECK Error *discovery_run(Discovery *discovery, const Invocation *invocation,
                                Outcome *outcome);
// Reports the tests that the invocation ran.
MUST_CHECK Error *discovery_add_probes(Discovery *discovery, Invocation *invocation,
                                       Outcome outcome);
void discovery_add_skipped(const Discovery *discovery, const Invocation *host, const char *name,
                           Str why);

// Takes the test programs that the build linked for the tests, since `idle`, the project's own way
// to run tests, runs none.
MUST_CHECK Error *discover_linked(Discovery *discovery, const char *idle);
// Finds the tests that CTest or Meson lists.
MUST_CHECK Error *discover_listed(Discovery *discovery, const Recipe *recipe);
// Finds the test programs that the test command starts. The command is a test too.
MUST_CHECK Error *discover_started(Discovery *discovery, const Recipe *recipe);
