#include "difftest/corpus.h"

#include "inputs/shrink.h"

enum {
    // For each input that is wanted, so many may be made in vain.
    ATTEMPTS = 8,
    ATTEMPTS_WITH_INVARIANTS = 100,
    SHRINKING_TESTS = 150,
};

Error *corpus_domain(Arena *arena, const Config *config, Units units, Inputs captured, Cases cases,
                     Domain *domain) {
    Inputs seen = {0};
    array_append(arena, &seen, captured);
    array_each (item, &cases)
        array_push(arena, &seen, input_of_text(item->input));
    return domain_open(arena, config, units, seen, domain);
}

void corpus_generate(Corpus *corpus, size_t count, Inputs *inputs) {
    Arena *scratch = arena_new();
    size_t wanted = inputs->count + count;
    size_t attempts = (corpus->invariants ? ATTEMPTS_WITH_INVARIANTS : ATTEMPTS) * count;
    for (; domain_can_generate(&corpus->domain) && attempts && inputs->count < wanted; attempts--) {
        arena_reset(scratch);
        Input input = domain_generate(&corpus->domain, scratch, &corpus->random);
        if (invariants_hold(corpus->invariants, scratch, input) &&
            map_add(corpus->arena, &corpus->seen, input.text))
            array_push(corpus->arena, inputs, input_copy(corpus->arena, input));
    }
    arena_free(scratch);
}

// Takes `count` of the candidates: the first of each path, then the second of each, and so on.
static Error *take_varied(Corpus *corpus, Variant *unedited, Inputs candidates, size_t count) {
    size_t *ranks = NEW_ARRAY(corpus->arena, size_t, candidates.count);
    Map paths = {0};
    for (size_t i = 0; candidates.count > count && i < candidates.count; i++) {
        const Outcome *outcome;
        TRY(memo_run(&unedited->memo, candidates.items[i], &outcome));
        uint64_t path = outcome_path(outcome);
        ranks[i] = map_count(corpus->arena, &paths, KEY_OF(path));
    }
    size_t wanted = corpus->inputs.count + MIN(count, candidates.count);
    for (size_t rank = 0; corpus->inputs.count < wanted; rank++)
        for (size_t i = 0; i < candidates.count && corpus->inputs.count < wanted; i++)
            if (ranks[i] == rank)
                array_push(corpus->arena, &corpus->inputs, candidates.items[i]);
    return NULL;
}

Error *corpus_fill(Corpus *corpus, Arena *arena, Variant *unedited, size_t count) {
    const Target *target = session_target(unedited->request.session);
    *corpus = (Corpus){arena, corpus->domain, .random = {target->seed}};
    // Relations and a reference can judge any input, however large.
    bool limits_size = !target->config->relations.count && !target->config->reference;
    corpus->invariants = invariants_learn(arena, &corpus->domain, limits_size);
    array_each (example, &corpus->domain.examples) {
        map_add(arena, &corpus->seen, example->text);
        array_push(arena, &corpus->inputs, *example);
    }
    Inputs candidates = {0};
    corpus_generate(corpus, unedited->is_plain ? count : 2 * count, &candidates);
    TRY(take_varied(corpus, unedited, candidates, count));
    corpus_generate(corpus, count / 2, &corpus->held_out);
    return NULL;
}

Inputs corpus_all(const Corpus *corpus) {
    Inputs inputs = {0};
    array_append(corpus->arena, &inputs, corpus->inputs);
    array_append(corpus->arena, &inputs, corpus->held_out);
    return inputs;
}

Error *corpus_takes_any_status(Variant *variant, Inputs inputs, bool *takes_any) {
    *takes_any = false;
    array_each (input, &inputs) {
        const Outcome *outcome;
        TRY(memo_run(&variant->memo, *input, &outcome));
        if (outcome->ending != ENDING_EXIT || outcome->is_broken)
            continue;
        *takes_any = outcome->code && (*takes_any || outcome->output.size);
        if (outcome->code == 0)
            break;
    }
    return NULL;
}

typedef struct {
    const Corpus *corpus;
    Comparator comparator;
    const Comparison *model;
} ShrinkGoal;

static Error *differs_alike(void *context, Input input, ShrinkVerdict *verdict) {
    const ShrinkGoal *goal = context;
    const Comparison *comparison;
    if (!invariants_hold(goal->corpus->invariants, goal->corpus->arena, input))
        return NULL;
    TRY(goal->comparator.compare(goal->comparator.context, input, &comparison));
    if (comparison->differs && comparison->old.kind == goal->model->old.kind &&
        comparison->new.kind == goal->model->new.kind)
        *verdict = SHRINK_ACCEPT;
    return NULL;
}

Error *corpus_distinguish(const Corpus *corpus, Comparator comparator, Inputs inputs,
                          Input *found) {
    ShrinkGoal goal = {corpus, comparator};
    *found = (Input){0};
    array_each (input, &inputs) {
        const Comparison *comparison;
        if (goal.model && input->text.size >= found->text.size)
            continue;
        TRY(comparator.compare(comparator.context, *input, &comparison));
        if (comparison->differs) {
            *found = *input;
            goal.model = comparison;
        }
    }
    // Without a form to keep to, a simpler text is seldom a valid one.
    const Domain *domain = &corpus->domain;
    Shrinker shrinker = {domain, &goal, differs_alike, SHRINKING_TESTS};
    return goal.model && (domain->grammar || domain->fields.count)
               ? shrink_input(&shrinker, corpus->arena, found)
               : NULL;
}
