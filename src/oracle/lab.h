// All that one job needs to ask what a variant does on a probe: the target, its suite and the
// lanes.
#pragma once

#include "oracle/set_aside.h"
#include "oracle/subject.h"
#include "oracle/suite.h"
#include "project/workspace.h"
#include "run/lane.h"

// What a variant did, built and run the user's own way.
typedef struct {
    Build build;
    Outcome *outcomes;     // by probe
    Judgement *judgements; // by probe; VERDICT_BROKEN for one that was not run
    size_t failing;
    Asker asker; // for the duties that darn made
} Examination;

typedef struct {
    Target target;
    Suite suite;
    Workspace *workspace;
    Stop *stop;
    Lane *lanes;
    size_t lane_count;
    // For a subject, one more lane, which builds specimens without disturbing a search. It is the
    // first lane where no other can build.
    Lane *spare;
    Examination baseline;     // of the unedited project
    Reports skipped;          // by the baseline, in which they are no probes
    Strings run_notes;        // of the baseline; see lab_notes
    const char *why_no_tests; // when tests that were detected beside a subject cannot run
    Strings hindrances;       // how the box made the baseline fail, and which settings would help
    SetAsides set_aside;      // the tests that the box kept from passing; see oracle/hindrance.h
    size_t flavour;           // of the switched builds of specimens
    Map unsearched;           // the names of failing tests that only confirm patches
    Map heeded; // the names of passing tests that filter candidates, however far or slow they are
} Lab;

// Close it even when opening fails.
MUST_CHECK Error *lab_open(Arena *arena, const Config *config, size_t lanes, uint64_t seed,
                           Stop *stop, Lab *lab);
// Likewise, and a subject is joined by the project's tests; see run/mixed.h.
MUST_CHECK Error *lab_open_whole(Arena *arena, const Config *config, size_t lanes, uint64_t seed,
                                 Stop *stop, Lab *lab);
void lab_close(Lab *lab);

// Builds and runs the project with `files` laid over it, finds its tests and sets `baseline`. A
// file whose bytes are NULL is deleted. When `is_hasty`, once one case is shown to hang, others
// that seem to are not waited for. A probe that runs out of time may be only slow; see
// repair/hangs.h. A build that fails is an ERROR_PROJECT.
MUST_CHECK Error *lab_take_baseline(Lab *lab, Arena *arena, Sources files, bool is_hasty);

// What the runner has to tell the user, from detection and from the baseline's build and run.
Strings lab_notes(const Lab *lab, Arena *arena);

// Runs some of the user's tests and cases again, each for up to `seconds`, in place of their run in
// the examination.
MUST_CHECK Error *lab_examine_again(const Lab *lab, Arena *arena, Indexes probes, double seconds,
                                    Examination *examination);

// Lets the suite grow by that many probes. Call it before any array by probe is made.
void lab_make_room(Lab *lab, Arena *arena, size_t probes);
// Adds a probe, with what the unedited project did on it.
void lab_add_duty(Lab *lab, Arena *arena, const Duty *duty, const Outcome *outcome);
// Performs a duty in fresh processes, on the examination's build, which the lane made last.
MUST_CHECK Error *lab_perform(const Lab *lab, Lane *lane, Arena *arena, Examination *examination,
                              const Duty *duty, Outcome *outcome);

// The ERROR_PROJECT for a build that failed.
Error *lab_build_error(const Lab *lab, Arena *arena, const Build *build);
// Runs the subject once in a fresh process, on the build that the lane made last.
MUST_CHECK Error *lab_run_input(const Lab *lab, Lane *lane, Arena *arena, const Build *build,
                                const Probe *probe, Outcome *outcome);

// Builds a variant and runs the probes in `order`. With `stops_early`, it may stop at the first
// failure.
MUST_CHECK Error *lab_examine(const Lab *lab, Lane *lane, Arena *arena, Sources files,
                              Indexes order, bool stops_early, Examination *examination);

// Goes on to run those of `order` that have not run, before the lane builds anything else.
MUST_CHECK Error *lab_examine_more(const Lab *lab, Lane *lane, Arena *arena, Indexes order,
                                   bool stops_early, Examination *examination);

// Whether a probe failed on the unedited project. A flaky one counts as neither passing nor
// failing.
bool lab_was_failing(const Lab *lab, size_t probe);
// False for a failing test that no edit is expected to mend.
static inline bool lab_is_searched(const Lab *lab, size_t probe) {
    return !map_get(&lab->unsearched, str_of(lab->suite.probes.items[probe].name));
}
// Every probe that is not flaky and that fresh processes confirm, those that failed first.
Indexes lab_order(const Lab *lab, Arena *arena);
// Marks a probe as flaky. It is not run again.
void lab_set_aside(const Lab *lab, size_t probe);
// How many probes failed on the unedited project.
size_t lab_count_failing(const Lab *lab);
// The seconds that a probe gets in a hasty run, in any other, and when it seems to be only slow.
// All three are `timeout` where that is set.
double lab_hasty_limit(const Lab *lab);
double lab_patient_limit(const Lab *lab);
double lab_longest_limit(const Lab *lab);

typedef Error *LabTask(void *context, size_t task, Lane *lane, Arena *scratch);

// Runs the tasks on all lanes, until one fails. `scratch` is emptied before each.
MUST_CHECK Error *lab_run_tasks(const Lab *lab, Arena *arena, size_t tasks, LabTask *run,
                                void *context);
// Rests every lane.
void lab_rest(const Lab *lab);
