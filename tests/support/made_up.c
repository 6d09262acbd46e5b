#include "support/made_up.h"

#include "inputs/derive.h"
#include "support/expect.h"

#include <string.h>

static Error *compare(void *context, Input input, const Comparison **result) {
    MadeUpSubject *subject = context;
    Arena *arena = subject->arena;
    *result = map_get(&subject->runs, input.text);
    if (*result)
        return NULL;
    if (subject->most_runs && subject->runs.count >= subject->most_runs)
        return error_new(arena, subject->failure, "try again", "the subject gave out");
    Comparison *comparison = NEW(arena, Comparison);
    Behaviour side = {.termination = STR("returns")};
    *comparison = (Comparison){.is_valid = true, .reaches_change = true, .old = side, .new = side};
    MadeUpInput given = {str_terminated(arena, input.text), .comparison = comparison,
                         .arena = arena};
    Values values = {0};
    if (subject->domain.grammar) {
        const GrammarTree *tree =
            grammar_parse(subject->domain.grammar, arena, str_of(given.text), NULL);
        assert_non_null(tree);
        given.places = tree_places(arena, tree);
    } else {
        assert_true(domain_split(&subject->domain, arena, input, &values));
        given.values = values.items;
    }
    comparison->differs = subject->made_up->differs(&given);
    map_put(arena, &subject->runs, input.text, comparison);
    *result = comparison;
    return NULL;
}

static Fields read_fields(Arena *arena, const char *form) {
    Fields fields = {0};
    Str piece;
    for (Str rest = str_of(form); str_next(&rest, ',', &piece);) {
        Str name;
        str_next(&piece, ':', &name);
        Field field = {str_terminated(arena, str_trim(name))};
        assert_null(
            shape_parse(arena, "test", str_terminated(arena, str_trim(piece)), &field.shape));
        array_push(arena, &fields, field);
    }
    return fields;
}

static Values read_list(Arena *arena, const char *json) {
    Value list = {VALUE_LIST};
    assert_true(!json || value_parse(arena, str_of(json), &list));
    return list.items;
}

MadeUpSubject *made_up_open(Arena *arena, const MadeUp *made_up, uint64_t seed) {
    MadeUpSubject *subject = NEW(arena, MadeUpSubject);
    *subject = (MadeUpSubject){made_up, arena};
    Domain *domain = &subject->domain;
    if (strstr(made_up->form, "::="))
        assert_null(grammar_read(arena, "test.bnf", str_of(made_up->form), &domain->grammar));
    else
        *domain = (Domain){read_fields(arena, made_up->form), true, .is_arguments = true};
    domain->constants = read_list(arena, made_up->constants);
    Values examples = read_list(arena, made_up->examples);
    array_each (example, &examples)
        array_push(arena, &domain->examples, domain_read(domain, arena, example->text));
    subject->question = (ExplainRequest){EXPLAIN_DEFAULTS,
                                         .domain = domain,
                                         .grammar = domain_grammar(arena, domain),
                                         .comparator = {subject, compare},
                                         .constants = domain->constants,
                                         .seed = seed};
    return subject;
}

bool made_up_differs(MadeUpSubject *subject, Str text) {
    Input input = domain_read(&subject->domain, subject->arena, text);
    const Comparison *comparison = NULL;
    assert_null(compare(subject, input, &comparison));
    return comparison && comparison->differs;
}
