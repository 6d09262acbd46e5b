// Constraints in ISLa, the Input Specification Language: reading one, checking a tree against it,
// and making it the solver's goal.
#pragma once

#include "inputs/solve.h"

// Belongs to one thread at a time.
typedef struct Constraint Constraint;

// `name` is the file, for messages. What darn does not support is an error that names it. `grammar`
// and `stop` must outlive the constraint; `stop` may be NULL.
MUST_CHECK Error *constraint_open(Arena *arena, const char *name, Str bytes, const Grammar *grammar,
                                  const Stop *stop, Constraint **constraint);
// Takes NULL.
void constraint_close(Constraint *constraint);

// Fails only when it is stopped.
MUST_CHECK Error *constraint_holds(Constraint *constraint, Arena *arena, const GrammarTree *tree,
                                   bool *holds);
// The trees for which constraint_holds gives `wanted`.
SolveGoal constraint_goal(Constraint *constraint, Arena *arena, bool wanted);
