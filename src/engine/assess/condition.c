// Which inputs a patch changes, learned on the variants that are running already.
#include "engine/assess/subject.h"
#include "explain/explain.h"
#include "inputs/derive.h"

#include <string.h>

// A condition that is shown beside a patch is taken at its word, so it must also hold for every
// input that was seen to differ.
static const double least_accuracy = 0.9;
static const double nearly_all = 0.9;
enum { CARVED_ROUNDS = 4, LONGEST_CARVED_CONDITION = 100, ODD_DIFFERENCES = 4, LONG_EXAMPLE = 200 };

// The shortest call of a test that the patch mends; its data is NULL when none differs.
static Input find_key_call(const AssessVariant *patch) {
    const AssessSubject *subject = patch->subject;
    Input found = {0};
    for (size_t i = 0; i < subject->inputs.count; i++)
        if (subject->kinds[i] == INPUT_KEY && patch->comparisons[i]->differs &&
            (!found.text.data || subject->inputs.items[i].text.size < found.text.size))
            found = subject->inputs.items[i];
    return found;
}

// An extreme input or a varied state serves only where no other differs.
static Error *find_smallest(const AssessVariant *patch, Input *smallest) {
    const AssessSubject *subject = patch->subject;
    *smallest = (Input){0};
    for (InputKind last = INPUT_NEAR; !smallest->text.data && last <= INPUT_UNREACHABLE; last++) {
        Inputs inputs = {0};
        for (size_t i = 0; i < subject->inputs.count; i++)
            if (subject->kinds[i] <= last)
                array_push(subject->arena, &inputs, subject->inputs.items[i]);
        TRY(corpus_distinguish(
            &subject->corpus, difftest_comparator(subject->difftest, ASSESS_UNEDITED, patch->index),
            inputs, smallest));
    }
    return NULL;
}

static Error *show_difference(Arena *arena, AssessVariant *patch, Input input, const char **shown) {
    const Comparison *comparison;
    TRY(difftest_compare(patch->subject->difftest, ASSESS_UNEDITED, patch->index, input,
                         &comparison));
    *shown = comparison->differs ? assess_show(arena, patch, input, comparison) : NULL;
    return NULL;
}

// The input of a test that the patch mends says more than a smaller one, unless it is very long.
static Error *show_example(Arena *arena, AssessVariant *patch, Input smallest) {
    Input key = find_key_call(patch);
    const char *tested = NULL;
    const char *small = NULL;
    if (key.text.data)
        TRY(show_difference(arena, patch, key, &tested));
    if (!tested || strlen(tested) > LONG_EXAMPLE)
        TRY(show_difference(arena, patch, smallest, &small));
    patch->candidate->assessment.example =
        small && (!tested || strlen(small) < strlen(tested)) ? small : tested;
    return NULL;
}

// Calls with objects are slow to make and to learn from. Where nearly all of them change, there is
// little to be said.
static bool is_worth_learning(const AssessVariant *patch, bool is_best) {
    const RunEvidence *seen = &patch->evidence;
    return !patch->subject->corpus.domain.is_carved ||
           (((is_best && !assess_has_large_calls(patch->subject)) || patch->candidate->changeset) &&
            (double)seen->changed_generated <= nearly_all * (double)seen->generated);
}

// A condition must hold for the odd inputs that differ too, which the learner might not make again.
static void add_odd_differences(const AssessVariant *patch, Inputs *examples) {
    const AssessSubject *subject = patch->subject;
    size_t counts[INPUT_UNREACHABLE + 1] = {0};
    for (size_t i = 0; i < subject->inputs.count; i++)
        if (subject->kinds[i] >= INPUT_EDGE && patch->comparisons[i]->differs &&
            counts[subject->kinds[i]]++ < ODD_DIFFERENCES)
            array_push(subject->arena, examples, subject->inputs.items[i]);
}

Error *assess_explain(Arena *arena, const EngineRequest *request, AssessVariant *patch,
                      bool is_best) {
    const AssessSubject *subject = patch->subject;
    PatchAssessment *assessment = &patch->candidate->assessment;
    bool learns = !patch->is_explained && is_worth_learning(patch, is_best);
    if (!learns && assessment->example)
        return NULL;
    Input smallest = learns ? (Input){0} : find_key_call(patch);
    patch->is_explained |= learns;
    if (!smallest.text.data)
        TRY(find_smallest(patch, &smallest));
    if (smallest.text.data)
        TRY(show_example(arena, patch, smallest));
    if (!smallest.text.data || !learns)
        return NULL;
    Domain domain = subject->corpus.domain;
    domain.examples = (Inputs){0};
    array_push(subject->arena, &domain.examples, smallest);
    add_odd_differences(patch, &domain.examples);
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
    question.rounds = domain.is_carved ? CARVED_ROUNDS : question.rounds;
    Explanation explanation;
    TRY(explain(subject->arena, &question, &explanation));
    if (explanation.status == EXPLAINED && !(explanation.precision < least_accuracy) &&
        explanation_is_necessary(&explanation) && !str_is(str_of(explanation.english), "always") &&
        !(domain.is_carved && strlen(explanation.english) > LONGEST_CARVED_CONDITION))
        assessment->changes_when = str_terminated(arena, str_of(explanation.english));
    return NULL;
}
