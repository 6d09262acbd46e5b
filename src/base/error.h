// A failure of the input or the environment. Functions that can fail return one, or NULL.
// Broken user code is data, not an error, and our own bugs are assertions.
#pragma once

#include "base/str.h"

typedef enum {
    ERROR_INPUT,   // bad usage, configuration or input file
    ERROR_PROJECT, // the project does not build, its tests cannot be run, or there are none
    ERROR_STOPPED, // the budget ran out, or the job was cancelled
    ERROR_MACHINE, // it has refused or killed something, which says nothing about the project
} ErrorKind;

typedef struct {
    ErrorKind kind;
    const char *message; // the cause, with file and line where they are known
    const char *hint;    // the remedy
} Error;

#define MUST_CHECK __attribute__((warn_unused_result))

PRINTF_LIKE(4)
__attribute__((returns_nonnull)) Error *error_new(Arena *arena, ErrorKind kind, const char *hint,
                                                  const char *pattern, ...);
// The same error in another arena. NULL stays NULL.
Error *error_copy(Arena *arena, const Error *error);
// The first line of its message, without a colon that led to the rest.
const char *error_headline(Arena *arena, const Error *error);

// Returns the error of `call` from the calling function.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        Error *failure_ = (call);                                                                  \
        if (failure_)                                                                              \
            return failure_;                                                                       \
    } while (0)
