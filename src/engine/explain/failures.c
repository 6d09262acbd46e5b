// The inputs on which the new version fails an oracle. The learner only knows of inputs on which
// two sides differ, so an input that fails is given to it as one that differs.
#include "engine/explain/subject.h"

#include "oracle/relation/relation.h"

typedef struct {
    ExplainSubject *subject;
    Arena *arena;
    RelationEnvironment environment;
    Relations relations;
    size_t reference; // its variant; 0 without one
    bool wants_new;   // the inputs that fail only now, rather than those that fail in both
    Map judged[2];    // of Comparisons, by `wants_new`
} Judge;

static Error *open_relations(Judge *judge) {
    ExplainSubject *subject = judge->subject;
    const Config *config = subject->request.configs[1];
    judge->environment = (RelationEnvironment){script_open(), &subject->domain,
                                               &session_suite(subject->sessions[0])->reader,
                                               subject->request.request->seed};
    array_each (text, &config->relations) {
        Relation *relation = NEW(judge->arena, Relation);
        TRY(relation_compile(judge->arena, &judge->environment, text, relation));
        if (relation->given.count == 0)
            array_push(judge->arena, &judge->relations, relation);
    }
    return NULL;
}

static Error *open_reference(Judge *judge) {
    ExplainSubject *subject = judge->subject;
    VariantRequest request = {subject->sessions[subject->session_count - 1], .is_reference = true};
    judge->reference = difftest_add(subject->difftest, &request);
    return difftest_error(subject->difftest, judge->reference);
}

// Sets `*why` when the version, which behaves so on the input, fails on it.
static Error *find_failure(Judge *judge, Input input, size_t version, const Behaviour *behaviour,
                           const char **why) {
    Arena *arena = judge->arena;
    Difftest *difftest = judge->subject->difftest;
    *why = NULL;
    if (judge->reference) {
        const Comparison *comparison;
        TRY(difftest_compare(difftest, judge->reference, version, input, &comparison));
        if (comparison->differs)
            *why = format(arena, "the reference: %.*s", STR_ARG(comparison->old.shown));
        return NULL;
    }
    // A program may well reject an input with an exit status.
    if (judge->subject->request.options->oracle == ORACLE_CRASH &&
        behaviour->kind != BEHAVIOUR_RETURNS && !behaviour->status)
        *why = "";
    for (size_t i = 0; !*why && i < judge->relations.count; i++) {
        GroupReading reading;
        const Relation *relation = judge->relations.items[i];
        TRY(group_read(&(RelationGroup){relation, {&input, 1}}, arena,
                       &difftest_variant(difftest, version)->memo, true, &reading));
        if (reading.is_mistake)
            return reading.fault;
        if (reading.state == GROUP_VIOLATED)
            *why = format(arena, "violates %s", relation->text->name);
    }
    return NULL;
}

static Error *judge_input(Judge *judge, Input input, Comparison *verdict) {
    Difftest *difftest = judge->subject->difftest;
    const Comparison *both;
    const Behaviour *right = NULL;
    TRY(difftest_compare(difftest, 0, 1, input, &both));
    if (judge->reference)
        TRY(difftest_run(difftest, judge->reference, input, &right));
    // Where the reference itself crashes or hangs, the input is not one that it was meant for.
    if (!both->is_valid || (judge->reference && (!right || right->kind > BEHAVIOUR_RAISES)))
        return NULL;
    const char *whys[2];
    TRY(find_failure(judge, input, 0, &both->old, &whys[0]));
    TRY(find_failure(judge, input, 1, &both->new, &whys[1]));
    *verdict = *both;
    verdict->reaches_change = true;
    verdict->differs = whys[1] && !whys[0] == judge->wants_new;
    verdict->remark = whys[1] && *whys[1] ? whys[1] : NULL;
    return NULL;
}

static Error *compare(void *context, Input input, const Comparison **comparison) {
    Judge *judge = context;
    Map *judged = &judge->judged[judge->wants_new];
    *comparison = map_get(judged, input.text);
    if (*comparison)
        return NULL;
    Comparison *verdict = NEW(judge->arena, Comparison);
    TRY(judge_input(judge, input, verdict));
    map_put(judge->arena, judged, input.text, verdict);
    *comparison = verdict;
    return NULL;
}

static Error *explain_failures(Judge *judge, double seconds, ExplainAccount *account) {
    const Config *config = judge->subject->request.configs[1];
    bool counts_crashes = judge->subject->request.options->oracle == ORACLE_CRASH;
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
        array_push(judge->arena, &judge->subject->domain.examples, pair->changed.input);
    Comparator comparator = {judge, compare};
    TRY(explain_subject_learn(judge->subject, judge->arena, comparator, seconds / 2,
                              &account->still_failing));
    judge->wants_new = true;
    return explain_subject_learn(judge->subject, judge->arena, comparator, seconds / 2,
                                 &account->newly_failing);
}

Error *explain_subject_failures(ExplainSubject *subject, Arena *arena, double seconds,
                                ExplainAccount *account) {
    if (subject->request.options->oracle == ORACLE_NONE)
        return NULL;
    Judge *judge = NEW(arena, Judge);
    *judge = (Judge){subject, arena};
    Error *error = error_copy(arena, explain_failures(judge, seconds, account));
    script_close(judge->environment.script);
    return error && error->kind != ERROR_STOPPED ? error : NULL;
}
