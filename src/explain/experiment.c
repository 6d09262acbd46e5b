#include "explain/experiment.h"

#include "explain/steer.h"
#include "inputs/shrink.h"

enum { IDLE_TRIES = 120, MISS_TRIES = 5, RECENT = 24, MOST_DENSE = 8, MOST_FOCUSED = 3 };

typedef enum {
    DRAW_RANDOM,
    DRAW_FOR,       // a random input, edited until the hypothesis holds
    DRAW_NEIGHBOUR, // one edit from an input that differs
    DRAW_MISS,      // likewise, but the hypothesis fails
    DRAW_BOUNDARY,  // an input with one atom turned over
    DRAW_DENSE,     // an input with several constants put in
    DRAW_FOCUS,     // an input with more or other parts of the kinds that the hypothesis names
    DRAW_OTHER,     // one edit from an input that does not differ
} Draw;

static const Draw draws[] = {DRAW_RANDOM, DRAW_FOR,   DRAW_NEIGHBOUR, DRAW_MISS, DRAW_BOUNDARY,
                             DRAW_DENSE,  DRAW_FOCUS, DRAW_RANDOM,    DRAW_FOR,  DRAW_BOUNDARY,
                             DRAW_MISS,   DRAW_OTHER, DRAW_DENSE,     DRAW_FOCUS};

// Half of the time it is a recent one, so that the inputs move away from the first examples. It is
// the simpler of two, so that they do not grow and grow.
static const View *pick_view(Evidence *evidence, bool differs) {
    Samples side = evidence->sides[differs];
    if (side.count > RECENT && writer_chance(&evidence->writer, 2))
        side = (Samples){side.items + side.count - RECENT, RECENT};
    const Sample *sample = evidence_pick(evidence, side);
    const Sample *other = evidence_pick(evidence, side);
    sample = sample && sample_is_simpler(other, sample) ? other : sample;
    return sample ? sample->view : rewrite_generate(&evidence->writer, evidence->schema);
}

static const View *draw_random(Evidence *evidence) {
    Writer *writer = &evidence->writer;
    const View *view = rewrite_generate(writer, evidence->schema);
    while (view && writer_chance(writer, 3)) {
        const View *next = rewrite_with_constant(writer, view);
        view = next ? next : view;
    }
    return view;
}

static void list_literals(Arena *arena, const Phrase *phrase, Values *constants) {
    if (phrase->say == SAY_LITERAL || phrase->say == SAY_OCCURRENCES)
        array_push(arena, constants, value_text(phrase->text));
    array_each (operand, &phrase->operands)
        list_literals(arena, *operand, constants);
}

// Constants often matter only together, as quotes do. They are the subject's or the hypothesis's.
static const View *draw_dense(Evidence *evidence, const Phrase *hypothesis) {
    Writer writer = evidence->writer;
    Values literals = {0};
    if (hypothesis)
        list_literals(writer.arena, hypothesis, &literals);
    if (literals.count > 0 && (writer.constants.count == 0 || writer_chance(&writer, 2)))
        writer.constants = literals;
    const View *view = pick_view(evidence, writer_chance(&writer, 2));
    for (size_t i = 2 + random_below(writer.random, MOST_DENSE - 1); view && i > 0; i--) {
        const View *next = rewrite_with_constant(&writer, view);
        next = next || !writer_chance(&writer, 4) ? next : rewrite_mutate(&writer, view);
        view = next ? next : view;
    }
    return view;
}

static void list_repeated(Arena *arena, const Kind *root, const Phrase *phrase, Kinds *kinds) {
    if (phrase->kind && root->holds[phrase->kind->index] == HOLDS_MANY &&
        !phrase->kind->is_character)
        array_push(arena, kinds, phrase->kind);
    array_each (operand, &phrase->operands)
        list_repeated(arena, root, *operand, kinds);
}

// "Some", "the first" and "the last" agree until an input has several such parts.
static const View *draw_focus(Evidence *evidence, const Phrase *hypothesis) {
    Writer *writer = &evidence->writer;
    Kinds kinds = {0};
    list_repeated(writer->arena, evidence->schema->root, hypothesis, &kinds);
    const View *view = pick_view(evidence, !writer_chance(writer, 4));
    if (!view || kinds.count == 0)
        return view ? rewrite_mutate(writer, view) : NULL;
    for (size_t i = 1 + random_below(writer->random, MOST_FOCUSED); i > 0; i--) {
        const Kind *kind = kinds.items[random_below(writer->random, kinds.count)];
        Parts parts = view_parts(view, kind, view->parts.items);
        const View *next =
            parts.count > 1 && writer_chance(writer, 2)
                ? rewrite_within(writer, view,
                                 parts.items[random_below(writer->random, parts.count)])
                : rewrite_adding(writer, view, view->parts.items, kind);
        view = next ? next : view;
    }
    return writer_chance(writer, 2) ? steer(writer, view, hypothesis, true) : view;
}

