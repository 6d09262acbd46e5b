// One way in which a build compiles a C file.
#pragma once

#include "text/source.h"

typedef struct {
    Strings flags;
    Source includer; // a C file that includes it, as far as that line; its path may be NULL
    bool is_guess;   // the build was not seen to read the file
} Compilation;

typedef Array(Compilation) Compilations;
