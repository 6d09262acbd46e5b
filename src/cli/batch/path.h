// One PATH of a batch.
#pragma once

#include "cli/batch/results.h"
#include "cli/batch/secrecy.h"
#include "cli/job.h"

// What all PATHs of a batch have in common.
typedef struct {
    Options options;
    Tag tag;         // without a number and a stamp
    Strings outputs; // the files that the batch writes: absolute, with no links
    Scratch scratch; // holds the scratch folders of all PATHs
    Secrecy secrecy;
} Course;

// The caller closes `scratch` if it has a path, even when this fails.
MUST_CHECK Error *course_open(Job *job, Course *course);

// Names the files that are passed over, once for each folder of cases.
void course_note_cases(Job *job, const Course *course);

// Repairs the PATH of that number as a job that starts now, and gives its row as a line. Call it in
// a process of its own.
Str batch_path_run(Arena *arena, const Course *course, size_t number);
// The line of a PATH that has no result.
Str batch_path_error(Arena *arena, const Course *course, size_t number, const Error *error,
                     bool is_finished);
// The stamp that its row would get now.
uint64_t batch_path_stamp(const Course *course, size_t number);

// resume.c: sets the spot of each of the PATHs with these numbers that need not run again. Refuses
// a file with results that this batch would lose.
MUST_CHECK Error *resume_find(Arena *arena, const Course *course, const LineFile *file,
                              Indexes numbers, Spot *spots);
