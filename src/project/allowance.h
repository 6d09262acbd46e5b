// The `allow` section of darn.yml.
#pragma once

#include "project/settings.h"
#include "sandbox/permits.h"

// `root` is the project's, which stays out of reach whatever is allowed.
MUST_CHECK Error *allowance_read(Arena *arena, const AllowSection *allowance, const char *root,
                                 Permits *permits);
