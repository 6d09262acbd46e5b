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
                       size_t probe, bool is_loaded, Asker *memory, Outcome *outcome) {
    const Duty *duty = suite_made_duty(session_suite(session), probe);
    if (!duty)
        return lane_run(lane, arena, trial, is_loaded, outcome);
    Asker own = {.arena = arena};
    Asker *asker = memory ? memory : &own;
    if (memory && arena_size(memory->arena) > MEMORY_BYTES)
        asker_forget(memory);
    Attempt attempt = {session, lane, *trial, is_loaded};
    asker->context = &attempt;
    asker->run = run_input;
    asker->variant = variant_of(trial);
    Error *error =
        duty_perform(duty, &session_suite(session)->reader, arena, asker, false, outcome);
    asker->context = NULL;
    return error_copy(arena, error);
}
