// Small inputs that tell patches apart, and what each patch gives on them.
#include "engine/assess/subject.h"
#include "lang/assertion.h"

static void write_assertion(Arena *arena, const AssessSubject *subject, Input input, Str output,
                            AssessReply *reply) {
    Value result;
    if (subject->name && input.value.kind == VALUE_LIST && value_parse(arena, output, &result))
        reply->assertion = assertion_write(arena, language_of(subject->path)->syntax, subject->name,
                                           input.value.items, &result);
}

static Error *reply_of(Arena *arena, const AssessVariant *patch, Input input, AssessReply *reply) {
    const AssessSubject *subject = patch->subject;
    const Behaviour *observed;
    Outcome outcome;
    TRY(difftest_run(subject->difftest, patch->index, input, &observed));
    if (!observed)
        return NULL;
    reply->shown = behaviour_show(arena, observed);
    const Value *result = observed->reply ? value_member(observed->reply, STR("result")) : NULL;
    if (subject->is_function && result && observed->kind == BEHAVIOUR_RETURNS)
        write_assertion(arena, subject, input, value_print(arena, result), reply);
    if (subject->is_function || observed->kind > BEHAVIOUR_RAISES)
        return NULL;
    // A case sees less than the tester does.
    TRY(variant_run(difftest_variant(subject->difftest, patch->index), subject->arena, input, false,
                    &outcome));
    Behaviour behaviour = behaviour_of(&subject->reader, subject->arena, &outcome);
    if (behaviour.kind == BEHAVIOUR_RETURNS ||
        (behaviour.kind == BEHAVIOUR_RAISES && outcome.code == 0))
        reply->output = str_copy(arena, outcome.output);
    if (behaviour.kind == BEHAVIOUR_RETURNS)
        write_assertion(arena, subject, input, behaviour.output, reply);
    return NULL;
}

typedef struct {
    Arena *arena;
    AssessVariants heads;
    DistinguishingInputs *distinguishing_inputs;
    Inputs inputs; // one for each that was found
} InputSearch;

static Error *add_input(InputSearch *search, const AssessVariant *patch, Input input) {
    const AssessSubject *subject = patch->subject;
    Arena *arena = search->arena;
    const Config *config = &subject->config;
    Str held = config->function_name && config->grammar
                   ? value_print(arena, &(Value){VALUE_LIST, .items = {&input.value, 1}})
                   : input.text;
    DistinguishingInput distinguishing = {assess_show(arena, patch, input, NULL),
                                          str_of(format(arena, "%.*s\n", STR_ARG(held)))};
    array_each (head, &search->heads) {
        AssessReply reply = {0};
        if ((*head)->subject == subject)
            TRY(reply_of(arena, *head, input, &reply));
        array_push(arena, &distinguishing.replies, reply);
    }
    array_push(arena, search->distinguishing_inputs, distinguishing);
    array_push(arena, &search->inputs, input);
    return NULL;
}

// Shrinking would go back and forth between the two, so the best of the known inputs must do.
static Error *choose_known(const AssessVariant *a, const AssessVariant *b, Input *input) {
    const AssessSubject *subject = a->subject;
    InputKind best = INPUT_UNREACHABLE;
    *input = (Input){0};
    for (size_t i = 0; i < subject->inputs.count; i++) {
        InputKind kind = MAX(subject->kinds[i], INPUT_NEAR);
        bool differs;
        TRY(assess_differ(a, b, i, &differs));
        if (differs && (!input->text.data || kind < best ||
                        (kind == best && subject->inputs.items[i].text.size < input->text.size))) {
            *input = subject->inputs.items[i];
            best = kind;
        }
    }
    return NULL;
}

static Error *tells_apart(const AssessVariant *a, const AssessVariant *b, Input input,
                          bool *differs) {
    const AssessSubject *subject = a->subject;
    for (size_t i = 0; i < subject->inputs.count; i++)
        if (str_equal(subject->inputs.items[i].text, input.text))
            return assess_differ(a, b, i, differs);
    const Comparison *comparison;
    TRY(difftest_compare(subject->difftest, a->index, b->index, input, &comparison));
    *differs = comparison->differs;
    return NULL;
}

// Finds or adds an input that tells two heads of one subject apart; NULL when there is none.
static Error *separate(InputSearch *search, size_t first, size_t second,
                       const DistinguishingInput **found) {
    const AssessVariant *a = search->heads.items[first];
    const AssessVariant *b = search->heads.items[second];
    const DistinguishingInputs *distinguishing_inputs = search->distinguishing_inputs;
    for (size_t i = 0; i < search->inputs.count; i++) {
        bool differs;
        *found = &distinguishing_inputs->items[i];
        if (!(*found)->replies.items[first].shown)
            continue;
        TRY(tells_apart(a, b, search->inputs.items[i], &differs));
        if (differs)
            return NULL;
    }
    Input input;
    const AssessSubject *subject = a->subject;
    TRY(subject->is_function
            ? choose_known(a, b, &input)
            : corpus_distinguish(&subject->corpus,
                                 difftest_comparator(subject->difftest, a->index, b->index),
                                 subject->inputs, &input));
    if (input.text.data)
        TRY(add_input(search, a, input));
    *found = input.text.data ? &array_last(distinguishing_inputs) : NULL;
    return NULL;
}

Error *assess_find_inputs(Arena *arena, AssessVariants heads,
                          DistinguishingInputs *distinguishing_inputs) {
    InputSearch search = {arena, heads, distinguishing_inputs};
    *distinguishing_inputs = (DistinguishingInputs){0};
    for (size_t first = 0; first < heads.count; first++) {
        const AssessSubject *subject = heads.items[first]->subject;
        for (size_t second = first + 1; subject && second < heads.count; second++) {
            const DistinguishingInput *distinguishing = NULL;
            if (heads.items[second]->subject == subject)
                TRY(separate(&search, first, second, &distinguishing));
            PatchAssessment *assessment = &heads.items[second]->candidate->assessment;
            if (!distinguishing || first != 0)
                continue;
            const char *best = distinguishing->replies.items[0].shown;
            const char *other = distinguishing->replies.items[second].shown;
            assessment->difference = format(arena, "on %s: 1 gives %s, %zu gives %s",
                                            distinguishing->shown, best, assessment->rank, other);
            if (!heads.items[0]->rival_witness)
                heads.items[0]->rival_witness = format(arena, "%s: it gives %s, and another %s",
                                                       distinguishing->shown, best, other);
        }
    }
    return NULL;
}
