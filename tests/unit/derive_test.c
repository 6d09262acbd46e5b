// Grammars from fields and from examples.
#include "inputs/derive.h"
#include "support/grammars.h"

static Arena *arena;

static bool takes(const Grammar *grammar, const char *text) {
    return grammar_parse(grammar, arena, str_of(text), NULL) != NULL;
}

// From words such as "x:int".
static Domain domain_of(const char *declaration, bool is_arguments) {
    Domain domain = {.are_declared = true, .is_arguments = is_arguments};
    Str rest = str_of(declaration);
    for (Str type, name; str_next(&rest, ' ', &type) && str_next(&type, ':', &name);) {
        Field field = {str_terminated(arena, name)};
        assert_ok(shape_parse(arena, "test", str_terminated(arena, type), &field.shape));
        array_push(arena, &domain.fields, field);
    }
    return domain;
}

static const Grammar *bounded(ShapeKind kind, double low, double high) {
    Field field = {"x", &(Shape){kind, true, low, high}};
    return grammar_of_fields(arena, (Fields){&field, 1}, false, (Strs){0});
}

static void integer_bounds_are_exact(void **state) {
    (void)state;
    Random random = {1};
    for (size_t round = 0; round < 40; round++) {
        int reach = round % 2 ? 1200 : 25;
        int low = (int)random_below(&random, (size_t)reach * 2) - reach;
        int high = low + (int)random_below(&random, (size_t)reach);
        const Grammar *grammar = bounded(SHAPE_INT, low, high);
        for (int value = low - 120; value <= high + 120; value++)
            assert_int_equal(takes(grammar, format(arena, "%d", value)),
                             low <= value && value <= high);
    }
}

static void real_bounds_are_exact(void **state) {
    (void)state;
    Random random = {2};
    for (size_t round = 0; round < 40; round++) {
        int step = round % 2 ? 1 : 50;
        int low = ((int)random_below(&random, 600 / (size_t)step) - 300 / step) * step;
        int high = low + (int)random_below(&random, 400 / (size_t)step) * step;
        const Grammar *grammar = bounded(SHAPE_FLOAT, low / 100.0, high / 100.0);
        for (int value = low * 10 - 300; value <= high * 10 + 300; value += 5) {
            Value real = {VALUE_FLOAT, .real = value / 1000.0};
            assert_int_equal(takes(grammar, value_print(arena, &real).data),
                             low * 10 <= value && value <= high * 10);
        }
    }
}

static void the_grammar_and_the_fields_take_the_same_inputs(void **state) {
    (void)state;
    static const char *const declarations[] = {
        "x:int y:float(-1.5..20) z:bool",
        "start:word digit:int(3..300)",
        "xs:list(int) last:word",
        "first:int xs:list(float)",
        "xs:list(word)",
        "text:string",
        "n:int rest:string",
    };
    Random random = {3};
    for (size_t i = 0; i < 2 * COUNT_OF(declarations); i++) {
        Domain domain = domain_of(declarations[i / 2], i % 2);
        const Grammar *grammar = domain_grammar(arena, &domain);
        for (size_t round = 0; round < 150; round++) {
            tree_of(grammar, arena,
                    str_terminated(arena, domain_generate(&domain, arena, &random).text));
            Str made = grammar_generate(grammar, arena, &random, grammar->start)->text;
            if (!domain_admits(&domain, arena, domain_read(&domain, arena, made)))
                fail_msg("%s: %.*s", declarations[i / 2], STR_ARG(made));
        }
    }
}

static void fields_name_their_rules(void **state) {
    (void)state;
    Domain domain = domain_of("start:int names:list(string)", true);
    Field members[] = {{"a b", &(Shape){SHAPE_INT}}, {"c", &(Shape){SHAPE_UNKNOWN}}};
    Shape record = {SHAPE_RECORD, .is_nullable = true, .members = {members, 2}};
    array_push(arena, &domain.fields, (Field){"point", &record});
    const Grammar *grammar = domain_grammar(arena, &domain);
    assert_true(takes(grammar, "[1, [], null]"));
    GrammarPlaces places = tree_places(
        arena, tree_of(grammar, arena, "[1, [\"x\\n\"], {\"a b\": 2, \"c\": [true, {}]}]"));
    Buffer all = {.arena = arena};
    array_each (place, &places)
        buffer_format(&all, "%s=%.*s;", place->tree->rule->name, STR_ARG(place->tree->text));
    assert_contains(buffer_str(&all).data, "<start_>=1;");
    assert_contains(all.data, "<names-item>=\"x\\n\";<names-item-text>=x\\n;");
    assert_contains(all.data, "<point-a_b>=2;");
}

