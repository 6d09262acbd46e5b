#include "support/grammars.h"

const Grammar *grammar_of(Arena *arena, const char *text) {
    const Grammar *grammar = NULL;
    assert_ok(grammar_read(arena, "g.bnf", str_of(text), &grammar));
    return grammar;
}

const GrammarTree *tree_of(const Grammar *grammar, Arena *arena, const char *text) {
    const GrammarTree *tree = NULL;
    assert_ok(grammar_require(grammar, arena, text, str_of(text), &tree));
    return tree;
}

const Grammar *grammar_at_random(Arena *arena, Random *random) {
    static const char *const terms[] = {"<start>", "<p>",   "<q>",    "<r>",
                                        "\"a\"",   "\"b\"", "\"ab\"", "\"\""};
    for (;;) {
        Buffer text = {.arena = arena};
        for (size_t rule = 0; rule < 4; rule++) {
            buffer_format(&text, "%s ::=", terms[rule]);
            for (size_t left = 1 + random_below(random, 3); left--;) {
                for (size_t count = 1 + random_below(random, 3); count--;)
                    buffer_format(&text, " %s", terms[random_below(random, COUNT_OF(terms))]);
                buffer_add_string(&text, left ? " |" : "\n");
            }
        }
        const Grammar *grammar;
        if (!grammar_read(arena, "random.bnf", buffer_str(&text), &grammar))
            return grammar;
    }
}

void assert_derivation(Arena *arena, const GrammarTree *tree) {
    GrammarPlaces places = tree_places(arena, tree);
    array_each (place, &places) {
        const GrammarTree *node = place->tree;
        const GrammarAlternative *terms = &node->rule->alternatives.items[node->alternative];
        assert_int_equal(node->count, terms->count);
        assert_same(node->text,
                    str_slice(tree->text, place->offset, place->offset + node->text.size));
        size_t size = 0;
        size_t nodes = 1;
        for (size_t i = 0; i < node->count; i++) {
            const GrammarTree *kid = node->kids[i];
            assert_ptr_equal(kid->rule, terms->items[i].rule);
            assert_true(str_starts_with(str_from(node->text, size),
                                        kid->rule ? kid->text : terms->items[i].text));
            size += kid->text.size;
            nodes += kid->nodes;
        }
        assert_int_equal(size, node->text.size);
        assert_int_equal(nodes, node->nodes);
    }
}
