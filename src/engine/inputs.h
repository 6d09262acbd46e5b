// What `darn inputs` works with: a grammar, and perhaps a condition on its inputs.
#pragma once

#include "engine/engine.h"
#include "explain/isla/constraint.h"
#include "explain/saved.h"

typedef struct {
    const char *explanation, *constraint; // files; either may be NULL
    bool replaces_grammar; // the configured grammar is used in place of the explanation's
    bool only_grammar;     // no input will be judged
} InputFilterRequest;

typedef struct {
    const EngineRequest *request;
    Saved saved;            // from the file; else only its grammar, examples and `is_arguments`
    const Domain *domain;   // where the inputs have fields
    Constraint *constraint; // at most one of these two is the condition
    const Formula *formula;
    const Comparator *subject; // of `versions`, where the formula needs them and they can run
    struct ExplainSubject *versions;
    Strings notes; // for the user
} InputFilter;

// Without an explanation, the grammar is the configured one, or else derived from what is known of
// the inputs. Close it even when this fails.
MUST_CHECK Error *input_filter_open(Arena *arena, const EngineRequest *request,
                                    const InputFilterRequest *what, InputFilter *filter);
void input_filter_close(InputFilter *filter);

// Distinct inputs for which the condition is as wanted.
MUST_CHECK Error *input_filter_generate(const InputFilter *filter, Arena *arena, size_t count,
                                        bool wanted, SolveResult *solutions);

typedef enum { MATCH_FALSE, MATCH_TRUE, MATCH_INVALID } InputMatch;

// `what` names the input in a message. An input beyond the parser's limits is an ERROR_INPUT.
MUST_CHECK Error *input_filter_match(const InputFilter *filter, Arena *arena, const char *what,
                                     const Value *input, InputMatch *match);