// The parts of `list` between "~".
static Strs texts_of(const char *list) {
    Strs texts = {0};
    Str rest = str_of(list);
    for (Str text; str_next(&rest, '~', &text);)
        array_push(arena, &texts, str_copy(arena, text));
    return texts;
}

static void examples_generalise_to_their_like(void **state) {
    (void)state;
    // The examples; what is like them; what is not.
    static const char *const cases[][3] = {
        {"sqrt(-900)~cos(1.5)", "cos(-3)~tan(0.25)", "sqrt 4~sqrt(4~4"},
        {"1 + 2~(3 * 4) / 5", "7~((1 / 0) + -2) * 3", "1 +~(1~a + 1"},
        {"2024-01-15~1999-12-31", "7-00-123", "2024-01~-1-01-01"},
        {"name=bob;age=3~name=al;age=40", "name=zoe;age=-1", "age=3;name=bob~name=x;age=y"},
        {"[1, 2]", "[]~[5]~[-1, 0, 3, 4]", "[1, 2~[a]"},
        {"[1, [2, [3]]]", "[[[[[]]]], 4]", "[1 2]"},
        {"{\"id\": 1, \"tags\": [\"a\", \"b\"]}", "{\"id\": 77, \"tags\": []}", "{\"id\": 1}"},
        {"{\"a\": 1, \"b\": {\"c\": 2}}", "{\"a\": 5, \"b\": {\"c\": 6}}", "{\"c\": 2}"},
        {"{\"k\": {\"k\": 2}}", "{\"k\": {\"k\": {\"k\": 3}}}", "{\"j\": 2}"},
        {"1+2", "3/0-1*4", "1 2"},
        {"a,1\nb,2~c,3", "x,9\ny,8\nz,-7", "1,a~a,1,2"},
        {"-v a.txt~--out=b -v", "-v -v c.d", "--other"},
        {"<b>hi</b>~plain", "<i>x</i>y<b>", "<b"},
        {"1.2.3~10.0.1", "0.0.99", "1.2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Grammar *grammar = grammar_infer(arena, texts_of(cases[i][0]), (Values){0});
        for (size_t column = 0; column < 3; column++) {
            Strs texts = texts_of(cases[i][column]);
            array_each (text, &texts)
                if (takes(grammar, text->data) != (column < 2))
                    fail_msg("%s in\n%s", text->data, grammar_write(arena, grammar).data);
        }
    }
}

static void keys_name_their_values_and_constants_join_the_words(void **state) {
    (void)state;
    Value constant = {VALUE_TEXT, .text = STR("admin")};
    const Grammar *grammar =
        grammar_infer(arena, texts_of("user=bob age=3"), (Values){&constant, 1});
    assert_true(grammar_rule(grammar, STR("<age>"))->is_integer);
    assert_contains(grammar_write(arena, grammar).data, "\"bob\" | \"admin\"");
}

static void any_examples_are_in_their_grammar(void **state) {
    (void)state;
    static const char *const parts[] = {"(", ")", "[", "]",  "{",  "}",  "<",  ">",    "\"",    "'",
                                        "a", "_", "0", "17", "-",  ".",  " ",  ",",    "\n",    "=",
                                        "+", "é", ";", "\\", "--", "\t", "\r", "\xff", "@digit"};
    Random random = {4};
    size_t fallbacks = 0;
    for (size_t round = 0; round < 1000; round++) {
        Arena *scratch = arena_new();
        Strs examples = {0};
        for (size_t count = 1 + random_below(&random, 3); count--;) {
            Buffer text = {.arena = scratch};
            for (size_t size = 1 + random_below(&random, 14); size--;)
                buffer_add_string(&text, parts[random_below(&random, COUNT_OF(parts))]);
            array_push(scratch, &examples, buffer_str(&text));
        }
        const Grammar *grammar = grammar_infer(scratch, examples, (Values){0});
        array_each (example, &examples)
            tree_of(grammar, scratch, example->data);
        fallbacks += !grammar_rule(grammar, STR("<input>"));
        arena_free(scratch);
    }
    assert_int_equal(fallbacks, 0);
}

static void with_nothing_known_any_text_is_taken(void **state) {
    (void)state;
    assert_true(takes(domain_grammar(arena, &(Domain){0}), "Any \"text\",\nat all."));
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_bounds_are_exact),
        cmocka_unit_test(real_bounds_are_exact),
        cmocka_unit_test(the_grammar_and_the_fields_take_the_same_inputs),
        cmocka_unit_test(fields_name_their_rules),
        cmocka_unit_test(examples_generalise_to_their_like),
        cmocka_unit_test(keys_name_their_values_and_constants_join_the_words),
        cmocka_unit_test(any_examples_are_in_their_grammar),
        cmocka_unit_test(with_nothing_known_any_text_is_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
