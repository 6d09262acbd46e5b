// Reading, from why a test or a command failed, what it did not find on this machine.
#pragma once

#include "lang/unit.h"

typedef enum {
    MISSING_NOTHING,
    MISSING_PACKAGE,
    MISSING_LIBRARY,
    MISSING_HEADER,
    MISSING_PROGRAM,
    MISSING_VARIABLE,
} MissingKind;

typedef struct {
    MissingKind kind;
    const char *name;
    const Language *language; // of a package
} Missing;

// The package, library, header or program that a message says is not there.
Missing missing_dependency(Arena *arena, Str message);
// An unset environment variable that a message complains of. A name in capitals counts as one when
// the message calls it so, or when `code` reads it from the environment and does not set it.
Missing missing_variable(Arena *arena, Str message, Sources code);
// What the user can do about what is missing, as a hint.
const char *missing_remedy(Arena *arena, Missing missing);
// Names what is missing, as in "the program git".
const char *missing_describe(Arena *arena, Missing missing);
