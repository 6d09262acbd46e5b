#include "inputs/grammar.h"

#include <assert.h>
#include <string.h>

static Str join_texts(Arena *arena, const Tree *tree, size_t size) {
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

const Tree *tree_make(Arena *arena, const Rule *rule, size_t alternative, const Tree **kids) {
    const Alternative *terms = &rule->alternatives.items[alternative];
    Tree *tree = NEW(arena, Tree);
    *tree = (Tree){.rule = rule,
                   .alternative = alternative,
                   .kids = kids ? kids : NEW_ARRAY(arena, const Tree *, terms->count),
                   .count = terms->count,
                   .nodes = 1};
    size_t size = 0;
    for (size_t i = 0; i < terms->count; i++) {
        const Term *term = &terms->items[i];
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
Places tree_places(Arena *arena, const Tree *tree) {
    Place *places = NEW_ARRAY(arena, Place, tree->nodes);
    if (tree->nodes)
        places[0] = (Place){.tree = tree, .end = tree->nodes};
    for (size_t at = 0; at < tree->nodes; at++) {
        const Place *place = &places[at];
        size_t next = at + 1;
        size_t offset = place->offset;
        for (size_t i = 0; i < place->tree->count; i++) {
            const Tree *kid = place->tree->kids[i];
            if (kid->rule)
                places[next] = (Place){kid, at, i, place->depth + 1, offset, next + kid->nodes};
            next += kid->nodes;
            offset += kid->text.size;
        }
    }
    return (Places){places, tree->nodes, tree->nodes};
}

// All new trees share one text, since a copy for each would be quadratic in a long list.
const Tree *tree_replace(Arena *arena, Places places, size_t at, const Tree *with) {
    const Tree *old = places.items[at].tree;
    assert(old->rule == with->rule);
    Str before = places.items[0].tree->text;
    Buffer buffer = {.arena = arena};
    buffer_add(&buffer, str_slice(before, 0, places.items[at].offset));
    buffer_add(&buffer, with->text);
    buffer_add(&buffer, str_from(before, places.items[at].offset + old->text.size));
    Str text = buffer_str(&buffer);
    const Tree *below = with;
    for (; at; at = places.items[at].parent) {
        const Place *parent = &places.items[places.items[at].parent];
        Tree *tree = arena_copy(arena, parent->tree, sizeof *tree);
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
