// Running git's plumbing on a project's repository. It writes nothing there, and fetches nothing.
#pragma once

#include "sandbox/box.h"

typedef struct {
    Arena *arena;
    const char *root; // any folder of the repository
    const Stop *stop; // may be NULL
} GitRepository;

// `fixed` is darn's own text. Whatever comes from outside is one of `operands`. A git that fails is
// no error here.
MUST_CHECK Error *git_try(const GitRepository *repository, const char *fixed, Strings operands,
                          Str input, Finished *finished);
// The ERROR_INPUT for a git that failed.
Error *git_failed(const GitRepository *repository, const Finished *finished);
// Runs git for its stdout, with the arguments that git_try takes. A git that fails is an error.
MUST_CHECK Error *git_run(const GitRepository *repository, const char *fixed, Strings operands,
                          Str input, Str *output);
