#include "inputs/grammar/rework.h"

#include <math.h>

const Tree **kids_reused(Arena *arena, const Tree *tree, size_t alternative) {
    const Alternative *terms = &tree->rule->alternatives.items[alternative];
    const Tree **kids = NEW_ARRAY(arena, const Tree *, terms->count);
    bool *is_used = NEW_ARRAY(arena, bool, tree->count);
    for (size_t i = 0; i < terms->count; i++)
        for (size_t old = 0; terms->items[i].rule && !kids[i] && old < tree->count; old++)
            if (!is_used[old] && tree->kids[old]->rule == terms->items[i].rule) {
                is_used[old] = true;
                kids[i] = tree->kids[old];
            }
    return kids;
}

const Tree *tree_of_number(const Grammar *grammar, Arena *arena, const Rule *rule, double value) {
    if (!(fabs(value) < 1e30))
        return NULL;
    value += 0.0; // no negative zero
    Str text = str_of(format(arena, "%.9f", value));
    while (text.data[text.size - 1] == '0')
        text.size--;
    bool is_whole = text.data[text.size - 1] == '.';
    Str plain = {text.data, text.size - is_whole};
    const Tree *tree = grammar_parse_as(grammar, arena, rule, plain).tree;
    if (!tree && is_whole && !rule->is_integer)
        tree = grammar_parse_as(grammar, arena, rule, (Str){text.data, text.size + 1}).tree;
    // Rules of a fixed width, such as that of a month, need zeros in front.
    if (!tree && is_whole && value >= 0 && plain.size < rule->shortest->text.size) {
        const char *padded = format(arena, "%0*.0f", (int)rule->shortest->text.size, value);
        tree = grammar_parse_as(grammar, arena, rule, str_of(padded)).tree;
    }
    return tree;
}

double tree_number(Arena *arena, const Tree *tree) {
    return strtod(str_terminated(arena, tree->text), NULL);
}
