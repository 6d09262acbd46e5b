// Each variant runs an input once, and keeps what it did. A comparison reads two such runs. Only
// where they differ does more run: a hang gets more time if its limit was tight, and the old
// variant repeats the input to show what is noise.
#include "difftest/difftest.h"

#include "difftest/noise.h"
#include "os/thread.h"
#include "run/exception.h"

// A run that takes longer is worth a thread.
static const double overlap_seconds = 0.002;
enum {
    SHOWN_LOG = 2000,
    RESTARTS = 2, // the differences that are checked in a new process
    // Once a subject has shown noise, one repeat may agree by chance, as a tossed coin does.
    NOISY_REPEATS = 12,
};

// What one variant did on one input.
typedef struct {
    bool is_valid, reaches_change;
    Behaviour behaviour;
    ComparisonValues sightings;
    VariantEffort limit, effort;
    double ended_at;

    Behaviour repeated; // the last of `repeats` further runs
    size_t repeats;
    double repeated_at;
} Execution;

typedef struct {
    DifftestVariant request;
    Arena *arena, *scratch; // its own, since several work at once
    Variant variant;
    Error *error;
    bool *is_changed, *was_reached; // by mark
    bool reaches_in_loading;
    Map executions; // by input
} VariantSlot;

struct Difftest {
    Arena *arena;
    DifftestRequest request;
    Array(VariantSlot *) slots;
    Map comparisons;
    NoiseMasks masks;
    size_t restarts;
    bool is_slow, is_noisy;
    DifftestSummary summary;
};

static bool note_coverage(VariantSlot *slot, const Outcome *outcome) {
    bool reaches = slot->reaches_in_loading;
    for (size_t i = 0; i < outcome->covered_count; i++) {
        uint32_t mark = outcome->covered[i];
        if (mark < slot->variant.schema.marks) {
            slot->was_reached[mark] = true;
            reaches |= slot->is_changed[mark];
        }
    }
    return reaches;
}

static Error *open_plainly(VariantSlot *slot) {
    VariantRequest request = slot->request.variant;
    request.units = (Units){0};
    return variant_open(slot->arena, &request, &slot->variant);
}

static Error *check_loads(VariantSlot *slot, Input sample, Outcome *plain) {
    const Target *target = session_target(slot->request.variant.session);
    TRY(open_plainly(slot));
    TRY(variant_run(&slot->variant, slot->arena, sample, true, plain));
    if (plain->is_broken || !exception_stops_loading(slot->arena, target->config, plain))
        return NULL;
    Str log = str_trim(plain->errors.size ? plain->errors : plain->output);
    return error_new(
        slot->arena, ERROR_PROJECT, "correct the error above, or install what is missing",
        "the %s does not load:\n%.*s", target->title, STR_ARG(str_tail(log, SHOWN_LOG)));
}

static Error *open_slot(VariantSlot *slot, Input sample) {
    Variant *variant = &slot->variant;
    Outcome plain = {.is_broken = true};
    Outcome warm;
    if (sample.text.data)
        TRY(check_loads(slot, sample, &plain));
    TRY(variant_open(slot->arena, &slot->request.variant, variant));
    if (variant->is_plain)
        return NULL;
    slot->is_changed = NEW_ARRAY(slot->arena, bool, variant->schema.sites.count);
    slot->was_reached = NEW_ARRAY(slot->arena, bool, variant->schema.sites.count);
    array_each (statement, &slot->request.changed)
        slot->is_changed[mutant_schema_find(&variant->schema, *statement, SITE_STATEMENT)->id] =
            true;
    slot->reaches_in_loading = note_coverage(slot, &variant->loaded);
    // Undefined behaviour may well end in other ways in the two builds.
    if (plain.is_broken || plain.ending != ENDING_EXIT)
        return NULL;
    TRY(variant_run(variant, slot->arena, sample, true, &warm));
    bool agrees =
        warm.ending != ENDING_EXIT ||
        ((warm.code == 0) == (plain.code == 0) &&
         !exception_stops_loading(slot->arena, session_config(variant->request.session), &warm));
    return agrees ? NULL : open_plainly(slot);
}

static void open_task(void *context, size_t task, size_t thread) {
    (void)thread;
    Difftest *difftest = context;
    VariantSlot *slot = difftest->slots.items[task];
    slot->error = open_slot(slot, difftest->request.sample);
}

