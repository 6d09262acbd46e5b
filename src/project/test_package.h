// A JavaScript package that holds only the tests of sources that lie beside it.
#pragma once

#include "base/str.h"

// When `folder` is such a package and has a test script, the folder above it that holds those
// sources too: the root of its workspace or its repository. Otherwise NULL.
const char *test_package_root(Arena *arena, const char *folder);
