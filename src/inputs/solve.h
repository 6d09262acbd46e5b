// Finding distinct texts of a grammar whose trees meet a goal, by local search.
#pragma once

#include "inputs/domain.h"
#include "os/stop.h"

// Each tree that it is given is the one that its text parses to.
typedef struct {
    void *context;
    // 0 when the tree meets the goal; else more, the farther it is from that.
    Error *(*distance)(void *context, Arena *arena, const GrammarTree *tree, double *distance);
    // Sets `*text`, which starts as the tree's, to one that is likely to be nearer. It need not be
    // in the grammar. May be NULL.
    Error *(*improve)(void *context, Arena *arena, Random *random, const GrammarTree *tree,
                      Str *text);
} SolveGoal;

typedef struct {
    const Grammar *grammar;
    SolveGoal goal; // with no `distance`, every tree meets it
    size_t count;
    uint64_t seed;
    Strs hints;           // texts to search from as well, such as known examples
    const Stop *stop;     // may be NULL
    double patience;      // it gives up after so many seconds with nothing new; 0 for never
    const Domain *domain; // whose fields the texts must fit too; may be NULL
} SolveProblem;

typedef struct {
    Strs texts;
    bool is_complete; // every text of the grammar was tried, so there are no others
} SolveResult;

// Fewer than `count` are no error. But for where time ends it, the result depends only on the
// problem.
MUST_CHECK Error *solve(Arena *arena, const SolveProblem *problem, SolveResult *solutions);
