// A results file: one row of JSON for each PATH, which says by itself where it belongs. So what a
// batch prints is such a file too. While a batch runs, rows are appended as they come, and of two
// for one PATH the later counts. When it is through, the file is put in order.
#pragma once

#include "os/line_file.h"
#include "report/json.h"

// The field "batch" of a row.
typedef struct {
    size_t number, paths; // its PATH, from 1, among those of all shards
    size_t shards;
    uint64_t list, flags; // hashes of all the PATHs, and of the flags that shape a result
    uint64_t stamp;       // a hash of what was judged; see stamp.h
    uint64_t cases;   // a hash of the cases that the PATHs share; 0 when it has its own, or none
    double seconds;   // the time that its search was allowed
    bool is_finished; // no signal cut it short
} BatchTag;

void batch_tag_put(Json *row, const BatchTag *tag);
// False when the row has none that is valid.
bool batch_tag_get(Json *row, BatchTag *tag);

// Where a row lies in a results file.
typedef struct {
    const LineFile *file; // NULL when there is none
    uint64_t offset;
} ResultsLocation;

// `row` lasts until it returns.
typedef Error *ResultsVisitor(void *context, Json *row, const BatchTag *tag,
                              ResultsLocation location);

// Visits each finished row. A half-written one is passed over, and any other line is an error.
MUST_CHECK Error *results_visit(Arena *arena, const LineFile *file, ResultsVisitor *visit,
                                void *context);
// The caller releases `*row`.
MUST_CHECK Error *results_read(Arena *arena, ResultsLocation location, Json **row);

// Opens the file of --output, and makes sure that it can be put in order later.
MUST_CHECK Error *results_open(Arena *arena, const char *path, LineFile *file);
MUST_CHECK Error *results_append(Arena *arena, LineFile *file, Str line, ResultsLocation *location);

// Makes the row that belongs at `index`, or NULL for none. Only the error outlives the call.
typedef Error *ResultsSource(void *context, Arena *arena, size_t index, Json **row);

// Replaces the file with `count` rows, in one step.
MUST_CHECK Error *results_rewrite(Arena *arena, const LineFile *file, size_t count,
                                  ResultsSource *source, void *context);
