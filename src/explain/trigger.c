// A small greybox fuzzer. An input is kept as a parent when it shows something new: a path, a way
// to end, or a value at the changed line that is nearer to one of the diff's constants.
#include "explain/experiment.h"

#include <math.h>

enum { COVER_DEPTH = 2, MOST_STACKED = 4, MOST_TARGETS = 8, IDLE_TRIES = 300 };

typedef struct {
    Evidence *evidence;
    Map signs;
    Samples parents, reaching; // the latter are those parents that reach the change
} Hunt;

static bool is_new_sign(Hunt *hunt, Str name, uint64_t a, uint64_t b) {
    uint64_t sign[] = {str_hash(name, 0), a, b};
    return map_add(hunt->evidence->arena, &hunt->signs, KEY_OF(sign));
}

// Distances count by their sign and their number of binary digits.
static uint64_t distance_class(double distance) {
    if (distance == 0 || !isfinite(distance))
        return 0;
    int class = 2 * (MAX(ilogb(distance), -20) + 21) + (distance < 0);
    return (uint64_t) class;
}

static bool is_new_sighting(Hunt *hunt, const Sighting *sighting) {
    Values targets = hunt->evidence->question->constants;
    Str name = str_of(sighting->name);
    const Value *value = &sighting->value;
    double number = 0;
    bool is_number = value_number(value, &number);
    bool is_new = is_new_sign(hunt, name, value->kind, distance_class(number));
    for (size_t i = 0; i < MIN(targets.count, MOST_TARGETS); i++) {
        const Value *target = &targets.items[i];
        double bound = 0;
        if (is_number && value_number(target, &bound))
            is_new |= is_new_sign(hunt, name, VALUE_MAP + 1 + i, distance_class(number - bound));
        else if (value->kind == VALUE_TEXT && target->kind == VALUE_TEXT)
            is_new |= is_new_sign(hunt, name, VALUE_MAP + 1 + i,
                                  str_common_prefix(value->text, target->text));
    }
    return is_new;
}

static void consider(Hunt *hunt, Sample *sample) {
    if (!sample)
        return;
    const Comparison *comparison = sample->comparison;
    bool is_new =
        is_new_sign(hunt, comparison->old.termination,
                    comparison->old.path + comparison->reaches_change, comparison->new.path);
    array_each (sighting, &comparison->sightings)
        is_new |= is_new_sighting(hunt, sighting);
    if (is_new)
        array_push(hunt->evidence->arena, &hunt->parents, sample);
    if (is_new && comparison->reaches_change)
        array_push(hunt->evidence->arena, &hunt->reaching, sample);
}

// Later parents are the ones that got further.
static const Sample *pick_parent(Hunt *hunt) {
    Evidence *evidence = hunt->evidence;
    if (writer_chance(&evidence->writer, 4))
        return evidence_pick(evidence, evidence->samples);
    Samples from = hunt->reaching.count && !writer_chance(&evidence->writer, 4) ? hunt->reaching
                                                                                : hunt->parents;
    if (from.count == 0)
        return NULL;
    size_t recent = 1 + random_below(&evidence->random, from.count);
    return from.items[from.count - 1 - random_below(&evidence->random, recent)];
}

// Moves a number of the input as far as a value at the changed line is from a constant.
static const View *close_gap(Writer *writer, const Sample *parent, Values targets) {
    const View *view = parent->view;
    size_t count = parent->comparison->sightings.count;
    if (count == 0 || targets.count == 0)
        return NULL;
    const Sighting *sighting =
        &parent->comparison->sightings.items[random_below(writer->random, count)];
    const Part *part = &view->parts.items[random_below(writer->random, view->parts.count)];
    double value = 0;
    double target = 0;
    if (!value_number(&sighting->value, &value) ||
        !value_number(&targets.items[random_below(writer->random, targets.count)], &target))
        return NULL;
    double gap = (target - value) / (double)(1 << random_below(writer->random, 4));
    return rewrite_number(writer, view, part,
                          part->number + (writer_chance(writer, 3) ? -gap : gap));
}

static const View *next_input(Hunt *hunt) {
    Evidence *evidence = hunt->evidence;
    Writer *writer = &evidence->writer;
    const Sample *parent = writer_chance(writer, 3) ? NULL : pick_parent(hunt);
    const View *view = parent && writer_chance(writer, 3)
                           ? close_gap(writer, parent, evidence->question->constants)
                           : NULL;
    if (view)
        return view;
    view = parent ? parent->view : rewrite_generate(writer, evidence->schema);
    size_t edits = writer_chance(writer, 2) ? random_below(writer->random, MOST_STACKED) : 0;
    for (size_t i = 0; view && i < edits + (parent != NULL); i++) {
        const View *next = writer_chance(writer, 2) ? rewrite_with_constant(writer, view) : NULL;
        next = next ? next : rewrite_mutate(writer, view);
        view = next ? next : view;
    }
    return view;
}

static bool is_over(Evidence *evidence) {
    return evidence->sides[true].count > 0 || evidence->seen.count >= evidence->allowance.search ||
           evidence_has_ended(evidence);
}

void trigger_search(Evidence *evidence) {
    Hunt hunt = {evidence};
    Inputs examples = evidence->question->domain->examples;
    for (size_t i = 0; i < examples.count; i++)
        if (i < evidence->allowance.examples || evidence->sides[true].count == 0)
            consider(&hunt, evidence_try(evidence, examples.items[i]));
    if (!evidence->schema->domain && !is_over(evidence)) {
        Trees cover = grammar_cover(evidence->schema->grammar, evidence->writer.arena,
                                    &evidence->random, COVER_DEPTH, evidence->allowance.search / 8);
        for (size_t i = 0; i < cover.count && !is_over(evidence); i++)
            consider(&hunt, evidence_try(evidence, input_of_text(cover.items[i]->text)));
    }
    // A small domain runs out of new inputs.
    for (size_t idle = 0; idle < IDLE_TRIES && !is_over(evidence); idle++) {
        size_t before = evidence->seen.count;
        evidence_tidy(evidence);
        consider(&hunt, evidence_try_new(evidence, next_input(&hunt)));
        idle = evidence->seen.count > before ? 0 : idle;
    }
}
