#include "explain/english.h"
#include "explain/formula_private.h"
#include "explain/steer.h"

bool formula_needs_subject(const Formula *formula) {
    return formula->truth->needs_subject;
}

const Domain *formula_domain(const Formula *formula) {
    return formula->schema->domain;
}

Error *formula_holds(const Formula *formula, Arena *arena, const Tree *tree,
                     const Contrast *subject, bool *holds) {
    Writer writer = {.subject = subject};
    const View *view = view_of_tree(formula->schema, arena, tree);
    *holds = view && steer_holds(&writer, view, formula->truth);
    return writer.error;
}

Error *formula_steer(const Formula *formula, Arena *arena, Random *random, const Contrast *subject,
                     bool wanted, Str *input, bool *is_found) {
    Writer writer = {arena, random, .subject = subject};
    const Schema *schema = formula->schema;
    const View *view = steer(&writer, view_of_text(schema, arena, *input), formula->truth, wanted);
    // It is the parsed tree that counts, and the grammar may not take all that the fields do.
    const Tree *tree = view ? grammar_parse(schema->grammar, arena, view->input.text, NULL) : NULL;
    bool holds = !wanted;
    if (tree && !writer.error)
        TRY(formula_holds(formula, arena, tree, subject, &holds));
    *is_found = holds == wanted;
    *input = *is_found ? tree->text : *input;
    return writer.error;
}

const char *formula_english(Arena *arena, const Formula *formula) {
    return english_of(arena, formula->truth);
}
