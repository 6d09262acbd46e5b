#include "oracle/asker.h"

typedef struct {
    uint64_t hashes[2];
} AskerKey;

static AskerKey key_of(const Asker *asker, Input input) {
    return (AskerKey){
        {str_hash(input.text, asker->variant), str_hash(input.text, ~asker->variant)}};
}

const Outcome *asker_recall(const Asker *asker, Input input) {
    AskerKey key = key_of(asker, input);
    return map_get(&asker->outcomes, KEY_OF(key));
}

Error *asker_ask(Asker *asker, Input input, const Outcome **outcome) {
    AskerKey key = key_of(asker, input);
    *outcome = map_get(&asker->outcomes, KEY_OF(key));
    if (*outcome)
        return NULL;
    Outcome *fresh = NEW(asker->arena, Outcome);
    *outcome = fresh;
    TRY(asker->run(asker->context, asker->arena, input, fresh));
    if (!fresh->is_broken)
        map_put(asker->arena, &asker->outcomes, KEY_OF(key), fresh);
    return NULL;
}

void asker_forget(Asker *asker) {
    arena_reset(asker->arena);
    asker->outcomes = (Map){0};
}

uint64_t outcome_path(const Outcome *outcome) {
    uint64_t path = 0;
    for (size_t i = 0; i < outcome->covered_count; i++)
        path += str_hash(KEY_OF(outcome->covered[i]), 0);
    return path;
}
