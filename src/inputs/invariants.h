// Likely invariants: what all examples have in common. Where nobody has declared the inputs, one
// that breaks such an invariant may well be invalid, so what a program does on it is poor evidence.
#pragma once

#include "inputs/domain.h"

typedef struct Invariants Invariants;

// NULL when the inputs are declared, or have no fields. With `limits_size`, numbers and lists also
// stay about as small as the examples'.
const Invariants *invariants_learn(Arena *arena, const Domain *domain, bool limits_size);
// Whether an input keeps them all. With NULL, any does.
bool invariants_hold(const Invariants *invariants, Arena *arena, Input input);
