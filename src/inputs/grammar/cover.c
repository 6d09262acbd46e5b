// Generation with k-path coverage (Havrikov and Zeller). It takes the paths in random order, and
// builds a tree around each that no earlier tree happened to hold.
#include "base/map.h"
#include "inputs/grammar.h"

#include <assert.h>

enum { LONGEST_PATH = 8, MOST_PATHS = 200 * 1000 };

typedef struct {
    uint32_t rule, alternative;
    uint32_t term; // that the next link expands; 0 in the last
} Link;

typedef struct {
    Arena *scratch;
    size_t k;
    Link chain[LONGEST_PATH];
    Array(Str) paths; // each is the bytes of its links
    Map covered;
} Coverage;

static Str path_of(const Link *links, size_t count) {
    return (Str){(const char *)links, count * sizeof *links};
}

// A chain that ends in text before it has k links is a path too.
static void list_paths(Coverage *coverage, const GrammarRule *rule, size_t depth) {
    for (uint32_t i = 0; i < rule->alternatives.count && coverage->paths.count < MOST_PATHS; i++) {
        const GrammarAlternative *terms = &rule->alternatives.items[i];
        bool goes_on = false;
        for (uint32_t j = 0; depth + 1 < coverage->k && j < terms->count; j++)
            if (terms->items[j].rule) {
                goes_on = true;
                coverage->chain[depth] = (Link){(uint32_t)rule->index, i, j};
                list_paths(coverage, terms->items[j].rule, depth + 1);
            }
        coverage->chain[depth] = (Link){(uint32_t)rule->index, i, 0};
        if (!goes_on)
            array_push(coverage->scratch, &coverage->paths,
                       str_copy(coverage->scratch, path_of(coverage->chain, depth + 1)));
    }
}

static void mark_covered(Coverage *coverage, const GrammarTree *tree) {
    GrammarPlaces places = tree_places(coverage->scratch, tree);
    Link *end = coverage->chain + coverage->k;
    array_each (last, &places) {
        const GrammarPlace *place = last;
        size_t term = 0;
        for (size_t count = 1; count <= MIN(coverage->k, last->depth + 1); count++) {
            *(end - count) = (Link){(uint32_t)place->tree->rule->index,
                                    (uint32_t)place->tree->alternative, (uint32_t)term};
            map_add(coverage->scratch, &coverage->covered, path_of(end - count, count));
            term = place->kid;
            place = &places.items[place->parent];
        }
    }
}

static const GrammarTree *tree_with(const Grammar *grammar, Arena *arena, Random *random,
                                    Str path) {
    const Link *links = (const Link *)path.data;
    const GrammarTree *tree = NULL;
    for (size_t i = path.size / sizeof *links; i--;) {
        const GrammarRule *rule = grammar->rules.items[links[i].rule];
        const GrammarAlternative *terms = &rule->alternatives.items[links[i].alternative];
        const GrammarTree **kids = NEW_ARRAY(arena, const GrammarTree *, terms->count);
        for (size_t j = 0; j < terms->count; j++)
            if (tree && j == links[i].term)
                kids[j] = tree;
            else if (terms->items[j].rule)
                kids[j] = grammar_generate(grammar, arena, random, terms->items[j].rule);
        tree = tree_make(arena, rule, links[i].alternative, kids);
    }
    return grammar_generate_around(grammar, arena, random, grammar->start, tree);
}

GrammarTrees grammar_cover(const Grammar *grammar, Arena *arena, Random *random, size_t k,
                           size_t most) {
    assert(k >= 1 && k <= LONGEST_PATH);
    Coverage coverage = {.scratch = arena_new(), .k = k};
    array_each (rule, &grammar->rules)
        if (*rule == grammar->start || rule_reaches(grammar->start, *rule))
            list_paths(&coverage, *rule, 0);
    GrammarTrees trees = {0};
    Map texts = {0};
    while (coverage.paths.count && trees.count < most) {
        Str *drawn = &coverage.paths.items[random_below(random, coverage.paths.count)];
        Str path = *drawn;
        *drawn = coverage.paths.items[--coverage.paths.count];
        if (map_get(&coverage.covered, path))
            continue;
        const GrammarTree *tree = tree_with(grammar, arena, random, path);
        mark_covered(&coverage, tree);
        if (map_add(coverage.scratch, &texts, tree->text))
            array_push(arena, &trees, tree);
    }
    arena_free(coverage.scratch);
    return trees;
}
