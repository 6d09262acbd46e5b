// A failing test that starts the project's programs, taken apart into their runs. Each is far
// cheaper than the test, and those that it seems to fail by say where the fault is.
#pragma once

#include "repair/localise/spectrum.h"
#include "run/suspect_runs.h"

// What a run did.
typedef struct {
    Ending ending;
    int code;
    uint64_t hash;   // of all that it printed and wrote
    size_t failures; // lines of that which look like a test's failure
} RunResult;

// One run of the unedited version.
struct RunProfile {
    RunRecipe recipe;
    RunResult result;
    RunSuspicion suspicion;
    const uint64_t *reached; // a bit for each mark
    SpectrumLimits limits;
};

struct RunProfiles {
    Array(RunProfile) suspects; // those of least effort first; none when nothing points to any
    Array(RunProfile) others;
    bool is_complete; // the test runs switched code in no other run
    // By mark, up to 1: its suspicion among the runs. NULL without suspects.
    const float *suspicion;
    uint64_t steps; // of the suspects
    uint64_t test_steps;
    bool is_evident; // a diff or a status shows what is wrong with one of them
};

typedef enum { SUSPECTS_NONE, SUSPECTS_GUESSED, SUSPECTS_EVIDENT } SuspectsKind;

// SUSPECTS_EVIDENT when all failing probes have such, and SUSPECTS_GUESSED when one has others.
SuspectsKind spectrum_suspects(const Spectrum *spectrum);

// Sets `*profiles` from the log that the lane's last trial has left, and to NULL when there is
// none. `trial` is that trial, which covers, and `test` is its outcome. The result lives in `kept`.
MUST_CHECK Error *runs_measure(const Spectrum *spectrum, Lane *lane, const Trial *trial,
                               const Outcome *test, Arena *kept, Arena *scratch,
                               const RunProfiles **profiles);

// Makes a run again, with the settings of a trial of its test.
MUST_CHECK Error *run_replay(Lane *lane, Arena *arena, Trial trial, const RunProfile *run,
                             Outcome *outcome);
RunResult run_result_of(Arena *arena, const Outcome *outcome);
bool run_results_equal(RunResult a, RunResult b);
