// Properties of the parser, the generator and the shrinker, on random grammars and on real ones.
#include "base/map.h"
#include "support/grammars.h"

#include <string.h>

enum { LONGEST = 6, MOST_RULES = 4 };

static Arena *arena;

static const char sums[] = "<start> ::= <sum>\n"
                           "<sum> ::= <sum> \"+\" <sum> | \"(\" <sum> \")\" | <number>\n"
                           "<number> ::= \"-\"? <digit>+\n<digit> ::= \"0\"..\"9\"";

// For each rule and start, the set of offsets at which a derivation ends.
typedef unsigned Ends[MOST_RULES][LONGEST + 1];

static unsigned ends_after(const GrammarTerm *term, Str text, Ends ends, unsigned starts) {
    unsigned after = 0;
    for (size_t at = 0; at <= text.size; at++) {
        if (!(starts >> at & 1))
            continue;
        if (term->rule)
            after |= ends[term->rule->index][at];
        else if (str_starts_with(str_from(text, at), term->text))
            after |= 1U << (at + term->text.size);
    }
    return after;
}

// The definition of a derivation, as a fixed point.
static void derive_naively(const Grammar *grammar, Str text, Ends ends) {
    for (bool changed = true; changed;) {
        changed = false;
        array_each (rule, &grammar->rules)
            for (size_t at = 0; at <= text.size; at++)
                array_each (alternative, &(*rule)->alternatives) {
                    unsigned reached = 1U << at;
                    array_each (term, alternative)
                        reached = ends_after(term, text, ends, reached);
                    changed |= (reached & ~ends[(*rule)->index][at]) != 0;
                    ends[(*rule)->index][at] |= reached;
                }
    }
}

static size_t compare_parsers(const Grammar *grammar, Arena *scratch, Str text) {
    Ends ends = {0};
    derive_naively(grammar, text, ends);
    size_t parsed = 0;
    array_each (rule, &grammar->rules) {
        const GrammarTree *tree = grammar_parse_as(grammar, scratch, *rule, text).tree;
        if ((tree != NULL) != (ends[(*rule)->index][0] >> text.size & 1))
            fail_msg("%s on \"%.*s\" in\n%s", (*rule)->name, STR_ARG(text),
                     grammar_write(scratch, grammar).data);
        if (tree) {
            assert_same(tree->text, text);
            assert_derivation(scratch, tree);
            parsed++;
        }
    }
    return parsed;
}

static void the_parser_takes_exactly_the_language(void **state) {
    (void)state;
    Random random = {1};
    Arena *scratch = arena_new();
    size_t parsed = 0;
    for (size_t round = 0; round < 400; round++) {
        arena_reset(scratch);
        const Grammar *grammar = grammar_at_random(scratch, &random);
        for (unsigned bits = 1; bits < 2U << LONGEST; bits++) {
            char text[LONGEST];
            size_t size = 0;
            for (unsigned rest = bits; rest > 1; rest /= 2)
                text[size++] = "ab"[rest % 2];
            parsed += compare_parsers(grammar, scratch, (Str){text, size});
        }
    }
    arena_free(scratch);
    assert_true(parsed > 5000);
}

static void check_in_grammar(const Grammar *grammar, Arena *scratch, const GrammarTree *tree) {
    assert_derivation(scratch, tree);
    if (tree->text.size < 60)
        assert_non_null(grammar_parse(grammar, scratch, tree->text, NULL));
}

static void all_that_is_made_is_in_the_grammar(void **state) {
    (void)state;
    Random random = {2};
    Arena *scratch = arena_new();
    for (size_t round = 0; round < 300; round++) {
        arena_reset(scratch);
        const Grammar *grammar =
            round % 5 ? grammar_at_random(scratch, &random) : grammar_of(scratch, sums);
        const GrammarTree *tree = grammar_generate(grammar, scratch, &random, grammar->start);
        check_in_grammar(grammar, scratch, tree);
        for (size_t step = 0; step < 4; step++) {
            tree = tree_mutate(grammar, scratch, &random, tree);
            check_in_grammar(grammar, scratch, tree);
        }
        GrammarTrees simpler = tree_simplify(grammar, scratch, tree);
        for (size_t i = 0; i < simpler.count; i++) {
            assert_true(text_is_simpler(simpler.items[i]->text, tree->text));
            assert_true(!i || simpler.items[i - 1]->text.size <= simpler.items[i]->text.size);
            if (i % 16 == 0)
                check_in_grammar(grammar, scratch, simpler.items[i]);
        }
    }
    arena_free(scratch);
}

static void a_failure_is_at_the_first_byte_that_nothing_takes(void **state) {
    (void)state;
    const Grammar *grammar = grammar_of(arena, sums);
    Random random = {3};
    for (size_t round = 0; round < 200; round++) {
        Str text = grammar_generate(grammar, arena, &random, grammar->start)->text;
        size_t cut = random_below(&random, text.size + 1);
        size_t at;
        Str broken = str_of(format(arena, "%.*s?1", (int)cut, text.data));
        assert_null(grammar_parse(grammar, arena, broken, &at));
        assert_int_equal(at, cut);
    }
    const GrammarTree *tree;
    assert_error(grammar_require(grammar, arena, "the example", STR("1+)2"), &tree), ERROR_INPUT,
                 "the example is not in the grammar: at column 3, no rule takes \")2\"", "");
    assert_error(grammar_require(grammar, arena, "it", STR("(1"), &tree), ERROR_INPUT,
                 "column 3, it ends too soon", "");
}