static void make_plain_task(void *context, size_t task, size_t thread) {
    (void)thread;
    VariantSlot *slot = ((Difftest *)context)->slots.items[task];
    if (!slot->error && !slot->variant.is_plain)
        slot->error = open_plainly(slot);
}

static VariantSlot *add_slot(Difftest *difftest, DifftestVariant request) {
    VariantSlot *slot = NEW(difftest->arena, VariantSlot);
    request.variant.captures_errors = true;
    request.variant.lists_writes = difftest->request.observed.files;
    *slot = (VariantSlot){request, arena_new(), arena_new()};
    array_push(difftest->arena, &difftest->slots, slot);
    return slot;
}

Difftest *difftest_open(Arena *arena, const DifftestRequest *request) {
    Difftest *difftest = NEW(arena, Difftest);
    *difftest = (Difftest){arena, *request};
    size_t count = request->variants.count;
    size_t threads = request->builds_singly ? 1 : MAX(MIN(request->jobs, count), 1);
    array_each (each, &request->variants)
        add_slot(difftest, *each);
    thread_run_tasks(threads, count, open_task, difftest);
    // A warm run and a plain one differ in small ways, which must not look like the change.
    bool has_plain = false;
    array_each (slot, &difftest->slots)
        has_plain |= !(*slot)->error && (*slot)->variant.is_plain;
    if (has_plain)
        thread_run_tasks(threads, count, make_plain_task, difftest);
    return difftest;
}

size_t difftest_add(Difftest *difftest, const VariantRequest *request) {
    VariantSlot *slot = add_slot(difftest, (DifftestVariant){*request});
    slot->error = open_slot(slot, (Input){0});
    return difftest->slots.count - 1;
}

void difftest_close(Difftest *difftest) {
    for (size_t i = 0; difftest && i < difftest->slots.count; i++) {
        VariantSlot *slot = difftest->slots.items[i];
        variant_close(&slot->variant);
        arena_free(slot->arena);
        arena_free(slot->scratch);
    }
}

Error *difftest_error(const Difftest *difftest, size_t variant) {
    return difftest->slots.items[variant]->error;
}

Variant *difftest_variant(const Difftest *difftest, size_t variant) {
    return &difftest->slots.items[variant]->variant;
}

static Behaviour copy_behaviour(Arena *arena, Behaviour behaviour) {
    behaviour.shown = str_copy(arena, behaviour.shown);
    behaviour.termination = str_copy(arena, behaviour.termination);
    behaviour.output = str_copy(arena, behaviour.output);
    return behaviour;
}

// Runs the input, unless its outcome is `known`.
static Error *execute(const Difftest *difftest, VariantSlot *slot, Input input,
                      const Outcome *known, Execution *execution) {
    Variant *variant = &slot->variant;
    Outcome outcome = known ? *known : (Outcome){0};
    *execution = (Execution){.limit = variant->limit};
    arena_reset(slot->scratch);
    if (!known)
        TRY(error_copy(slot->arena, variant_run(variant, slot->scratch, input, true, &outcome)));
    if (outcome.is_broken)
        return NULL;
    execution->is_valid = true;
    execution->reaches_change = note_coverage(slot, &outcome);
    execution->behaviour =
        copy_behaviour(slot->arena, observe_behaviour(slot->scratch, variant,
                                                      difftest->request.observed, &outcome));
    execution->sightings = observe_sightings(slot->arena, slot->scratch, variant, &outcome);
    execution->effort = (VariantEffort){outcome.steps, outcome.seconds};
    execution->ended_at = clock_now();
    return NULL;
}

static Error *find_execution(const Difftest *difftest, VariantSlot *slot, Input input,
                             Execution **execution) {
    *execution = map_get(&slot->executions, input.text);
    if (*execution)
        return NULL;
    *execution = NEW(slot->arena, Execution);
    TRY(execute(difftest, slot, input, memo_lookup(&slot->variant.memo, input), *execution));
    map_put(slot->arena, &slot->executions, input.text, *execution);
    return NULL;
}

Error *difftest_run(Difftest *difftest, size_t variant, Input input, const Behaviour **behaviour) {
    Execution *execution;
    TRY(find_execution(difftest, difftest->slots.items[variant], input, &execution));
    *behaviour = execution->is_valid ? &execution->behaviour : NULL;
    return NULL;
}

