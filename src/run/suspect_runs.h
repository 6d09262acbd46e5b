// Which of the runs that a failing test made it has failed by, as far as what it printed shows: by
// a diff with a run's output, by a line that says "FAIL" after a run or names its file, or by
// stopping. This is a guess, which may order work and never gives a verdict.
#pragma once

#include "run/program_runs.h"

typedef struct {
    bool is_suspect;
    bool must_succeed; // what is wrong with it seems to be its status
    bool wants_zero;   // and the program's other runs show that no other status will do

    // Sums of the hashes of lines, which ignore their order and the white space around them: those
    // that the run gave, and what a diff adds. Either side of a diff may be the right one.
    uint64_t output, errors;
    uint64_t changes[2];
    size_t change_count;
} RunSuspicion;

// Whether it is known what is wrong with the run, and not only that it came before a failure.
static inline bool suspicion_is_evident(const RunSuspicion *suspicion) {
    return suspicion->must_succeed || suspicion->change_count > 0;
}

// `outcomes` and the result are by run. No run is a suspect when nothing points to one. A run whose
// output a suspect has taken in is a suspect too.
RunSuspicion *suspect_runs(Arena *arena, const RunLog *log, const Outcome *outcomes);

// Whether a suspect's outcome is what a diff says it should be, or no diff says anything.
bool suspicion_allows(const RunSuspicion *suspicion, const Outcome *outcome);
