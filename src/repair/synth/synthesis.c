// The site is first forced to constants, which shows whether any value there can help. Terms are
// then decided in the order of their cost. Most need no run, because the equivalence tree knows
// them; when the hole's runs are spent, only those are taken.
#include "repair/synth/synthesis.h"

#include "lang/formula.h"
#include "lang/language.h"
#include "repair/synth/terms.h"
#include "repair/tuning.h"

typedef struct {
    Decider *decider;
    Maker maker;
    const Candidate *hole;
    PlanSwitch base;
    Indexes leads;
    double ceiling;
    uint64_t runs; // that one list of fillings may take
    Candidate best;
    Filling best_filling;
} Synthesis;

static Candidate candidate_with(const Synthesis *synthesis, PlanSwitch *item, const Node *formula) {
    Candidate candidate = *synthesis->hole;
    *item = (PlanSwitch){synthesis->base.site, synthesis->base.choice, formula};
    candidate.switches = (PlanSwitches){item, 1, 1};
    return candidate;
}

// Runs the formula, unless its result is known, so that the site's equivalence tree learns it.
static Error *force(Synthesis *synthesis, const Node *formula, size_t probe) {
    PlanSwitch item;
    Candidate candidate = candidate_with(synthesis, &item, formula);
    return decide_probe(synthesis->decider, &candidate, probe, &(EquivalenceAnswer){0});
}

static EquivalenceTree *tree_of(const Synthesis *synthesis) {
    return batch_tree(synthesis->decider->batch, synthesis->hole);
}

static bool is_hopeless(const Synthesis *synthesis) {
    array_each (lead, &synthesis->leads)
        if (!equivalence_is_hopeless(tree_of(synthesis), *lead, synthesis->base.choice))
            return false;
    return true;
}

static bool is_done(const Synthesis *synthesis) {
    return synthesis->best.fitness.status == CANDIDATE_PASSES;
}

static uint64_t count_trials(const Decider *decider) {
    return decider->lane->executions + decider->recalled - decider->extra_runs;
}

static Error *try_fillings(Synthesis *synthesis, Fillings fillings, bool may_run) {
    Decider *decider = synthesis->decider;
    const Site *site = synthesis->base.site;
    uint64_t first_run = count_trials(decider);
    array_each (filling, &fillings) {
        uint64_t spent = count_trials(decider) - first_run;
        if (is_done(synthesis) ||
            synthesis->hole->cost + filling->price.cost > synthesis->ceiling ||
            spent >
                synthesis->runs * HOLE_OVERDRAFT + decider->batch->spectrum->suite->probes.count)
            break;
        if (site->kind == SITE_VALUE &&
            site->node->unit->language->site_type(site->node, filling->code) != site->type)
            continue;
        // Where more than its truth is used, a clause that gives a value would share wrongly.
        if ((site->kind == SITE_AND || site->kind == SITE_OR) &&
            !node_has(site->node, NODE_IS_TRUTH) &&
            !site->node->unit->language->syntax->logic_gives_truth &&
            filling->code->type->kind != TYPE_BOOLEAN)
            continue;
        PlanSwitch item;
        Candidate candidate = candidate_with(synthesis, &item, filling->code);
        candidate.cost += filling->price.cost;
        TRY(decide(decider, &candidate, may_run && spent < synthesis->runs));
        if (candidate.fitness.status >= CANDIDATE_BETTER &&
            candidate_beats(&candidate, &synthesis->best)) {
            synthesis->best = candidate;
            synthesis->best_filling = *filling;
        }
    }
    return NULL;
}

// The value with which the hole changes nothing; for a whole condition, either will do.
static bool neutral_truth(const Synthesis *synthesis) {
    return synthesis->base.site->kind == SITE_AND || synthesis->base.site->kind == SITE_STATEMENT;
}

static Error *force_truths(Synthesis *synthesis, size_t probe) {
    const Site *site = synthesis->base.site;
    bool neutral = neutral_truth(synthesis);
    if (site->kind == SITE_VALUE && node_has(site->node, NODE_IS_FORMULA))
        TRY(force(synthesis, site->node, probe));
    TRY(force(synthesis, make_boolean(synthesis->maker, neutral), probe));
    return force(synthesis, make_boolean(synthesis->maker, !neutral), probe);
}

static Error *gather_angelic_values(Synthesis *synthesis, Indexes probes, AngelicValues *angelic) {
    const Spectrum *spectrum = synthesis->decider->batch->spectrum;
    size_t count = 0;
    array_each (probe, &probes) {
        if (!spectrum_reaches(spectrum, *probe, synthesis->hole->marks) ||
            count++ >= MAX_FORCED_PROBES)
            continue;
        TRY(force_truths(synthesis, *probe));
        equivalence_angelic_values(tree_of(synthesis), synthesis->maker.arena, *probe,
                                   synthesis->base.choice, neutral_truth(synthesis), angelic);
    }
    return NULL;
}

