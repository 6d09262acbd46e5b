// Many projects build their tests only on request, by an option such as ENABLE_TESTS.
#pragma once

#include "run/project/configured_build.h"

// Appends to the recipe's configure step the user's options, and those that switch the tests on.
// `text` declares the options: CMakeLists.txt, Meson's file of options, or configure.ac. Adds a
// note that names the options for further tests that stay off. Options among `given` are left to
// that list.
void test_options_add(Arena *arena, Str text, const ConfiguredBuild *configured, Strings given,
                      Recipe *recipe);
