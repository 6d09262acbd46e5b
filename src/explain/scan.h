// Finding the atoms that best tell two sets of samples apart.
#pragma once

#include "explain/table.h"

// The samples on which a formula should hold, and those on which it should not.
typedef struct {
    Bits yes, no;
} Task;

// A truth that the learner takes as a whole, and the samples on which it holds.
typedef struct {
    const Phrase *truth;
    Bits bits;
} Literal;

typedef Array(Literal) Literals;

// Both give literals each with its negation, and add the cells that they visit to `*cells`.

// Some dozens of atoms, and of "some part is ...".
Literals scan_tables(const Tables *tables, Task task, size_t *cells);
// A few variations of one "some part is ...".
Literals scan_around(const Tables *tables, Task task, const Phrase *some, size_t *cells);