static Error *try_pairs(Synthesis *synthesis, Fillings tests) {
    const BatchContext *batch = synthesis->decider->batch;
    AngelicValues angelic = {0};
    if (is_done(synthesis) ||
        !equivalence_angelic_values(tree_of(synthesis), synthesis->maker.arena,
                                    synthesis->leads.items[0], synthesis->base.choice,
                                    neutral_truth(synthesis), &angelic))
        return NULL;
    TRY(gather_angelic_values(synthesis, batch->spectrum->failing, &angelic));
    TRY(gather_angelic_values(synthesis, batch->spectrum->passing, &angelic));
    return try_fillings(synthesis,
                        terms_pairs(synthesis->maker, synthesis->base.site, tests, angelic), true);
}

static TermSource source_for(const Synthesis *synthesis) {
    const BatchContext *batch = synthesis->decider->batch;
    size_t lead = synthesis->leads.items[0];
    const Oracle *oracle = suite_oracle(batch->spectrum->suite, lead);
    return (TermSource){synthesis->maker,
                        synthesis->hole->edit,
                        synthesis->base.site,
                        equivalence_sample(tree_of(synthesis), lead),
                        oracle && oracle->item ? oracle->normalised : STR(""),
                        batch->is_deep};
}

static Error *fill_condition(Synthesis *synthesis) {
    array_each (lead, &synthesis->leads)
        TRY(force_truths(synthesis, *lead));
    if (is_hopeless(synthesis))
        return NULL;
    TermSource source = source_for(synthesis);
    Fillings tests = terms_conditions(&source);
    TRY(try_fillings(synthesis, tests, true));
    return try_pairs(synthesis, tests);
}

static Error *fill_value(Synthesis *synthesis) {
    size_t lead = synthesis->leads.items[0];
    // Terms are built on what the original gives, which only a formula records.
    if (!node_has(synthesis->base.site->node, NODE_IS_FORMULA))
        return NULL;
    TRY(force(synthesis, synthesis->base.site->node, lead));
    TermSource source = source_for(synthesis);
    double number;
    if (source.sample.rows == 0 || !wire_number(source.sample.values[0], &number))
        return NULL;
    synthesis->runs *= VALUE_RUN_FACTOR;
    Fillings simple = terms_values(&source);
    TRY(try_fillings(synthesis, simple, true));
    if (is_done(synthesis) || !equivalence_has_passed(tree_of(synthesis), lead))
        return NULL;
    return try_fillings(synthesis, terms_extended(&source, simple), false);
}

// Terms are made in an arena that ends with the hole, so the one that is kept is copied out of it.
static const Node *keep(Arena *arena, const Node *node) {
    if (node->origin == node)
        return node;
    Node *copy = arena_copy(arena, node, sizeof *node);
    copy->kids = NEW_ARRAY(arena, const Node *, node->count);
    copy->text = node->origin ? node->text : str_copy(arena, node->text);
    for (size_t i = 0; i < node->count; i++)
        copy->kids[i] = keep(arena, node->kids[i]);
    return copy;
}

Error *synthesise(Decider *decider, Arena *arena, Candidate *hole, double ceiling) {
    size_t room[MAX_LEADS];
    Synthesis synthesis = {
        .decider = decider,
        .maker = {arena_new(), hole->edit->anchor->unit},
        .hole = hole,
        .base = hole->switches.items[0],
        .leads = batch_leads(decider->batch, hole, room),
        .ceiling = ceiling,
        .runs = decider->batch->is_deep ? DEEP_HOLE_RUNS : HOLE_RUNS,
    };
    Error *error = synthesis.leads.count == 0                   ? NULL
                   : synthesis.base.site->type == &type_boolean ? fill_condition(&synthesis)
                                                                : fill_value(&synthesis);
    hole->fitness = (CandidateFitness){CANDIDATE_NO_BETTER, SIZE_MAX};
    if (synthesis.best_filling.code) {
        const Node *code = keep(arena, synthesis.best_filling.code);
        const Edit *edit = edit_fill(arena, hole->edit, code, &synthesis.best_filling.price);
        *hole = synthesis.best;
        hole->edit = edit;
        hole->switches = (PlanSwitches){0};
        array_push(arena, &hole->switches,
                   (PlanSwitch){synthesis.base.site, synthesis.base.choice, code});
    }
    arena_free(synthesis.maker.arena);
    return error;
}
