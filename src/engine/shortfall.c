// The learner only knows of two sides that differ, so an input that fails is given to it as one.
#include "engine/shortfall.h"

#include "oracle/relation.h"
#include "repair/reference.h"

typedef struct {
    Inquiry *inquiry;
    Arena *arena;
    Theory theory;
    Relations relations;
    Asker askers[2]; // of the old version and the new
    Reference reference;
    bool has_reference;
    bool wants_new; // the inputs that fail only now, rather than those that fail in both
    Map judged[2];  // of Comparisons, by `wants_new`
} Judge;

static Error *run_specimen(void *specimen, Arena *arena, Str input, Outcome *outcome) {
    Observation observation;
    TRY(specimen_run(specimen, arena, input, &observation));
    *outcome = observation.outcome;
    // A relation reads only the result, and none of what a function did besides.
    Str rest = outcome->output;
    if (session_config(((Specimen *)specimen)->session)->function_name)
        str_next(&rest, '\n', &outcome->output);
    return NULL;
}

static Error *open_relations(Judge *judge) {
    Inquiry *inquiry = judge->inquiry;
    const Config *config = inquiry->request.configs[1];
    judge->theory =
        (Theory){script_open(), &inquiry->domain, &session_suite(inquiry->sessions[0])->reader,
                 inquiry->request.request->seed};
    array_each (text, &config->relations) {
        Relation *relation = NEW(judge->arena, Relation);
        TRY(relation_compile(judge->arena, &judge->theory, text, relation));
        if (relation->given.count == 0)
            array_push(judge->arena, &judge->relations, relation);
    }
    for (size_t i = 0; i < 2; i++)
        judge->askers[i] = (Asker){pair_specimen(inquiry->pair, i), run_specimen, judge->arena};
    return NULL;
}

static Error *open_reference(Judge *judge) {
    const Request *request = judge->inquiry->request.request;
    judge->has_reference = true;
    TRY(reference_open(judge->arena, judge->inquiry->request.configs[1], request->seed,
                       request->stop, &judge->reference));
    judge->reference.specimen.trial.hears = true;
    return NULL;
}

// Sets `*why` when the version fails on the input. `right` is NULL without a reference.
static Error *find_failure(Judge *judge, Str input, const Side *side, size_t version,
                           const Side *right, const char **why) {
    Arena *arena = judge->arena;
    *why = NULL;
    if (right) {
        if (!str_equal(side->manner, right->manner) || !str_equal(side->result, right->result))
            *why = format(arena, "the reference: %.*s", STR_ARG(right->shown));
        return NULL;
    }
    bool raises = str_starts_with(side->manner, STR("raises "));
    if (judge->inquiry->request.options->oracle == ORACLE_CRASH &&
        (raises || side->kind == SIDE_CRASHES || side->kind == SIDE_HANGS))
        *why = "";
    for (size_t i = 0; !*why && i < judge->relations.count; i++) {
        Reading reading;
        const Relation *relation = judge->relations.items[i];
        TRY(group_read(&(Group){relation, {&input, 1}}, arena, &judge->askers[version], true,
                       &reading));
        if (reading.is_mistake)
            return reading.fault;
        if (reading.state == GROUP_VIOLATED)
            *why = format(arena, "violates %s", relation->text->name);
    }
    return NULL;
}

static Error *judge_input(Judge *judge, Str input, Comparison *verdict) {
    Arena *arena = judge->arena;
    Contrast pair = pair_contrast(judge->inquiry->pair);
    const Comparison *both;
    Observation observation = {0};
    TRY(pair.compare(pair.context, input, &both));
    if (judge->has_reference)
        TRY(specimen_run(&judge->reference.specimen, arena, input, &observation));
    // Where the reference itself crashes or hangs, the input is not one that it was meant for.
    if (!both->is_valid || observation.outcome.is_broken ||
        observation.outcome.ending != ENDING_EXIT)
        return NULL;
    Side right = {0};
    if (judge->has_reference)
        right =
            side_of(arena, judge->reference.session, session_lane(judge->reference.session, 0)->box,
                    (Observed){0}, &observation.outcome);
    const char *whys[2];
    TRY(find_failure(judge, input, &both->old, 0, judge->has_reference ? &right : NULL, &whys[0]));
    TRY(find_failure(judge, input, &both->new, 1, judge->has_reference ? &right : NULL, &whys[1]));
    *verdict = *both;
    verdict->reaches_change = true;
    verdict->differs = whys[1] && !whys[0] == judge->wants_new;
    verdict->remark = whys[1] && *whys[1] ? whys[1] : NULL;
    return NULL;
}

static Error *compare(void *context, Str input, const Comparison **comparison) {
    Judge *judge = context;
    Map *judged = &judge->judged[judge->wants_new];
    *comparison = map_get(judged, input);
    if (*comparison)
        return NULL;
    Comparison *verdict = NEW(judge->arena, Comparison);
    TRY(judge_input(judge, input, verdict));
    map_put(judge->arena, judged, input, verdict);
    *comparison = verdict;
    return NULL;
}

static Error *explain_failures(Judge *judge, double seconds, Account *account) {
    const Config *config = judge->inquiry->request.configs[1];
    bool counts_crashes = judge->inquiry->request.options->oracle == ORACLE_CRASH;
    if (config->reference)
        TRY(open_reference(judge));
    else if (config->relations.count)
        TRY(open_relations(judge));
    account->oracle = config->reference ? "the reference"
                      : judge->relations.count
                          ? counts_crashes ? "the relations and crashes" : "the relations"
                      : counts_crashes ? "crashes"
                                       : NULL;
    if (!account->oracle)
        return NULL;
    // What the change affects is where a new failure is likeliest.
    array_each (pair, &account->explanation.pairs)
        array_push(judge->arena, &judge->inquiry->domain.examples, pair->changed.input);
    Contrast contrast = {judge, compare};
    TRY(inquiry_ask(judge->inquiry, judge->arena, contrast, seconds / 2, &account->still_failing));
    judge->wants_new = true;
    return inquiry_ask(judge->inquiry, judge->arena, contrast, seconds / 2,
                       &account->newly_failing);
}

Error *shortfall_explain(Inquiry *inquiry, Arena *arena, double seconds, Account *account) {
    if (inquiry->request.options->oracle == ORACLE_NONE)
        return NULL;
    Judge *judge = NEW(arena, Judge);
    *judge = (Judge){inquiry, arena};
    Error *error = error_copy(arena, explain_failures(judge, seconds, account));
    reference_close(&judge->reference);
    if (judge->theory.script)
        script_close(judge->theory.script);
    return error && error->kind != ERROR_STOPPED ? error : NULL;
}
