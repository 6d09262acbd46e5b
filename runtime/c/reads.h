// The file in which tools/reads.c lists the paths that a build looks at. All of the build's
// processes map it.
#pragma once

#include <stdint.h>

#define READS_VARIABLE "DARN_READS"

enum { READS_SLOTS = 1 << 17, READS_TEXT = 7 << 20 };

typedef enum {
    READ_LOOKS = 'l',    // asks whether it is there, and what it is
    READ_OPENS = 'o',    // reads a file, or lists a folder
    READ_COMPILES = 'c', // a compiler opens it
    READ_RUNS = 'r',
} ReadKind;

typedef struct {
    uint64_t used;              // bytes of `text`
    uint64_t is_partial;        // there was no room, or a program ran that could not be watched
    uint64_t seen[READS_SLOTS]; // hashes of the entries
    char text[READS_TEXT];      // each entry is a ReadKind, an absolute path and a NUL
} Reads;
