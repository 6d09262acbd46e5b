// Likely invariants: what all examples have in common. Where nobody has declared the inputs, one
// that breaks such an invariant may well be invalid, so what a program does on it is poor evidence.
#pragma once

#include "inputs/domain.h"

typedef struct Habits Habits;

// NULL when the inputs are declared, or have no fields. With `minds_size`, numbers and lists also
// stay about as small as the examples'.
const Habits *habits_learn(Arena *arena, const Domain *domain, bool minds_size);
// Whether an input keeps them all. With NULL, any does.
bool habits_kept(const Habits *habits, Arena *arena, Input input);
