// The version of a subject that is known to be right, as a subject of its own.
#pragma once

#include "repair/specimen.h"

// It must not move once it is open.
typedef struct {
    Config config;
    Session *session;
    Program program;
    Specimen specimen;
} Reference;

// `subject` has a reference. Close it even when this fails.
MUST_CHECK Error *reference_open(Arena *arena, const Config *subject, uint64_t seed, Stop *stop,
                                 Reference *reference);
// Takes a zeroed one.
void reference_close(Reference *reference);
