// The values of all features on some samples. One table has a row for each sample. Each of the
// others has a row for each part of one kind, and serves atoms of the form "some part is ...".
#pragma once

#include "explain/learn/bits.h"
#include "explain/learn/features.h"

// A test of a text against a constant, other than equality.
typedef struct {
    ExprOp op;
    const Expr *needle;
} FeatureTrait;

typedef Array(uint16_t) FeatureTraitIds;

typedef struct {
    const Expr *feature;
    char sort;       // as in ExprOpFacts
    uint32_t *ids;   // by row: 0 where it is absent, else the index of its value
    size_t values;   // including the unused index 0
    double *numbers; // in rising order; a condition is 0 or 1
    double *costs;   // of the numbers as constants
    Str *texts;
    FeatureTraitIds *traits; // that each text has
    bool has_absent;
} FeatureColumn;

typedef struct {
    const PartKind *kind; // NULL when the rows are the samples
    size_t rows;
    uint32_t *starts; // the first row of each sample, and the end of the last
    Array(FeatureColumn) columns;
} FeatureTable;

typedef struct {
    Arena *arena;
    Evidence *evidence; // for the subject, scratch memory, and whether it has ended
    EvidenceSamples samples;
    Bits all; // of them
    Values constants;
    Str bytes;    // that seem to matter, the likeliest first
    Map familiar; // texts
    Array(FeatureTrait) traits;
    Array(FeatureTable) tables; // the first is that of the samples
} FeatureTables;

// A literal, which is cheap if the subject's source or its grammar has it.
const Expr *feature_tables_literal(const FeatureTables *tables, Str text);

// With `uses_subject`, some features need it, and it is run on parts of the samples.
const FeatureTables *feature_tables_new(Arena *arena, Evidence *evidence, EvidenceSamples samples,
                                        bool uses_subject);
