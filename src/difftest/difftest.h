// The differential tester: any number of variants of one subject, kept warm and compared on inputs.
// It alone decides what counts as a difference, so that all commands agree.
#pragma once

#include "difftest/corpus.h"
#include "difftest/observe.h"

typedef struct Difftest Difftest;

typedef struct {
    VariantRequest variant;
    Nodes changed; // marked statements of its units; see Comparison.reaches_change
    // A variant that is open already, in place of the request; see variant_of_function. If it is
    // NULL too though the tester's others are not, `error` says why.
    Variant *part;
    Error *error;
} DifftestVariant;

typedef struct {
    Array(DifftestVariant) variants; // known by their indexes here
    ObserveOptions observed;
    bool locates_change; // a run that reaches no `changed` statement does not exercise the change
    // An input that each variant first runs on as the user would run it, which shows that it loads
    // and that warm runs can be trusted. If it is zeroed, both are taken for granted.
    Input sample;
    size_t jobs;        // for building, and for slow runs
    bool builds_singly; // as builds in the tree must, until the unedited project has built
    // May be NULL. With it, a call on a state that may be unreachable is no evidence when it ends
    // in a way that the code does not speak of. It may be filled in later.
    const Domain *domain;
} DifftestRequest;

// Builds the variants; see difftest_error. Either all of them are warm or none is. The tester and
// its comparisons live in `arena`. Where the runner builds in the tree, the session must have made
// a plain build before.
Difftest *difftest_open(Arena *arena, const DifftestRequest *request);
// Ends the variants and frees what they made. Takes NULL.
void difftest_close(Difftest *difftest);
// Builds one more variant, such as the reference, and gives its index.
size_t difftest_add(Difftest *difftest, const VariantRequest *request);
// Why a variant did not open, or NULL. One that does not build or load has an ERROR_PROJECT, and
// must not be run. The error lives until difftest_close.
Error *difftest_error(const Difftest *difftest, size_t variant);
// For runs that are no comparison. It lives until difftest_close.
Variant *difftest_variant(const Difftest *difftest, size_t variant);

// What one variant does on an input, which runs only the first time; NULL when it cannot be run.
// Different variants may be asked on different threads at once. The behaviour and any error live
// until difftest_close.
MUST_CHECK Error *difftest_run(Difftest *difftest, size_t variant, Input input,
                               const Behaviour **behaviour);
// Where the two differ, `old` runs again, and what varies between its own runs is no difference.
MUST_CHECK Error *difftest_compare(Difftest *difftest, size_t old, size_t new, Input input,
                                   const Comparison **comparison);
// Sets `comparisons`, by input. Noise that a later input shows is discounted for earlier ones too.
MUST_CHECK Error *difftest_compare_all(Difftest *difftest, size_t old, size_t new, Inputs inputs,
                                       const Comparison **comparisons);
// Two of the variants, as the learner sees them.
Comparator difftest_comparator(Difftest *difftest, size_t old, size_t new);

// A call once more, with all that a test of that variant needs, made in `arena`. Its `function` is
// NULL unless the call went through a hook and was answered.
MUST_CHECK Error *difftest_example(Difftest *difftest, size_t variant, Arena *arena, Input input,
                                   CallExample *example);

// The marked statements of a variant that its loading or some input ran, made in `arena`.
Nodes difftest_reached(const Difftest *difftest, size_t variant, Arena *arena);

// What the comparisons so far say about their own worth.
typedef struct {
    size_t noisy;      // those in which only noise differed
    size_t unsteady;   // those that are invalid because `old` ends in several ways
    bool has_returned; // some variant ended normally in one
    Str last_termination;

    // Of calls through a hook. The texts live as long as the comparisons.
    const char *why_invalid; // the first that could not be made
    const char *unseen;      // see Behaviour; of one that reached the change
    bool has_hidden;         // two differed only in Behaviour.hidden
    bool has_printed;
    Map globals; // the names of those that some call changed
} DifftestSummary;

DifftestSummary difftest_summary(const Difftest *difftest);