static const View *draw_miss(Evidence *evidence, const View *from, const Phrase *hypothesis) {
    Writer *writer = &evidence->writer;
    // Asking a formula that needs the subject costs runs.
    size_t tries = hypothesis->needs_subject ? 1 : MISS_TRIES;
    for (size_t i = 0; i < tries; i++) {
        const View *view = rewrite_mutate(writer, from);
        if (view && !steer_holds(writer, view, hypothesis))
            return view;
    }
    return steer_step(writer, from, hypothesis, false);
}

static const View *draw_boundary(Evidence *evidence, const Phrase *hypothesis) {
    Writer *writer = &evidence->writer;
    const View *view = pick_view(evidence, !writer_chance(writer, 4));
    const Phrase *atom = hypothesis;
    while (phrase_is_junction(atom) && atom->operands.count > 0)
        atom = phrase_operand(atom, random_below(writer->random, atom->operands.count));
    // Turning it over twice ends on the side where it began, but at the boundary.
    for (size_t turns = writer_chance(writer, 3) ? 2 : 1; view && turns > 0; turns--)
        view = steer_step(writer, view, atom, !steer_holds(writer, view, atom));
    return view;
}

static const View *draw(Evidence *evidence, Draw way, const Phrase *hypothesis) {
    Writer *writer = &evidence->writer;
    if (way == DRAW_RANDOM || (way == DRAW_FOR && !hypothesis))
        return draw_random(evidence);
    if (way == DRAW_DENSE)
        return draw_dense(evidence, hypothesis);
    if (way == DRAW_FOR)
        return steer(writer, draw_random(evidence), hypothesis, true);
    if (way == DRAW_FOCUS && hypothesis)
        return draw_focus(evidence, hypothesis);
    if (way == DRAW_BOUNDARY && hypothesis)
        return draw_boundary(evidence, hypothesis);
    const View *from = pick_view(evidence, way != DRAW_OTHER);
    if (!from)
        return NULL;
    return way == DRAW_MISS && hypothesis ? draw_miss(evidence, from, hypothesis)
                                          : rewrite_mutate(writer, from);
}

Samples experiment_draw(Evidence *evidence, const Phrase *hypothesis, size_t count) {
    Samples drawn = {0};
    size_t limit = evidence->seen.count + 2 * count;
    for (size_t turn = 0, idle = 0; drawn.count < count && evidence->seen.count < limit &&
                                    idle < IDLE_TRIES && !evidence_has_ended(evidence);) {
        evidence_tidy(evidence);
        Draw way = draws[turn % COUNT_OF(draws)];
        Sample *sample = evidence_try_new(evidence, draw(evidence, way, hypothesis));
        if (sample)
            array_push(evidence->arena, &drawn, sample);
        idle = sample ? 0 : idle + 1;
        turn += idle % 3 == 0;
    }
    return drawn;
}

void experiment_around(Evidence *evidence, const Sample *sample, size_t count) {
    for (size_t i = 0, ran = 0; i < 3 * count && ran < count; i++) {
        evidence_tidy(evidence);
        ran += evidence_try_new(evidence, rewrite_mutate(&evidence->writer, sample->view)) != NULL;
    }
}

typedef struct {
    Evidence *evidence;
    const Phrase *hypothesis; // may be NULL
    bool says;                // whether it holds
    size_t limit;             // on the inputs that the evidence has seen
    Sample *sample;
} Core;

static Error *behaves_alike(void *context, Input input, ShrinkVerdict *verdict) {
    Core *core = context;
    Evidence *evidence = core->evidence;
    Writer *writer = &evidence->writer;
    if (evidence->seen.count >= core->limit || evidence_has_ended(evidence)) {
        *verdict = SHRINK_STOP;
        return evidence->error;
    }
    evidence_tidy(evidence);
    const View *view =
        core->hypothesis ? view_of_input(evidence->schema, writer->arena, input) : NULL;
    if (core->hypothesis && (!view || steer_holds(writer, view, core->hypothesis) != core->says))
        return NULL;
    Sample *simpler = evidence_try(evidence, input);
    if (simpler && simpler != core->sample && simpler->differs == core->sample->differs &&
        (!simpler->differs || samples_are_alike(simpler, core->sample))) {
        core->sample = simpler;
        *verdict = SHRINK_ACCEPT;
    }
    return NULL;
}

Sample *experiment_shrink(Evidence *evidence, Sample *sample, const Phrase *hypothesis) {
    const Schema *schema = evidence->schema;
    Core core = {evidence, hypothesis,
                 hypothesis && steer_holds(&evidence->writer, sample->view, hypothesis),
                 evidence->seen.count + evidence->allowance.shrinking, sample};
    Domain by_grammar = {.grammar = schema->grammar};
    Shrinker shrinker = {schema->domain ? schema->domain : &by_grammar, &core, behaves_alike,
                         SIZE_MAX, .resumes = true};
    Input input = sample->view->input;
    evidence->error = shrink_input(&shrinker, evidence->arena, &input);
    core.sample->is_core = true;
    return core.sample;
}
