#include "difftest/corpus.h"

#include "inputs/shrink.h"

enum {
    // For each input that is wanted, so many may be made in vain.
    ATTEMPTS = 8,
    ATTEMPTS_WITH_INVARIANTS = 100,
    MOST_IDLE = 300, // attempts in a row, where they are costly
    SHRINKING_TESTS = 150,
    // A run is costly beyond this, and beyond so many times what the first one took.
    CHEAP_STEPS = 30 * 1000,
    CHEAP_OUTPUT = 32 * 1024,
    CHEAP_FACTOR = 20,
};

// Work in a library counts no steps, so the clock is the backstop.
static const double cheap_seconds = 0.5;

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
    size_t most_idle = corpus->domain.is_captured ? MOST_IDLE : SIZE_MAX;
    for (size_t idle = 0; domain_can_generate(&corpus->domain) && attempts &&
                          inputs->count < wanted && idle++ < most_idle;
         attempts--) {
        arena_reset(scratch);
        Input input = domain_generate(&corpus->domain, scratch, &corpus->random);
        if (invariants_hold(corpus->invariants, scratch, input) &&
            map_add(corpus->arena, &corpus->seen, input.text)) {
            array_push(corpus->arena, inputs, input_copy(corpus->arena, input));
            idle = 0;
        }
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
    // Relations and a reference can judge any input, however large, and a project's function is
    // not written for small ones alone.
    bool limits_size = !target->config->relations.count && !target->config->reference &&
                       !corpus->domain.is_captured;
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

// What a run took.
typedef struct {
    uint64_t steps, output;
    double seconds;
} RunCost;

// `*usual` is zeroed until the first run sets it.
static bool is_costly(RunCost *usual, RunCost cost) {
    if (usual->seconds == 0)
        *usual = cost;
    return cost.steps > MAX(CHEAP_STEPS, CHEAP_FACTOR * usual->steps) ||
           cost.output > MAX(CHEAP_OUTPUT, CHEAP_FACTOR * usual->output) ||
           cost.seconds > MAX(cheap_seconds, 2 * usual->seconds);
}

// An input that takes a new path is varied further.
Error *corpus_add_edges(Corpus *corpus, Variant *unedited, size_t count) {
    enum { FAR_ODDS = 8 };
    Arena *arena = corpus->arena;
    Edges *edges = edges_open(arena, &corpus->domain, random_next(&corpus->random));
    Inputs parents = {0};
    Map paths = {0};
    RunCost usual = {0};
    array_append(arena, &parents, corpus->domain.examples);
    for (size_t i = 0; corpus->domain.examples.count == 0 && i < corpus->inputs.count;
         i += ATTEMPTS)
        array_push(arena, &parents, corpus->inputs.items[i]);
    Arena *scratch = arena_child(arena);
    corpus->edges = (Inputs){0};
    for (size_t attempts = ATTEMPTS * count; parents.count && attempts && count; attempts--) {
        arena_reset(scratch);
        Input input =
            edges_vary(edges, scratch, parents.items[random_below(&corpus->random, parents.count)],
                       attempts % FAR_ODDS == 1 ? EDGE_FAR : EDGE_CALLER);
        if (!map_add(arena, &corpus->seen, input.text))
            continue;
        const Outcome *outcome;
        count--;
        input = input_copy(arena, input);
        TRY(memo_run(&unedited->memo, input, &outcome));
        RunCost cost = {outcome->steps, outcome->output.size, outcome->seconds};
        if (outcome->ending == ENDING_TIMEOUT || is_costly(&usual, cost)) {
            edges_note_costly(edges, input, outcome->ending == ENDING_TIMEOUT);
        } else if (!outcome->is_broken) {
            uint64_t path = outcome_path(outcome);
            array_push(arena, &corpus->edges, input);
            if (map_add(arena, &paths, KEY_OF(path)))
                array_push(arena, &parents, input);
        }
    }
    arena_reset(scratch);
    return NULL;
}

typedef struct {
    Edges *edges;
    Comparator inner;
    RunCost usual;
} Guard;

static Error *compare_guarded(void *context, Input input, const Comparison **comparison) {
    static const Comparison invalid;
    Guard *guard = context;
    double start = clock_now();
    TRY(guard->inner.compare(guard->inner.context, input, comparison));
    const Behaviour *old = &(*comparison)->old;
    const Behaviour *new = &(*comparison)->new;
    RunCost cost = {MAX(old->steps, new->steps), MAX(old->output.size, new->output.size),
                    clock_now() - start};
    bool hangs = old->kind == BEHAVIOUR_HANGS || new->kind == BEHAVIOUR_HANGS;
    if (!hangs && !is_costly(&guard->usual, cost))
        return NULL;
    bool is_huge = edges_note_costly(guard->edges, input, hangs);
    if (is_huge && hangs)
        *comparison = &invalid;
    // The subject is that costly on small inputs too.
    if (!is_huge && !hangs)
        guard->usual =
            (RunCost){MAX(guard->usual.steps, cost.steps), MAX(guard->usual.output, cost.output),
                      MAX(guard->usual.seconds, cost.seconds)};
    return NULL;
}

Comparator corpus_guard(Arena *arena, Edges *edges, Comparator comparator) {
    return (Comparator){arena_copy(arena, &(Guard){edges, comparator}, sizeof(Guard)),
                        compare_guarded};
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
    const Invariants *invariants; // that the input kept at first
} ShrinkGoal;

static Error *differs_alike(void *context, Input input, ShrinkVerdict *verdict) {
    const ShrinkGoal *goal = context;
    const Comparison *comparison;
    if (!invariants_hold(goal->invariants, goal->corpus->arena, input))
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
    const Domain *domain = &corpus->domain;
    bool is_reachable = false;
    *found = (Input){0};
    array_each (input, &inputs) {
        const Comparison *comparison;
        bool is_shorter = !goal.model || input->text.size < found->text.size;
        if (is_reachable && !is_shorter)
            continue;
        TRY(comparator.compare(comparator.context, *input, &comparison));
        bool own = comparison->differs && domain_is_reachable(domain, corpus->arena, *input);
        if (comparison->differs && (own == is_reachable ? is_shorter : own)) {
            *found = *input;
            goal.model = comparison;
            is_reachable = own;
        }
    }
    if (goal.model && invariants_hold(corpus->invariants, corpus->arena, *found))
        goal.invariants = corpus->invariants;
    // Without a form to keep to, a simpler text is seldom a valid one.
    Shrinker shrinker = {domain, &goal, differs_alike, SHRINKING_TESTS};
    return goal.model && (domain->grammar || domain->fields.count)
               ? shrink_input(&shrinker, corpus->arena, found)
               : NULL;
}