// A comparison that is being made. The arrays hold the old variant's and the new one's.
typedef struct {
    Difftest *difftest;
    Input input;
    VariantSlot *slots[2];
    Execution *executions[2];
    Error *errors[2];
} Pending;

static void run_task(void *context, size_t task, size_t thread) {
    (void)thread;
    Pending *pending = context;
    pending->errors[task] = find_execution(pending->difftest, pending->slots[task], pending->input,
                                           &pending->executions[task]);
}

static Error *run_both(Pending *pending) {
    Difftest *difftest = pending->difftest;
    Execution **both = pending->executions;
    bool overlaps = difftest->is_slow && difftest->request.jobs > 1 &&
                    !map_get(&pending->slots[1]->executions, pending->input.text);
    thread_run_tasks(overlaps ? 2 : 1, 2, run_task, pending);
    TRY(pending->errors[0]);
    TRY(pending->errors[1]);
    difftest->is_slow = MIN(both[0]->effort.seconds, both[1]->effort.seconds) > overlap_seconds;
    for (size_t i = 0; i < 2; i++)
        if (both[i]->behaviour.kind == BEHAVIOUR_HANGS &&
            both[1 - i]->behaviour.kind != BEHAVIOUR_HANGS &&
            variant_raise_limit(&pending->slots[i]->variant, both[i]->limit, both[1 - i]->effort))
            TRY(execute(difftest, pending->slots[i], pending->input, NULL, both[i]));
    return NULL;
}

static Behaviour masked(const Difftest *difftest, Arena *arena, Behaviour behaviour) {
    behaviour.output = noise_apply(&difftest->masks, arena, behaviour.output);
    return behaviour;
}

// The old variant runs again after the new one, so a clock that moved between them moves there too.
static Error *repeat_old(const Pending *pending) {
    Difftest *difftest = pending->difftest;
    Execution *old = pending->executions[0];
    if (old->repeated_at < pending->executions[1]->ended_at)
        old->repeats = 0;
    while (old->repeats < (difftest->is_noisy ? NOISY_REPEATS : 1) &&
           (old->repeats == 0 || behaviour_equal(&old->repeated, &old->behaviour))) {
        Execution again;
        TRY(execute(difftest, pending->slots[0], pending->input, NULL, &again));
        old->repeated = again.behaviour;
        old->repeated_at = again.ended_at;
        old->repeats++;
    }
    return NULL;
}

// A warm worker keeps its id and its addresses, so only a new one shows them to be noise.
static Error *mask_process(const Pending *pending, Comparison *comparison) {
    Difftest *difftest = pending->difftest;
    Arena *arena = difftest->arena;
    Execution again;
    difftest->restarts++;
    lane_end_workers(pending->slots[0]->variant.request.lane);
    TRY(execute(difftest, pending->slots[0], pending->input, NULL, &again));
    noise_learn(arena, &difftest->masks, comparison->old.output,
                masked(difftest, arena, again.behaviour).output);
    comparison->old = masked(difftest, arena, comparison->old);
    comparison->new = masked(difftest, arena, comparison->new);
    comparison->differs = !behaviour_equal(&comparison->old, &comparison->new);
    return NULL;
}

static Error *discount_noise(const Pending *pending, Comparison *comparison) {
    Difftest *difftest = pending->difftest;
    const VariantSlot *old = pending->slots[0];
    TRY(repeat_old(pending));
    Behaviour again = masked(difftest, old->scratch, pending->executions[0]->repeated);
    difftest->is_noisy |= !behaviour_equal(&again, &comparison->old);
    NoiseVerdict verdict = noise_judge(old->scratch, &comparison->old, &again, &comparison->new);
    if (verdict == NOISE_UNSTEADY) {
        *comparison = (Comparison){0};
        difftest->summary.unsteady++;
        return NULL;
    }
    comparison->differs = verdict == NOISE_DIFFERS;
    if (comparison->differs && !old->variant.is_plain && difftest->restarts < RESTARTS &&
        noise_may_be_process(&comparison->old, &comparison->new))
        TRY(mask_process(pending, comparison));
    difftest->summary.noisy += !comparison->differs;
    if (!comparison->differs)
        comparison->new.output = comparison->old.output;
    return NULL;
}

