// The builds that a later one may start from. A box keeps its last few switched builds on its
// shelf, and a plain one that has left something out. The store keeps a run's first switched
// builds.
#pragma once

#include "run/project/builder.h"

typedef struct {
    const char *archive; // NULL for the first build
    const char *origin;  // of the box that packed it; see sandbox/relocate.h
    bool needs_base;     // it comes from the store, and holds only what the first build lacks
    bool is_whole;       // it succeeded
    Strings changed;     // the files in which it differs from the build that is to be made
    Strings outputs;     // what the compiler has written since the first build
    Strings skipped;     // see wanted.h
    size_t slot;
} KeptBuild;

// The one from which the least has to be compiled. A plain build takes only one of the same files.
KeptBuild kept_nearest(const Builder *builder);
// Keeps the box's build, if a later one could start from it, and then sets its products' archive.
// `made` has its outputs and what it has skipped. With `is_current`, it is `start` as that was.
MUST_CHECK Error *kept_add(const Builder *builder, const KeptBuild *start, KeptBuild made,
                           bool is_current);
