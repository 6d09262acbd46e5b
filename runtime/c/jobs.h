// How tools/jobs.c watches the jobs of a parallel make for a race.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// A file with room for JOB_FILES of JobFile, which all of the build's processes map. The first to
// see a race removes it, and no program starts after that.
#define JOBS_VARIABLE "DARN_JOBS"
// make sets this for each recipe: the absolute paths of the targets that have led to it through
// recursive makes, and its own, each after JOB_SEPARATOR. A job is known by a hash of that.
#define JOB_VARIABLE "DARN_JOB"
#define JOB_SEPARATOR "|"

enum { JOB_FILES = 1 << 18 };

// What the jobs have done with one path of the project. 0 is no job.
typedef struct {
    _Atomic uint64_t path; // a hash
    _Atomic uint32_t reader, writer;
    _Atomic int32_t writing_process;
    atomic_bool is_makefile;
} JobFile;
