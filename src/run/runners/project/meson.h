// Asking Meson what its list of tests leaves out.
#pragma once

#include "run/runners/project/discover.h"

// Runs `meson test` while the witness ends each test at its start, with `status`.
MUST_CHECK Error *meson_ask(const Discovery *discovery, const Recipe *recipe, int status,
                            MesonLog *log);
// Sets the time limits of the test setup, and the exit status that each test expects.
MUST_CHECK Error *meson_complete(const Discovery *discovery, const Recipe *recipe, Str listing,
                                 Invocations invocations);
