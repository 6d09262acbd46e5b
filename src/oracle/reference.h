// The reference as a subject of its own, and the outputs that it gives to cases without one.
#pragma once

#include "oracle/session.h"

// `subject` has a reference, which takes the place of its first file. One outside the project
// stands alone.
Config reference_config(Arena *arena, const Config *subject);
// Says in an error that it is about the reference. Takes NULL.
Error *reference_error(Arena *arena, Error *error);

// Runs the reference on each case that lacks an output. No file is written.
MUST_CHECK Error *reference_supply_outputs(Arena *arena, const Target *target, Stop *stop,
                                           Suite *suite);
