// Making derivation trees, and finding and replacing their parts.
#include "inputs/grammar.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static Str join_texts(Arena *arena, const GrammarTree *tree, size_t size) {
    for (size_t i = 0; i < tree->count; i++)
        if (tree->kids[i]->text.size == size)
            return tree->kids[i]->text;
    char *text = arena_alloc(arena, size + 1, 1);
    size_t at = 0;
    for (size_t i = 0; i < tree->count; i++) {
        memcpy(text + at, tree->kids[i]->text.data, tree->kids[i]->text.size);
        at += tree->kids[i]->text.size;
    }
    return (Str){text, size};
}

const GrammarTree *tree_make(Arena *arena, const GrammarRule *rule, size_t alternative,
                             const GrammarTree **kids) {
    const GrammarAlternative *terms = &rule->alternatives.items[alternative];
    GrammarTree *tree = NEW(arena, GrammarTree);
    *tree = (GrammarTree){.rule = rule,
                          .alternative = alternative,
                          .kids = kids ? kids : NEW_ARRAY(arena, const GrammarTree *, terms->count),
                          .count = terms->count,
                          .nodes = 1};
    size_t size = 0;
    for (size_t i = 0; i < terms->count; i++) {
        const GrammarTerm *term = &terms->items[i];
        if (!tree->kids[i])
            tree->kids[i] = term->rule ? term->rule->shortest : term->leaf;
        assert(tree->kids[i]->rule == term->rule);
        size += tree->kids[i]->text.size;
        tree->nodes += tree->kids[i]->nodes;
    }
    tree->text = join_texts(arena, tree, size);
    return tree;
}

// Each tree knows its number of nodes, so a place can put its kids where they belong.
GrammarPlaces tree_places(Arena *arena, const GrammarTree *tree) {
    GrammarPlace *places = NEW_ARRAY(arena, GrammarPlace, tree->nodes);
    if (tree->nodes)
        places[0] = (GrammarPlace){.tree = tree, .end = tree->nodes};
    for (size_t at = 0; at < tree->nodes; at++) {
        const GrammarPlace *place = &places[at];
        size_t next = at + 1;
        size_t offset = place->offset;
        for (size_t i = 0; i < place->tree->count; i++) {
            const GrammarTree *kid = place->tree->kids[i];
            if (kid->rule)
                places[next] =
                    (GrammarPlace){kid, at, i, place->depth + 1, offset, next + kid->nodes};
            next += kid->nodes;
            offset += kid->text.size;
        }
    }
    return (GrammarPlaces){places, tree->nodes, tree->nodes};
}

// All new trees share one text, since a copy for each would be quadratic in a long list.
const GrammarTree *tree_replace(Arena *arena, GrammarPlaces places, size_t at,
                                const GrammarTree *with) {
    const GrammarTree *old = places.items[at].tree;
    assert(old->rule == with->rule);
    size_t start = places.items[at].offset;
    Str text =
        str_splice(arena, places.items[0].tree->text, start, start + old->text.size, with->text);
    const GrammarTree *below = with;
    for (; at; at = places.items[at].parent) {
        const GrammarPlace *parent = &places.items[places.items[at].parent];
        GrammarTree *tree = arena_copy(arena, parent->tree, sizeof *tree);
        tree->kids = arena_copy(arena, tree->kids, tree->count * sizeof *tree->kids);
        tree->kids[places.items[at].kid] = below;
        tree->text =
            (Str){text.data + parent->offset, tree->text.size - old->text.size + with->text.size};
        tree->nodes = tree->nodes - old->nodes + with->nodes;
        below = tree;
    }
    return below;
}

static unsigned rank_of(uint8_t byte) {
    unsigned group = byte >= 'a' && byte <= 'z'   ? 0
                     : byte >= '0' && byte <= '9' ? 1
                     : byte >= 'A' && byte <= 'Z' ? 2
                     : byte >= ' '                ? 3
                                                  : 4;
    return group << 8 | byte;
}

bool text_is_simpler(Str a, Str b) {
    if (a.size != b.size)
        return a.size < b.size;
    size_t same = str_common_prefix(a, b);
    return same < a.size && rank_of((uint8_t)a.data[same]) < rank_of((uint8_t)b.data[same]);
}

const GrammarTree **tree_reuse_kids(Arena *arena, const GrammarTree *tree, size_t alternative) {
    const GrammarAlternative *terms = &tree->rule->alternatives.items[alternative];
    const GrammarTree **kids = NEW_ARRAY(arena, const GrammarTree *, terms->count);
    bool *is_used = NEW_ARRAY(arena, bool, tree->count);
    for (size_t i = 0; i < terms->count; i++)
        for (size_t old = 0; terms->items[i].rule && !kids[i] && old < tree->count; old++)
            if (!is_used[old] && tree->kids[old]->rule == terms->items[i].rule) {
                is_used[old] = true;
                kids[i] = tree->kids[old];
            }
    return kids;
}

const GrammarTree *tree_of_number(const Grammar *grammar, Arena *arena, const GrammarRule *rule,
                                  double value) {
    if (!(fabs(value) < 1e30))
        return NULL;
    value += 0.0; // no negative zero
    Str text = str_of(format(arena, "%.9f", value));
    while (text.data[text.size - 1] == '0')
        text.size--;
    bool is_whole = text.data[text.size - 1] == '.';
    Str plain = {text.data, text.size - is_whole};
    const GrammarTree *tree = grammar_parse_as(grammar, arena, rule, plain).tree;
    if (!tree && is_whole && !rule->is_integer)
        tree = grammar_parse_as(grammar, arena, rule, (Str){text.data, text.size + 1}).tree;
    // Rules of a fixed width, such as that of a month, need zeros in front.
    if (!tree && is_whole && value >= 0 && plain.size < rule->shortest->text.size) {
        const char *padded = format(arena, "%0*.0f", (int)rule->shortest->text.size, value);
        tree = grammar_parse_as(grammar, arena, rule, str_of(padded)).tree;
    }
    return tree;
}

double tree_number(Arena *arena, const GrammarTree *tree) {
    return strtod(str_terminated(arena, tree->text), NULL);
}
