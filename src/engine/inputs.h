// What `darn inputs` works with: a grammar, and perhaps a condition on its inputs.
#pragma once

#include "engine/engine.h"
#include "explain/isla.h"
#include "explain/saved.h"

typedef struct {
    const char *explanation, *constraint; // files; either may be NULL
    bool replaces_grammar; // the configured grammar is used in place of the explanation's
    bool only_grammar;     // no input will be judged
} SieveRequest;

typedef struct {
    const Request *request;
    Saved saved;            // from the file; else only its grammar, examples and `is_arguments`
    const Domain *domain;   // where the inputs have fields
    Constraint *constraint; // at most one of these two is the condition
    const Formula *formula;
    const Contrast *subject; // of `versions`, where the formula needs them and they can run
    struct ExplainSubject *versions;
    Strings notes; // for the user
} Sieve;

// Without an explanation, the grammar is the configured one, or else derived from what is known of
// the inputs. Close it even when this fails.
MUST_CHECK Error *sieve_open(Arena *arena, const Request *request, const SieveRequest *what,
                             Sieve *sieve);
void sieve_close(Sieve *sieve);

// Distinct inputs for which the condition is as wanted.
MUST_CHECK Error *sieve_generate(const Sieve *sieve, Arena *arena, size_t count, bool wanted,
                                 Solutions *solutions);

typedef enum { MATCH_FALSE, MATCH_TRUE, MATCH_INVALID } Match;

// `what` names the input in a message. An input beyond the parser's limits is an ERROR_INPUT.
MUST_CHECK Error *sieve_match(const Sieve *sieve, Arena *arena, const char *what,
                              const Value *input, Match *match);