static void add_sightings(Arena *arena, const Execution *execution, Comparison *comparison) {
    array_each (sighting, &execution->sightings)
        array_push(
            arena, &comparison->sightings,
            (ComparisonValue){str_terminated(arena, str_of(sighting->name)), sighting->value});
}

static Error *compare(Pending *pending, Comparison *comparison) {
    Difftest *difftest = pending->difftest;
    Arena *arena = difftest->arena;
    TRY(run_both(pending));
    const Execution *old = pending->executions[0];
    const Execution *new = pending->executions[1];
    if (!old->is_valid || !new->is_valid)
        return NULL;
    *comparison =
        (Comparison){.is_valid = true,
                     .old = masked(difftest, arena, copy_behaviour(arena, old->behaviour)),
                     .new = masked(difftest, arena, copy_behaviour(arena, new->behaviour))};
    comparison->differs = !behaviour_equal(&comparison->old, &comparison->new);
    difftest->summary.has_returned |=
        comparison->old.kind == BEHAVIOUR_RETURNS || comparison->new.kind == BEHAVIOUR_RETURNS;
    difftest->summary.last_termination = comparison->new.termination;
    add_sightings(arena, old, comparison);
    if (old->sightings.count == 0 || pending->slots[1]->variant.request.atoms.count >
                                         pending->slots[0]->variant.request.atoms.count)
        add_sightings(arena, new, comparison);
    if (comparison->differs && comparison->old.kind != BEHAVIOUR_HANGS)
        TRY(discount_noise(pending, comparison));
    comparison->reaches_change = old->reaches_change || new->reaches_change ||
                                 comparison->differs || pending->slots[0]->variant.is_plain ||
                                 !difftest->request.locates_change;
    return NULL;
}

// Counts what has been learnt about noise. A difference that was found before is checked again.
static uint64_t noise_known(const Difftest *difftest) {
    return 2 * difftest->masks.places.count + difftest->is_noisy;
}

Error *difftest_compare(Difftest *difftest, size_t old, size_t new, Input input,
                        const Comparison **comparison) {
    typedef struct {
        Comparison comparison;
        uint64_t noise_known;
    } Kept;
    uint64_t key[] = {old, new, str_hash(input.text, 0), str_hash(input.text, 1)};
    Kept *kept = map_get(&difftest->comparisons, KEY_OF(key));
    if (!kept || (kept->comparison.differs && kept->noise_known != noise_known(difftest))) {
        Pending pending = {
            difftest, input, {difftest->slots.items[old], difftest->slots.items[new]}};
        kept = NEW(difftest->arena, Kept);
        TRY(error_copy(difftest->arena, compare(&pending, &kept->comparison)));
        kept->noise_known = noise_known(difftest);
        map_put(difftest->arena, &difftest->comparisons, KEY_OF(key), kept);
    }
    *comparison = &kept->comparison;
    return NULL;
}

Error *difftest_compare_all(Difftest *difftest, size_t old, size_t new, Inputs inputs,
                            const Comparison **comparisons) {
    for (uint64_t known = UINT64_MAX; known != noise_known(difftest);) {
        known = noise_known(difftest);
        for (size_t i = 0; i < inputs.count; i++)
            TRY(difftest_compare(difftest, old, new, inputs.items[i], &comparisons[i]));
    }
    return NULL;
}

typedef struct {
    Difftest *difftest;
    size_t old, new;
} VariantPair;

static Error *compare_pair(void *context, Input input, const Comparison **comparison) {
    const VariantPair *pair = context;
    return difftest_compare(pair->difftest, pair->old, pair->new, input, comparison);
}

Comparator difftest_comparator(Difftest *difftest, size_t old, size_t new) {
    return (Comparator){
        arena_copy(difftest->arena, &(VariantPair){difftest, old, new}, sizeof(VariantPair)),
        compare_pair};
}

Nodes difftest_reached(const Difftest *difftest, size_t variant, Arena *arena) {
    const VariantSlot *slot = difftest->slots.items[variant];
    Nodes reached = {0};
    for (size_t mark = 0; mark < slot->variant.schema.marks; mark++)
        if (slot->was_reached[mark])
            array_push(arena, &reached, slot->variant.schema.sites.items[mark]->node);
    return reached;
}

DifftestSummary difftest_summary(const Difftest *difftest) {
    return difftest->summary;
}