static Str repeated(const char *unit, size_t times, const char *last) {
    Buffer text = {.arena = arena};
    while (times--)
        buffer_add_string(&text, unit);
    buffer_add_string(&text, last);
    return buffer_str(&text);
}

// The parser counts its steps, so it would refuse these if it were quadratic.
static void long_lists_parse_whichever_way_they_recurse(void **state) {
    (void)state;
    static const char *const lists[] = {
        "<l> ::= \"a\" | <l> \"a\"",
        "<l> ::= \"\" | \"a\" <l>",
        "<s> ::= <l> \"a\"\n<l> ::= \"a\" | \"a\" <m>\n<m> ::= <l>",
        "<l> ::= \"a\" | \"a\" <l> <none>\n<none> ::= \"\"",
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const Grammar *grammar = grammar_of(arena, lists[i]);
        Arena *scratch = arena_new();
        const GrammarTree *tree = grammar_parse(grammar, scratch, repeated("a", 50000, ""), NULL);
        assert_non_null(tree);
        assert_true(tree_places(scratch, tree).count >= 50000);
        arena_free(scratch);
    }
}

static void limits_are_refusals(void **state) {
    (void)state;
    const Grammar *grammar = grammar_of(arena, sums);
    assert_non_null(grammar_parse(grammar, arena, repeated("1+", 100, "1"), NULL));
    GrammarParse parse =
        grammar_parse_as(grammar, arena, grammar->start, repeated("1+", 5000, "1"));
    assert_contains(parse.refusal, "ambiguous");
    parse = grammar_parse_as(grammar, arena, grammar->start, repeated("1", 1 << 20, "1"));
    assert_contains(parse.refusal, "1 MiB");
}

static void ambiguous_operators_group_to_the_left(void **state) {
    (void)state;
    assert_str(tree_of(grammar_of(arena, sums), arena, "1+2+3+4")->kids[0]->kids[2]->text, "4");
}

static void generated_inputs_vary(void **state) {
    (void)state;
    const Grammar *grammar = grammar_of(arena, sums);
    Random random = {4};
    Map texts = {0};
    size_t short_ones = 0;
    size_t long_ones = 0;
    for (size_t round = 0; round < 1000; round++) {
        const GrammarTree *tree = grammar_generate(grammar, arena, &random, grammar->start);
        assert_false(str_equal(tree_mutate(grammar, arena, &random, tree)->text, tree->text));
        map_add(arena, &texts, tree->text);
        short_ones += tree->text.size <= 3;
        long_ones += tree->text.size >= 30;
    }
    assert_true(texts.count > 600 && short_ones > 100 && long_ones > 30);
}

static void coverage_holds_every_path(void **state) {
    (void)state;
    const Grammar *grammar = grammar_of(
        arena, "<start> ::= <a> \" \" <a> | <b>\n<a> ::= \"0\"..\"9\"\n<b> ::= \"b\" | \"(\" <a>");
    Random random = {5};
    GrammarTrees trees = grammar_cover(grammar, arena, &random, 2, 1000);
    assert_in_range(trees.count, 21, 31);
    Buffer all = {.arena = arena};
    array_each (tree, &trees)
        buffer_format(&all, "^%.*s$", STR_ARG((*tree)->text));
    for (int digit = 0; digit < 10; digit++) {
        assert_contains(buffer_str(&all).data, format(arena, "^%d ", digit));
        assert_contains(all.data, format(arena, " %d$", digit));
        assert_contains(all.data, format(arena, "(%d", digit));
    }
    assert_contains(all.data, "^b$");
    assert_int_equal(grammar_cover(grammar, arena, &random, 3, 5).count, 5);
}

static bool has_large_number(const GrammarTree *tree) {
    GrammarPlaces places = tree_places(arena, tree);
    array_each (place, &places)
        if (!strcmp(place->tree->rule->name, "<number>") &&
            strtod(str_terminated(arena, place->tree->text), NULL) >= 37)
            return true;
    return false;
}

static void shrinking_ends_at_the_smallest_input(void **state) {
    (void)state;
    const Grammar *grammar = grammar_of(arena, sums);
    Random random = {6};
    for (size_t found = 0; found < 30;) {
        const GrammarTree *tree = grammar_generate(grammar, arena, &random, grammar->start);
        if (!has_large_number(tree))
            continue;
        found++;
        for (bool has_shrunk = true; has_shrunk;) {
            const GrammarTree *before = tree;
            GrammarTrees simpler = tree_simplify(grammar, arena, tree);
            for (size_t i = 0; i < simpler.count && tree == before; i++)
                if (has_large_number(simpler.items[i]))
                    tree = simpler.items[i];
            has_shrunk = tree != before;
        }
        assert_str(tree->text, "37");
    }
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_parser_takes_exactly_the_language),
        cmocka_unit_test(all_that_is_made_is_in_the_grammar),
        cmocka_unit_test(a_failure_is_at_the_first_byte_that_nothing_takes),
        cmocka_unit_test(long_lists_parse_whichever_way_they_recurse),
        cmocka_unit_test(limits_are_refusals),
        cmocka_unit_test(ambiguous_operators_group_to_the_left),
        cmocka_unit_test(generated_inputs_vary),
        cmocka_unit_test(coverage_holds_every_path),
        cmocka_unit_test(shrinking_ends_at_the_smallest_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
