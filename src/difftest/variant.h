// One version of a subject, kept warm on a lane of its own so that it can run on any input.
#pragma once

#include "difftest/caller.h"
#include "oracle/session.h"

// A function that gets a hook.
typedef struct {
    const Node *node;    // NULL where the version lacks it
    const Node *watched; // these two are as in VariantRequest
    Nodes atoms;
} VariantFunction;

typedef struct {
    const Session *session;
    Lane *lane;           // which nothing else uses while the variant runs
    Sources files;        // laid over the project
    Units units;          // the parsed sources, with those files' text; with none it runs plainly
    bool captures_errors; // see WIRE_HEAR
    bool lists_writes;    // see Outcome.writes
    // Each outcome records the values that `atoms` had before each run of `watched`, unless it
    // turns out that they cannot be read there. May be NULL.
    const Node *watched;
    Nodes atoms;
    // It is the session's reference, which gets a session, a lane and units of its own.
    bool is_reference;
    // Those that can have a hook get one. A `function:` subject has its own here, or none.
    Array(VariantFunction) functions;
} VariantRequest;

// What a run may take before it counts as hanging, or what it took.
typedef struct {
    uint64_t steps;
    double seconds;
} VariantEffort;

// Only variant.c writes the fields.
typedef struct {
    VariantRequest request; // its `atoms` are those of an outcome's record
    OutcomeMemo memo;       // runs it, and remembers each outcome
    bool is_plain;          // it is not instrumented, so each run is a fresh process
    MutantSchema schema;    // whose marks an outcome's `covered` holds; empty when it is plain
    Outcome loaded;         // what it did as it loaded
    // It starts far above what small inputs need, and falls with each run that hangs.
    VariantEffort limit;
    Caller *caller;       // NULL unless variant_call can run it
    const Node *function; // that the caller calls

    Build build;
    Trial trial;
    uint64_t most_steps; // of a run that ended
    Session *own_session;
    bool is_part; // see variant_of_function
} Variant;

// Builds the variant, in `arena`. One that does not build is an ERROR_PROJECT. It must not move
// afterwards, and must be closed even when this fails.
MUST_CHECK Error *variant_open(Arena *arena, const VariantRequest *request, Variant *variant);
// Ends its worker. Takes a zeroed one.
void variant_close(Variant *variant);

// One function of a variant of the project's tests, as a variant that takes calls. It lives in
// `arena`, must not move, and needs no closing. False when the function has no hook there.
bool variant_of_function(Arena *arena, const Variant *whole, size_t function, CallOrigins *origins,
                         bool is_source, Variant *part);
// Lets a `function:` subject run only as cases do.
void variant_drop_caller(Variant *variant);
// Makes a call through the hook; see caller_call.
MUST_CHECK Error *variant_call(Variant *variant, Arena *arena, Input input, bool describes,
                               CallerResult *result);

// An input that the subject cannot be given makes a broken outcome.
MUST_CHECK Error *variant_run(Variant *variant, Arena *arena, Input input, bool captures_errors,
                              Outcome *outcome);
// For a run that hung within `limit`, on an input for which another variant `needed` so much:
// whether the limit was too close to that. If so, the variant gets its first limit back.
bool variant_raise_limit(Variant *variant, VariantEffort limit, VariantEffort needed);
