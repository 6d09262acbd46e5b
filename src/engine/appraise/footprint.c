// Which inputs a patch changes, learnt on the versions that are warm already.
#include "engine/appraise/audition.h"
#include "explain/explain.h"
#include "inputs/derive.h"

// A condition that is shown beside a patch is taken at its word, so it must also hold for every
// input that was seen to differ.
static const double least_accuracy = 0.9;

typedef struct {
    Performer *performer;
    Map comparisons;
} Footprint;

static Side side_from(Arena *arena, const Response *response) {
    static const SideKind kinds[] = {[RESPONSE_RETURNS] = SIDE_RETURNS,
                                     [RESPONSE_RAISES] = SIDE_RAISES,
                                     [RESPONSE_CRASHES] = SIDE_CRASHES,
                                     [RESPONSE_HANGS] = SIDE_HANGS};
    return (Side){kinds[response->kind], str_of(response_show(arena, response)),
                  response->kind == RESPONSE_RETURNS ? STR("returns") : response->text,
                  response->text};
}

static Error *compare(void *context, Str input, const Comparison **comparison) {
    Footprint *footprint = context;
    Audition *audition = footprint->performer->audition;
    Arena *arena = audition->arena;
    *comparison = map_get(&footprint->comparisons, input);
    if (*comparison)
        return NULL;
    Response old;
    Response new;
    const Outcome *outcome;
    TRY(asker_ask(&audition->canvass.asker, input, &outcome));
    TRY(audition_ask(audition, NULL, input, &old));
    TRY(audition_ask(audition, footprint->performer, input, &new));
    Comparison fresh = {!outcome->is_broken, !audition_agree(audition, &old, &new), true,
                        side_from(arena, &old), side_from(arena, &new)};
    fresh.old.path = outcome_path(outcome);
    *comparison = arena_copy(arena, &fresh, sizeof fresh);
    map_put(arena, &footprint->comparisons, input, *comparison);
    return NULL;
}

// The input of a test that the patch mends says more than a smaller one.
static Error *show_example(Arena *arena, Footprint *footprint, Str smallest) {
    Performer *performer = footprint->performer;
    Strs tested = performer->applicant->exercise ? performer->test_inputs : (Strs){0};
    for (size_t i = 0; i <= tested.count; i++) {
        Str input = i < tested.count ? tested.items[i] : smallest;
        const Comparison *comparison;
        TRY(compare(footprint, input, &comparison));
        if (i < tested.count && !(comparison->is_valid && comparison->differs))
            continue;
        performer->applicant->appraisal.example =
            format(arena, "%s: %.*s → %.*s",
                   input_show(&session_suite(performer->audition->session)->reader, arena, input),
                   STR_ARG(comparison->old.shown), STR_ARG(comparison->new.shown));
        break;
    }
    return NULL;
}

Error *footprint_explain(Arena *arena, const Request *request, Performer *performer) {
    Audition *audition = performer->audition;
    Appraisal *appraisal = &performer->applicant->appraisal;
    Footprint footprint = {performer};
    Str smallest;
    TRY(audition_tell_apart(audition, NULL, performer, &smallest));
    if (!smallest.data)
        return NULL;
    TRY(show_example(arena, &footprint, smallest));
    Domain domain = audition->canvass.domain;
    domain.examples = (Strs){0};
    array_push(audition->arena, &domain.examples, smallest);
    array_each (example, &audition->canvass.domain.examples)
        array_push(audition->arena, &domain.examples, *example);
    Question question = {QUESTION_DEFAULTS,
                         .domain = &domain,
                         .grammar = domain_grammar(audition->arena, &domain),
                         .contrast = {&footprint, compare},
                         .constants = domain.constants,
                         .seed = request->seed,
                         .stop = request->stop,
                         .effort = EFFORT_QUICK};
    Explanation explanation;
    TRY(explain(audition->arena, &question, &explanation));
    if (explanation.status == EXPLAINED && !(explanation.precision < least_accuracy) &&
        !explanation_has_misses(&explanation))
        appraisal->changes_when = str_terminated(arena, str_of(explanation.english));
    return NULL;
}
