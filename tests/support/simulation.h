// Stand-ins for a project under repair, so that the search core runs with no process or build.
// Everything here lives in test_arena().
#pragma once

#include "base/random.h"
#include "repair/validate/decide.h"

typedef struct {
    Verdict verdict;     // a failure is at distance 1
    const char *reaches; // an 'x' for each mark that it reaches, and otherwise '.'
    const char *file;
    uint64_t effort;
} SimulatedTest;

// The spectrum of these tests, with a suite and a baseline that agree. It is not yet summarised.
Spectrum *simulated_spectrum(const SimulatedTest *tests, size_t count);
// Tests that pass or fail, and reach each mark, at random. The first fails.
SimulatedTest *simulated_tests(Random *random, size_t count, size_t marks);

// A decider for a summarised spectrum, which shares verdicts. simulated_decider_close ends it.
Decider simulated_decider(const Spectrum *spectrum, const CandidateExecutor *executor);
void simulated_decider_close(Decider *decider);

const Unit *simulated_unit(const char *python);

enum { SIMULATED_VARIABLES = 3, SIMULATED_MOST_TURNS = 4 };

// A hole among the variables a, b and c: in place of the condition `a < b`, or of the value `a +
// c`.
typedef struct {
    Maker maker;
    const Node *variables[SIMULATED_VARIABLES];
    const Site *site;
    Candidate candidate;
} SimulatedHole;

SimulatedHole simulated_hole(bool is_condition);
// A comparison of two variables, or of a variable with 0 or 1.
const Node *simulated_comparison(const SimulatedHole *hole, Random *random);
// A sum, difference or product of two variables, or of a variable and 1 or 2.
const Node *simulated_arithmetic(const SimulatedHole *hole, Random *random);

typedef struct {
    int64_t variables[SIMULATED_VARIABLES];
    size_t turns; // how often the site is evaluated, at most
} SimulatedInput;

SimulatedInput simulated_input(Random *random, size_t most_turns);

typedef struct {
    SiteRecord record;
    const char *results; // the values that the site gave, as text
} SimulatedRun;

// Runs a loop around the hole, in which the variables and the end depend on what the formula gives.
// It evaluates the formula by itself, not as darn does.
SimulatedRun simulated_run(const SimulatedHole *hole, const Node *formula, SimulatedInput input);
// A pass when the run gave the same values as the intended one.
Judgement simulated_judgement(SimulatedRun run, SimulatedRun intended);
