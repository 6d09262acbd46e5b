#include "oracle/memo.h"

typedef struct {
    uint64_t hashes[2];
} MemoKey;

static MemoKey key_of(const OutcomeMemo *memo, Input input) {
    return (MemoKey){{str_hash(input.text, memo->variant), str_hash(input.text, ~memo->variant)}};
}

const Outcome *memo_lookup(const OutcomeMemo *memo, Input input) {
    MemoKey key = key_of(memo, input);
    return map_get(&memo->outcomes, KEY_OF(key));
}

Error *memo_run(OutcomeMemo *memo, Input input, const Outcome **outcome) {
    MemoKey key = key_of(memo, input);
    *outcome = map_get(&memo->outcomes, KEY_OF(key));
    if (*outcome)
        return NULL;
    Outcome *fresh = NEW(memo->arena, Outcome);
    *outcome = fresh;
    TRY(memo->run(memo->context, memo->arena, input, fresh));
    if (!fresh->is_broken)
        map_put(memo->arena, &memo->outcomes, KEY_OF(key), fresh);
    return NULL;
}

void memo_clear(OutcomeMemo *memo) {
    arena_reset(memo->arena);
    memo->outcomes = (Map){0};
}

uint64_t outcome_path(const Outcome *outcome) {
    uint64_t path = 0;
    for (size_t i = 0; i < outcome->covered_count; i++)
        path += str_hash(KEY_OF(outcome->covered[i]), 0);
    return path;
}
