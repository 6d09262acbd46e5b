// A small greybox fuzzer, which looks for a first input that differs. An input is kept as a parent
// when it shows something new: a path, a way to end, or a value at the changed line that is nearer
// to another or to one of the diff's constants.
//
// The inputs that make the best examples come first: those near the examples, then those at the
// edges, and last those with a state that no caller may be able to make.
#include "explain/learn/experiment.h"

#include <math.h>

enum {
    COVER_DEPTH = 2,
    MOST_STACKED = 4,
    MOST_TARGETS = 8,
    MOST_PAIRED = 6, // sightings
    IDLE_TRIES = 300,
    // These are parts of the search's budget.
    TAME_PART = 40,       // has no edges
    GRAMMAR_PART = 4,     // has none with a declared grammar, which says more than they do
    CALLER_PART = 40,     // has no varied state
    FOLLOWING_PART = 20,  // follows a difference in such a state, in search of one without
    KEPT_BYTES = 1 << 20, // of inputs that show nothing new
    SLOW_PARENT = 2000,   // steps more than twice the slowest example
    LONG_PARENT = 200,    // bytes more than the longest example
};

typedef struct {
    Evidence *evidence;
    Random random; // chooses among the ways to make an input
    Map signals;
    EvidenceSamples parents, reaching; // the latter are those parents that reach the change
    size_t first;                      // how many inputs had run before any was made
    size_t reaching_calls;             // how many of `reaching` are captured calls
    uint64_t slowest_example;          // in steps
    size_t longest_example, kept_bytes;
    size_t idle;
    size_t end; // of the search, in inputs that have run
    bool has_differed, has_reachable;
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

// The two sides of a comparison are among the values at its line.
static bool has_new_gap(Fuzzer *fuzzer, ComparisonValues sightings) {
    bool is_new = false;
    double a;
    double b;
    for (size_t i = 0; i < MIN(sightings.count, MOST_PAIRED); i++)
        for (size_t j = 0; j < i; j++)
            if (sightings.items[i].name != sightings.items[j].name &&
                value_number(&sightings.items[i].value, &a) &&
                value_number(&sightings.items[j].value, &b))
                is_new |= is_new_signal(fuzzer, str_of(sightings.items[i].name),
                                        str_hash(str_of(sightings.items[j].name), 0),
                                        distance_class(a - b));
    return is_new;
}

static bool shows_news(Fuzzer *fuzzer, const Comparison *comparison) {
    bool is_new =
        is_new_signal(fuzzer, comparison->old.termination,
                      comparison->old.path + comparison->reaches_change, comparison->new.path);
    array_each (sighting, &comparison->sightings)
        is_new |= is_new_watched_value(fuzzer, sighting);
    return is_new;
}

static void note(Fuzzer *fuzzer, EvidenceSample *sample, bool is_parent) {
    Evidence *evidence = fuzzer->evidence;
    if (sample->differs && !fuzzer->has_differed)
        fuzzer->end = evidence->seen.count + evidence->budget.search / FOLLOWING_PART;
    fuzzer->has_differed |= sample->differs;
    fuzzer->has_reachable |= sample->differs && sample->is_reachable;
    if (is_parent)
        array_push(evidence->arena, &fuzzer->parents, sample);
    if (is_parent && sample->comparison->reaches_change)
        array_push(evidence->arena, &fuzzer->reaching, sample);
}

// A captured call that reaches the change is a parent in any case, as its state is its own.
static void try_example(Fuzzer *fuzzer, Input input) {
    Evidence *evidence = fuzzer->evidence;
    EvidenceSample *sample = evidence_try(evidence, input);
    edges_note_form(evidence->edges, input);
    fuzzer->longest_example = MAX(fuzzer->longest_example, input.text.size);
    if (!sample)
        return;
    fuzzer->slowest_example = MAX(fuzzer->slowest_example, sample->comparison->old.steps);
    note(fuzzer, sample,
         shows_news(fuzzer, sample->comparison) ||
             (evidence->request->domain->is_captured && sample->comparison->reaches_change));
}

// The learner is not given the many inputs at the edges that show nothing.
static void try_made(Fuzzer *fuzzer, Input input, bool is_edge) {
    Evidence *evidence = fuzzer->evidence;
    const Comparison *comparison = evidence_run(evidence, input);
    if (!comparison)
        return;
    bool is_new = shows_news(fuzzer, comparison);
    is_new |= is_edge && has_new_gap(fuzzer, comparison->sightings);
    is_new |= comparison->reaches_change && comparison->old.kind == BEHAVIOUR_RETURNS &&
              edges_note_form(evidence->edges, input);
    // All that came from a large or slow input would be costly too.
    bool is_slow = MAX(comparison->old.steps, comparison->new.steps) >
                   2 * fuzzer->slowest_example + SLOW_PARENT;
    bool is_costly = is_edge
                         ? is_slow || input.text.size > 2 * fuzzer->longest_example + LONG_PARENT
                         : is_slow && evidence->request->domain->is_captured;
    bool has_room = !is_costly && fuzzer->kept_bytes < (is_new ? 4 : 1) * (size_t)KEPT_BYTES;
    if (!comparison->differs && !(has_room && (is_new || !is_edge)))
        return;
    fuzzer->kept_bytes += input.text.size;
    EvidenceSample *sample = evidence_try(evidence, input);
    if (sample)
        note(fuzzer, sample, is_new);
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

static size_t made_so_far(const Fuzzer *fuzzer) {
    return fuzzer->evidence->seen.count - fuzzer->first;
}

static bool allows_state(const Fuzzer *fuzzer) {
    const Evidence *evidence = fuzzer->evidence;
    return evidence->request->domain->is_carved && !fuzzer->has_differed &&
           (made_so_far(fuzzer) >= evidence->budget.search / CALLER_PART ||
            fuzzer->idle > IDLE_TRIES / 20);
}

static bool takes_edge(Fuzzer *fuzzer) {
    const Evidence *evidence = fuzzer->evidence;
    const Domain *domain = evidence->request->domain;
    size_t tame = evidence->budget.search / (domain->grammar ? GRAMMAR_PART : TAME_PART);
    size_t share = domain->is_captured ? 3 : domain->grammar ? 1 : 2; // in four
    bool is_due = made_so_far(fuzzer) >= (domain->is_captured ? tame / 4 : tame) ||
                  fuzzer->idle > IDLE_TRIES / 4;
    return is_due && random_below(&fuzzer->random, 4) < share;
}

// Aims one value at the changed line at another one there, or at a constant.
static Input steer(Fuzzer *fuzzer, const EvidenceSample *parent) {
    Evidence *evidence = fuzzer->evidence;
    Random *random = &fuzzer->random;
    ComparisonValues sightings = parent->comparison->sightings;
    Values constants = evidence->request->constants;
    const Value *target = constants.count && random_below(random, 2)
                              ? &constants.items[random_below(random, constants.count)]
                              : &sightings.items[random_below(random, sightings.count)].value;
    double seen;
    double wanted;
    if (!value_number(&sightings.items[random_below(random, sightings.count)].value, &seen) ||
        !value_number(target, &wanted))
        return parent->view->input;
    wanted += random_below(random, 2) ? 0 : random_below(random, 2) ? 1 : -1;
    return edges_steer(evidence->edges, evidence->rewriter.arena, parent->view->input, seen,
                       wanted);
}

// Its text's data is NULL when there is no parent.
static Input next_edge(Fuzzer *fuzzer) {
    enum { TRIES = 4 };
    Evidence *evidence = fuzzer->evidence;
    size_t way = random_below(&fuzzer->random, 16);
    EdgeKind kind = way == 0                          ? EDGE_FAR
                    : way > 8 && allows_state(fuzzer) ? EDGE_STATE
                                                      : EDGE_CALLER;
    // Each captured call has a state of its own, which the inputs that got further lack.
    const EvidenceSample *parent =
        fuzzer->reaching_calls && random_below(&fuzzer->random, 3) == 0
            ? fuzzer->reaching.items[random_below(&fuzzer->random, fuzzer->reaching_calls)]
            : pick_parent(fuzzer);
    for (size_t i = 0; i < TRIES && parent && kind != EDGE_STATE && !parent->is_reachable; i++)
        parent = pick_parent(fuzzer);
    if (!parent)
        return (Input){0};
    if (way > 0 && way < 3 && parent->comparison->sightings.count)
        return steer(fuzzer, parent);
    // Where a caller can vary nothing, all turns go to the state.
    Input from = parent->view->input;
    Input input = edges_vary(evidence->edges, evidence->rewriter.arena, from, kind);
    return str_equal(input.text, from.text) && allows_state(fuzzer)
               ? edges_vary(evidence->edges, evidence->rewriter.arena, from, EDGE_STATE)
               : input;
}

static void try_next(Fuzzer *fuzzer) {
    Evidence *evidence = fuzzer->evidence;
    bool is_edge = takes_edge(fuzzer);
    const View *view = is_edge ? NULL : next_input(fuzzer);
    Input input = is_edge ? next_edge(fuzzer) : view ? view->input : (Input){0};
    if (input.text.data && !edges_rule_out(evidence->edges, input) &&
        (allows_state(fuzzer) ||
         domain_is_reachable(evidence->request->domain, evidence->rewriter.arena, input)))
        try_made(fuzzer, input, is_edge);
}

static bool is_over(Fuzzer *fuzzer) {
    Evidence *evidence = fuzzer->evidence;
    bool has_unparsed = evidence->unparsed.comparison &&
                        made_so_far(fuzzer) >= evidence->budget.search / GRAMMAR_PART;
    return fuzzer->has_reachable || has_unparsed || evidence->seen.count >= fuzzer->end ||
           evidence_has_ended(evidence);
}

void experiment_fuzz(Evidence *evidence) {
    Fuzzer fuzzer = {evidence, {evidence->request->seed + 1}, .end = evidence->budget.search};
    Inputs examples = evidence->request->domain->examples;
    for (size_t i = 0; i < examples.count; i++)
        if (i < evidence->budget.examples || !fuzzer.has_differed)
            try_example(&fuzzer, examples.items[i]);
    fuzzer.first = evidence->seen.count;
    fuzzer.reaching_calls = evidence->request->domain->is_captured ? fuzzer.reaching.count : 0;
    if (!evidence->model->domain && !is_over(&fuzzer)) {
        GrammarTrees cover =
            grammar_cover(evidence->model->grammar, evidence->rewriter.arena, &evidence->random,
                          COVER_DEPTH, evidence->budget.search / 8);
        for (size_t i = 0; i < cover.count && !is_over(&fuzzer); i++)
            try_example(&fuzzer, input_of_text(cover.items[i]->text));
    }
    // A small domain runs out of new inputs.
    while (fuzzer.idle < IDLE_TRIES && !is_over(&fuzzer)) {
        size_t before = evidence->seen.count;
        evidence_reset_scratch(evidence);
        try_next(&fuzzer);
        fuzzer.idle = evidence->seen.count > before ? 0 : fuzzer.idle + 1;
    }
}
