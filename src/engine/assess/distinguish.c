// Small inputs that tell patches apart, and what each patch gives on them.
#include "engine/assess/subject.h"
#include "lang/assertion.h"

static Error *reply_of(Arena *arena, const AssessVariant *patch, Input input, AssessReply *reply) {
    const AssessSubject *subject = patch->subject;
    const Config *config = &subject->config;
    const Behaviour *observed;
    Outcome outcome;
    TRY(difftest_run(subject->difftest, patch->index, input, &observed));
    if (!observed)
        return NULL;
    reply->shown = behaviour_show(arena, observed);
    if (observed->kind > BEHAVIOUR_RAISES)
        return NULL;
    // A case sees less than the tester does.
    TRY(variant_run(difftest_variant(subject->difftest, patch->index), subject->arena, input, false,
                    &outcome));
    Behaviour behaviour = behaviour_of(subject->environment.reader, subject->arena, &outcome);
    if (behaviour.kind == BEHAVIOUR_RETURNS ||
        (behaviour.kind == BEHAVIOUR_RAISES && outcome.code == 0))
        reply->output = str_copy(arena, outcome.output);
    Value result;
    if (input.value.kind == VALUE_LIST && behaviour.kind == BEHAVIOUR_RETURNS &&
        value_parse(arena, behaviour.output, &result))
        reply->assertion = assertion_write(arena, language_of(config->function_file)->syntax,
                                           config->function_name, input.value.items, &result);
    return NULL;
}

typedef struct {
    Arena *arena;
    AssessVariants heads;
    DistinguishingInputs *distinguishing_inputs;
    Inputs inputs; // one for each that was found
} InputSearch;

static Error *add_input(InputSearch *search, const AssessSubject *subject, Input input) {
    Arena *arena = search->arena;
    const Config *config = &subject->config;
    Str held = config->function_name && config->grammar
                   ? value_print(arena, &(Value){VALUE_LIST, .items = {&input.value, 1}})
                   : input.text;
    DistinguishingInput distinguishing = {
        behaviour_show_input(subject->environment.reader, arena, input),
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

// Finds or adds an input that tells two heads of one subject apart; NULL when there is none.
static Error *separate(InputSearch *search, size_t first, size_t second,
                       const DistinguishingInput **found) {
    const AssessVariant *a = search->heads.items[first];
    const AssessVariant *b = search->heads.items[second];
    const DistinguishingInputs *distinguishing_inputs = search->distinguishing_inputs;
    for (size_t i = 0; i < search->inputs.count; i++) {
        const Comparison *comparison;
        *found = &distinguishing_inputs->items[i];
        if (!(*found)->replies.items[first].shown)
            continue;
        TRY(difftest_compare(a->subject->difftest, a->index, b->index, search->inputs.items[i],
                             &comparison));
        if (comparison->differs)
            return NULL;
    }
    Input input;
    TRY(assess_distinguish(a->subject, a->index, b->index, &input));
    if (input.text.data)
        TRY(add_input(search, a->subject, input));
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
            if (distinguishing && first == 0)
                assessment->difference =
                    format(arena, "on %s: 1 gives %s, %zu gives %s", distinguishing->shown,
                           distinguishing->replies.items[0].shown, assessment->rank,
                           distinguishing->replies.items[second].shown);
        }
    }
    return NULL;
}
