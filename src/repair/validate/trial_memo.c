#include "repair/validate/trial_memo.h"

#include <pthread.h>

enum { MOST_BYTES = 24 << 20 };

struct TrialMemo {
    Arena *arena;
    pthread_mutex_t lock;
    Map trials;
    size_t batch; // the first that is not trusted
    bool is_learning;
};

typedef struct {
    Judgement judgement;
    uint64_t steps;
    SiteRecord record;
    size_t batch;
} KnownTrial;

TrialMemo *trial_memo_new(Arena *arena) {
    TrialMemo *memo = NEW(arena, TrialMemo);
    *memo = (TrialMemo){arena_child(arena), PTHREAD_MUTEX_INITIALIZER};
    return memo;
}

void trial_memo_set_learning(TrialMemo *memo, bool is_learning) {
    memo->is_learning = is_learning;
}

void trial_memo_trust(TrialMemo *memo) {
    if (memo && memo->is_learning)
        memo->batch++;
}

void trial_memo_doubt(TrialMemo *memo) {
    if (!memo || !memo->is_learning)
        return;
    arena_reset(memo->arena);
    memo->trials = (Map){0};
}

static uint64_t with_switch(uint64_t hash, const PlanSwitch *item) {
    const Site *site = item->site;
    const Node *alternative = item->choice >= WIRE_FIRST_ALTERNATIVE
                                  ? site->alternatives.items[item->choice - WIRE_FIRST_ALTERNATIVE]
                                  : NULL;
    const uint64_t parts[] = {site->node->span.start,
                              site->node->span.end,
                              site->node->hash,
                              site->kind,
                              site->type == &type_boolean,
                              alternative ? alternative->hash : 0,
                              item->formula ? item->formula->hash : 0};
    hash = str_hash(KEY_OF(parts), str_hash(str_of(site->node->unit->source.path), hash));
    for (size_t i = 0; item->formula && i < site->atoms.count; i++)
        hash = str_hash(KEY_OF(site->atoms.items[i]->hash), hash);
    return hash;
}

// A test may do something else among other tests, so what it does unedited counts too.
static uint64_t key_of(const BatchContext *batch, const Candidate *candidate, size_t probe) {
    const SpectrumProfile *profile = &batch->spectrum->profiles[probe];
    const uint64_t parts[] = {batch->build->flavour, profile->judgement.verdict, profile->covered};
    uint64_t hash = str_hash(str_of(session_probe(batch->session, probe)->name), 0);
    hash = str_hash(KEY_OF(profile->judgement.distance), str_hash(KEY_OF(parts), hash));
    array_each (item, &candidate->switches)
        hash = with_switch(hash, item);
    return hash;
}

static bool has_memo(const BatchContext *batch) {
    return batch->memo && batch->version->steps.count == 0 && !batch->is_fresh &&
           !batch->is_fresh_for_globals;
}

bool trial_memo_recall(const BatchContext *batch, const Candidate *candidate, size_t probe,
                       Judgement *judgement, SiteRecord *record) {
    if (!has_memo(batch))
        return false;
    uint64_t key = key_of(batch, candidate, probe);
    pthread_mutex_lock(&batch->memo->lock);
    const KnownTrial *known = map_get(&batch->memo->trials, KEY_OF(key));
    pthread_mutex_unlock(&batch->memo->lock);
    if (!known || known->batch == batch->memo->batch ||
        known->steps > batch->spectrum->profiles[probe].limits.steps)
        return false;
    *judgement = known->judgement;
    *record = known->record;
    return true;
}

// Whether a trial runs out of time or steps depends on limits that each search sets for itself.
void trial_memo_learn(const BatchContext *batch, const Candidate *candidate, size_t probe,
                      Judgement judgement, const Outcome *outcome) {
    TrialMemo *memo = batch->memo;
    if (!has_memo(batch) || !memo->is_learning || judgement.verdict > VERDICT_FAIL)
        return;
    uint64_t key = key_of(batch, candidate, probe);
    KnownTrial known = {judgement, outcome->steps, outcome->record, memo->batch};
    size_t size = known.record.rows * known.record.width * sizeof(WireValue);
    pthread_mutex_lock(&memo->lock);
    if (arena_size(memo->arena) < MOST_BYTES) {
        known.record.values = size ? arena_copy(memo->arena, known.record.values, size) : NULL;
        map_put(memo->arena, &memo->trials, KEY_OF(key),
                arena_copy(memo->arena, &known, sizeof known));
    }
    pthread_mutex_unlock(&memo->lock);
}
