#include "support/function_domain.h"

#include "inputs/call.h"
#include "inputs/signature.h"
#include "lang/language.h"
#include "support/expect.h"

#include <string.h>

static void add_differing(Arena *arena, const Unit *own, const Unit *other, Nodes *changed) {
    array_each (statement, &own->marked)
        if (!str_contains(other->source.bytes, (*statement)->text))
            array_push(arena, changed, *statement);
}

Domain function_domain(Arena *arena, const char *file, const char *old, const char *new,
                       const char *calls) {
    const Unit *units[2];
    const Node *functions[2];
    for (size_t side = 0; side < 2; side++) {
        Source source = {file, str_of(side || !old ? new : old)};
        assert_ok(language_parse(arena, &(ParseRequest){"/", source}, &units[side]));
        functions[side] = signature_find(arena, units[side], "f");
        assert_non_null(functions[side]);
    }
    Value list;
    Inputs inputs = {0};
    assert_true(value_decode(arena, str_of(calls), &list));
    array_each (call, &list.items)
        array_push(arena, &inputs, call_input(arena, *call));
    Domain domain;
    DomainCode code = {0};
    assert_ok(domain_open_function(arena, functions[0], functions[1], inputs, &domain));
    add_differing(arena, units[0], units[1], &code.changed);
    add_differing(arena, units[1], units[0], &code.changed);
    domain_study(arena, &code, &domain);
    return domain;
}

Value function_domain_field(Arena *arena, const Domain *domain, Input input, const char *name) {
    Values values;
    if (!domain_split(domain, arena, input, &values))
        fail_msg("%.*s does not fit its domain", STR_ARG(input.text));
    size_t index = 0;
    while (index < domain->fields.count && strcmp(domain->fields.items[index].name, name) != 0)
        index++;
    assert_in_range(index, 0, domain->fields.count - 1);
    return values.items[index];
}
