#include "explain/predicate/directed_mutation.h"
#include "explain/predicate/formula_private.h"
#include "explain/print/english.h"

bool formula_needs_subject(const Formula *formula) {
    return formula->condition->needs_subject;
}

const Domain *formula_domain(const Formula *formula) {
    return formula->model->domain;
}

Error *formula_holds(const Formula *formula, Arena *arena, const GrammarTree *tree,
                     const Comparator *subject, bool *holds) {
    Rewriter rewriter = {.subject = subject};
    const View *view = view_of_tree(formula->model, arena, tree);
    *holds = view && condition_holds(&rewriter, view, formula->condition);
    return rewriter.error;
}

Error *formula_mutate_until(const Formula *formula, Arena *arena, Random *random,
                            const Comparator *subject, bool wanted, Str *input, bool *is_found) {
    Rewriter rewriter = {arena, random, .subject = subject};
    const InputModel *model = formula->model;
    const View *view =
        mutate_until(&rewriter, view_of_text(model, arena, *input), formula->condition, wanted);
    // It is the parsed tree that counts, and the grammar may not take all that the fields do.
    const GrammarTree *tree =
        view ? grammar_parse(model->grammar, arena, view->input.text, NULL) : NULL;
    bool holds = !wanted;
    if (tree && !rewriter.error)
        TRY(formula_holds(formula, arena, tree, subject, &holds));
    *is_found = holds == wanted;
    *input = *is_found ? tree->text : *input;
    return rewriter.error;
}

const char *formula_english(Arena *arena, const Formula *formula) {
    return english_of(arena, formula->condition);
}
