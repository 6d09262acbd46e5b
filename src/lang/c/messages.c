// What compilers, linkers and build systems print.
#include "lang/c/c.h"

static const char *const build_errors[] = {
    ": error",   ": fatal error",          "undefined reference to", "CMake Error",
    ": ERROR: ", "multiple definition of", "cannot find -l",         NULL};

const LanguageMessages c_messages = {.build_errors = build_errors};
