#include "oracle/attempt.h"

enum { MEMORY_BYTES = 4 << 20 };

typedef struct {
    const Session *session;
    Lane *lane;
    Trial trial;
    bool is_loaded;
} Attempt;

static Error *run_input(void *context, Arena *arena, Input input, Outcome *outcome) {
    Attempt *attempt = context;
    Probe probe;
    // Only a wrong output can have led to a follow-up that the subject cannot take.
    if (subject_probe(arena, session_target(attempt->session), input, &probe)) {
        *outcome = (Outcome){ENDING_OVERFLOW};
        return NULL;
    }
    Trial trial = attempt->trial;
    trial.probe = &probe;
    return lane_run(attempt->lane, arena, &trial, attempt->is_loaded, outcome);
}

static uint64_t variant_of(const Trial *trial) {
    uint64_t variant = (trial->records ? 1U : 0U) + (trial->covers ? 2U : 0U);
    array_each (setting, &trial->settings)
        variant = str_hash(setting->formula,
                           variant * 31 + ((uint64_t)setting->site << 32 | setting->choice));
    return variant;
}

Error *session_attempt(const Session *session, Lane *lane, Arena *arena, const Trial *trial,
                       size_t probe, bool is_loaded, OutcomeMemo *memory, Outcome *outcome) {
    const Oracle *oracle = suite_made_oracle(session_suite(session), probe);
    if (!oracle)
        return lane_run(lane, arena, trial, is_loaded, outcome);
    OutcomeMemo own = {.arena = arena};
    OutcomeMemo *memo = memory ? memory : &own;
    if (memory && arena_size(memory->arena) > MEMORY_BYTES)
        memo_clear(memory);
    Attempt attempt = {session, lane, *trial, is_loaded};
    memo->context = &attempt;
    memo->run = run_input;
    memo->variant = variant_of(trial);
    Error *error = oracle_run(oracle, &session_suite(session)->reader, arena, memo, false, outcome);
    memo->context = NULL;
    return error_copy(arena, error);
}
