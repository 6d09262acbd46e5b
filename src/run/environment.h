// The variables on which what darn has stored depends.
#pragma once

#include <stdint.h>

// The variables that only identify a terminal or a login. No build gets them, so that a build from
// one shell holds for the next.
extern const char session_variables[];

// A hash of the rest of the environment.
uint64_t environment_hash(uint64_t seed);
