// Which inputs a patch changes, learned on the variants that are running already.
#include "engine/assess/subject.h"
#include "explain/explain.h"
#include "inputs/derive.h"

// A condition that is shown beside a patch is taken at its word, so it must also hold for every
// input that was seen to differ.
static const double least_accuracy = 0.9;

// The input of a test that the patch mends says more than a smaller one.
static Error *show_example(Arena *arena, AssessVariant *patch, Input smallest) {
    const AssessSubject *subject = patch->subject;
    Inputs tested = patch->candidate->trace ? patch->key_calls : (Inputs){0};
    for (size_t i = 0; i <= tested.count; i++) {
        Input input = i < tested.count ? tested.items[i] : smallest;
        const Comparison *comparison;
        TRY(difftest_compare(subject->difftest, ASSESS_UNEDITED, patch->index, input, &comparison));
        if (comparison->differs) {
            patch->candidate->assessment.example =
                comparison_show(arena, subject->environment.reader, input, comparison);
            break;
        }
    }
    return NULL;
}

Error *assess_explain(Arena *arena, const EngineRequest *request, AssessVariant *patch) {
    const AssessSubject *subject = patch->subject;
    Input smallest;
    TRY(assess_distinguish(subject, ASSESS_UNEDITED, patch->index, &smallest));
    if (!smallest.text.data)
        return NULL;
    TRY(show_example(arena, patch, smallest));
    Domain domain = subject->corpus.domain;
    domain.examples = (Inputs){0};
    array_push(subject->arena, &domain.examples, smallest);
    array_each (example, &subject->corpus.domain.examples)
        array_push(subject->arena, &domain.examples, *example);
    ExplainRequest question = {
        EXPLAIN_DEFAULTS,
        .domain = &domain,
        .grammar = domain_grammar(subject->arena, &domain),
        .comparator = difftest_comparator(subject->difftest, ASSESS_UNEDITED, patch->index),
        .constants = domain.constants,
        .seed = request->seed,
        .stop = request->stop,
        .effort = EFFORT_QUICK};
    Explanation explanation;
    TRY(explain(subject->arena, &question, &explanation));
    if (explanation.status == EXPLAINED && !(explanation.precision < least_accuracy) &&
        !explanation_has_misses(&explanation))
        patch->candidate->assessment.changes_when =
            str_terminated(arena, str_of(explanation.english));
    return NULL;
}
