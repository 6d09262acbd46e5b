// Finding the atoms that best tell two sets of samples apart.
#pragma once

#include "explain/learn/feature_tables.h"

// The samples on which a formula should hold, and those on which it should not.
typedef struct {
    Bits yes, no;
} ScanTask;

// A condition that the learner takes as a whole, and the samples on which it holds.
typedef struct {
    const Expr *condition;
    Bits bits;
} ScanLiteral;

typedef Array(ScanLiteral) ScanLiterals;

// Each scan returns literals together with their negations, in the tables' arena, and adds the
// number of cells that it visits to `*cells`.

// Some dozens of atoms, and of "some part is ...".
ScanLiterals scan_tables(const FeatureTables *tables, ScanTask task, size_t *cells);
// A few variations of one "some part is ...".
ScanLiterals scan_around(const FeatureTables *tables, ScanTask task, const Expr *some,
                         size_t *cells);
