// The values of all features on some samples. One table has a row for each sample. Each of the
// others has a row for each part of one kind, and serves atoms of the form "some part is ...".
#pragma once

#include "explain/bits.h"
#include "explain/outlook.h"

// A test of a text against a constant, other than equality.
typedef struct {
    Say say;
    const Phrase *needle;
} Trait;

typedef Array(uint16_t) TraitList;

typedef struct {
    const Phrase *feature;
    char sort;       // as in SayFacts
    uint32_t *ids;   // by row: 0 where it is absent, else the index of its value
    size_t values;   // including the unused index 0
    double *numbers; // in rising order; a truth is 0 or 1
    double *costs;   // of the numbers as constants
    Str *texts;
    TraitList *traits; // that each text has
    bool has_absent;
} Column;

typedef struct {
    const Kind *kind; // NULL when the rows are the samples
    size_t rows;
    uint32_t *starts; // the first row of each sample, and the end of the last
    Array(Column) columns;
} Table;

typedef struct {
    Arena *arena;
    Evidence *evidence; // for the subject, scratch memory, and whether it has ended
    Samples samples;
    Bits all; // of them
    Values constants;
    Str bytes;    // that seem to matter, the likeliest first
    Map familiar; // texts
    Array(Trait) traits;
    Array(Table) tables; // the first is that of the samples
} Tables;

// A literal, which is cheap if the subject's source or its grammar has it.
const Phrase *tables_literal(const Tables *tables, Str text);

// With `uses_subject`, some features need it, and it is run on parts of the samples.
const Tables *tables_new(Arena *arena, Evidence *evidence, Samples samples, bool uses_subject);
