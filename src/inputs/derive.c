#include "inputs/derive.h"

static bool has_fields(const Domain *domain) {
    return domain->fields.count || domain->is_arguments;
}

const Grammar *domain_grammar(Arena *arena, const Domain *domain) {
    if (domain->grammar)
        return domain->grammar;
    // No grammar says what a carved call's objects must hold, and the text of one is JSON.
    const Grammar *json;
    if (domain->is_carved && !grammar_load(arena, "json", &json))
        return json;
    Strs samples = inputs_texts(arena, domain->examples);
    array_each (constant, &domain->constants)
        if (constant->kind == VALUE_TEXT)
            array_push(arena, &samples, constant->text);
    const Grammar *grammar =
        has_fields(domain) ? grammar_of_fields(arena, domain->fields, domain->is_arguments, samples)
                           : NULL;
    return grammar ? grammar
                   : grammar_infer(arena, inputs_texts(arena, domain->examples), domain->constants);
}

const char *domain_grammar_origin(Arena *arena, const Domain *domain) {
    size_t count = domain->examples.count;
    if (domain->grammar)
        return "configured";
    if (domain->is_carved)
        return "for any JSON";
    if (has_fields(domain))
        return domain->is_arguments ? "derived from the arguments" : "derived from the fields";
    return count ? format(arena, "inferred from %zu example%s", count, count == 1 ? "" : "s")
                 : "for any text";
}
