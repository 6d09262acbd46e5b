// A small greybox fuzzer, which looks for a first input that differs. An input is kept as a parent
// when it shows something new: a path, a way to end, or a value at the changed line that is nearer
// to one of the diff's constants.
#include "explain/learn/experiment.h"

#include <math.h>

enum { COVER_DEPTH = 2, MOST_STACKED = 4, MOST_TARGETS = 8, IDLE_TRIES = 300 };

typedef struct {
    Evidence *evidence;
    Map signals;
    EvidenceSamples parents, reaching; // the latter are those parents that reach the change
} Fuzzer;

static bool is_new_signal(Fuzzer *fuzzer, Str name, uint64_t a, uint64_t b) {
    uint64_t signal_key[] = {str_hash(name, 0), a, b};
    return map_add(fuzzer->evidence->arena, &fuzzer->signals, KEY_OF(signal_key));
}

// Distances count by their sign and their number of binary digits.
static uint64_t distance_class(double distance) {
    if (distance == 0 || !isfinite(distance))
        return 0;
    int class = 2 * (MAX(ilogb(distance), -20) + 21) + (distance < 0);
    return (uint64_t) class;
}

static bool is_new_watched_value(Fuzzer *fuzzer, const ComparisonValue *sighting) {
    Values targets = fuzzer->evidence->request->constants;
    Str name = str_of(sighting->name);
    const Value *value = &sighting->value;
    double number = 0;
    bool is_number = value_number(value, &number);
    bool is_new = is_new_signal(fuzzer, name, value->kind, distance_class(number));
    for (size_t i = 0; i < MIN(targets.count, MOST_TARGETS); i++) {
        const Value *target = &targets.items[i];
        double bound = 0;
        if (is_number && value_number(target, &bound))
            is_new |=
                is_new_signal(fuzzer, name, VALUE_MAP + 1 + i, distance_class(number - bound));
        else if (value->kind == VALUE_TEXT && target->kind == VALUE_TEXT)
            is_new |= is_new_signal(fuzzer, name, VALUE_MAP + 1 + i,
                                    str_common_prefix(value->text, target->text));
    }
    return is_new;
}

static void consider(Fuzzer *fuzzer, EvidenceSample *sample) {
    if (!sample)
        return;
    const Comparison *comparison = sample->comparison;
    bool is_new =
        is_new_signal(fuzzer, comparison->old.termination,
                      comparison->old.path + comparison->reaches_change, comparison->new.path);
    array_each (sighting, &comparison->sightings)
        is_new |= is_new_watched_value(fuzzer, sighting);
    if (is_new)
        array_push(fuzzer->evidence->arena, &fuzzer->parents, sample);
    if (is_new && comparison->reaches_change)
        array_push(fuzzer->evidence->arena, &fuzzer->reaching, sample);
}

// Later parents are the ones that got further.
static const EvidenceSample *pick_parent(Fuzzer *fuzzer) {
    Evidence *evidence = fuzzer->evidence;
    if (rewriter_chance(&evidence->rewriter, 4))
        return evidence_pick(evidence, evidence->samples);
    EvidenceSamples from = fuzzer->reaching.count && !rewriter_chance(&evidence->rewriter, 4)
                               ? fuzzer->reaching
                               : fuzzer->parents;
    if (from.count == 0)
        return NULL;
    size_t recent = 1 + random_below(&evidence->random, from.count);
    return from.items[from.count - 1 - random_below(&evidence->random, recent)];
}

// Moves a number of the input as far as a value at the changed line is from a constant.
static const View *close_gap(Rewriter *rewriter, const EvidenceSample *parent, Values targets) {
    const View *view = parent->view;
    size_t count = parent->comparison->sightings.count;
    if (count == 0 || targets.count == 0)
        return NULL;
    const ComparisonValue *sighting =
        &parent->comparison->sightings.items[random_below(rewriter->random, count)];
    const ViewPart *part = &view->parts.items[random_below(rewriter->random, view->parts.count)];
    double value = 0;
    double target = 0;
    if (!value_number(&sighting->value, &value) ||
        !value_number(&targets.items[random_below(rewriter->random, targets.count)], &target))
        return NULL;
    double gap = (target - value) / (double)(1 << random_below(rewriter->random, 4));
    return rewrite_number(rewriter, view, part,
                          part->number + (rewriter_chance(rewriter, 3) ? -gap : gap));
}

static const View *next_input(Fuzzer *fuzzer) {
    Evidence *evidence = fuzzer->evidence;
    Rewriter *rewriter = &evidence->rewriter;
    const EvidenceSample *parent = rewriter_chance(rewriter, 3) ? NULL : pick_parent(fuzzer);
    const View *view = parent && rewriter_chance(rewriter, 3)
                           ? close_gap(rewriter, parent, evidence->request->constants)
                           : NULL;
    if (view)
        return view;
    view = parent ? parent->view : rewrite_generate(rewriter, evidence->model);
    size_t edits = rewriter_chance(rewriter, 2) ? random_below(rewriter->random, MOST_STACKED) : 0;
    for (size_t i = 0; view && i < edits + (parent != NULL); i++) {
        const View *next =
            rewriter_chance(rewriter, 2) ? rewrite_with_constant(rewriter, view) : NULL;
        next = next ? next : rewrite_mutate(rewriter, view);
        view = next ? next : view;
    }
    return view;
}

static bool is_over(Evidence *evidence) {
    return evidence->sides[true].count > 0 || evidence->seen.count >= evidence->budget.search ||
           evidence_has_ended(evidence);
}

void experiment_fuzz(Evidence *evidence) {
    Fuzzer fuzzer = {evidence};
    Inputs examples = evidence->request->domain->examples;
    for (size_t i = 0; i < examples.count; i++)
        if (i < evidence->budget.examples || evidence->sides[true].count == 0)
            consider(&fuzzer, evidence_try(evidence, examples.items[i]));
    if (!evidence->model->domain && !is_over(evidence)) {
        GrammarTrees cover =
            grammar_cover(evidence->model->grammar, evidence->rewriter.arena, &evidence->random,
                          COVER_DEPTH, evidence->budget.search / 8);
        for (size_t i = 0; i < cover.count && !is_over(evidence); i++)
            consider(&fuzzer, evidence_try(evidence, input_of_text(cover.items[i]->text)));
    }
    // A small domain runs out of new inputs.
    for (size_t idle = 0; idle < IDLE_TRIES && !is_over(evidence); idle++) {
        size_t before = evidence->seen.count;
        evidence_reset_scratch(evidence);
        consider(&fuzzer, evidence_try_new(evidence, next_input(&fuzzer)));
        idle = evidence->seen.count > before ? 0 : idle;
    }
}
