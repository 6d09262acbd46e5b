// Inputs from fields, signatures and examples.
#include "inputs/domain.h"
#include "lang/language.h"
#include "support/expect.h"

static Arena *arena;

static Domain domain_of(const char *folder, const char *yaml, const char *file, const char *code) {
    Config *config = NEW(arena, Config);
    folder_put(arena, folder, "darn.yml", yaml);
    folder_put(arena, folder, file, code);
    assert_ok(config_load(arena, &(Flags){.folder = folder}, config));
    const Unit **unit = NEW(arena, const Unit *);
    assert_ok(language_parse(arena, &(ParseRequest){folder, {file, str_of(code)}}, unit));
    Domain domain;
    assert_ok(domain_open(arena, config, (Units){unit, 1}, (Inputs){0}, &domain));
    return domain;
}

static const char *fields_of(const Domain *domain) {
    Buffer text = {.arena = arena};
    array_each (field, &domain->fields)
        buffer_format(&text, "%s%s: %s%s", text.size ? ", " : "", field->name,
                      shape_name(arena, field->shape), field->shape->is_nullable ? "?" : "");
    return buffer_str(&text).data;
}

static void signatures_give_fields(void **state) {
    static const char *const table[][4] = {
        {"f.c", "int f(const int *a, int n, double x, char *s, _Bool b) { return 0; }", "",
         "a: list(int), n: length(a), x: float, s: string, b: bool"},
        {"f.c", "static int f(unsigned char c) { return c; }", "", "c: int(0..255)"},
        {"f.py", "def f(xs: list[float], s: 'x', k: Optional[int], *rest):\n    return 0\n", "",
         "xs: list(float), s: any, k: int?"},
        {"f.py", "def f(xs, name, limit=3):\n    return 0\n", "[[[1, 2.5], a b]]",
         "xs: list(float), name: string"},
        {"f.py", "class A:\n    def f(self, n: int | None):\n        return 0\n", "", "n: int?"},
        {"f.ts", "export function f(a: number[][], b: Array<string>, c?: boolean) { return 0; }",
         "", "a: list(list(int)), b: list(string), c: bool"},
        {"f.ts", "const f = (x: number) => x;", "[[0.5]]", "x: float"},
        {"f.js", "exports.f = function (a, b) { return a; };", "[[word, [true]]]",
         "a: word, b: list(bool)"},
        {"f.js", "const f = x => x;", "", "x: any"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        const char *yaml = format(arena, "subject: {function: '%s:f'}\ninputs: {examples: %s}\n",
                                  table[i][0], *table[i][2] ? table[i][2] : "[]");
        Domain domain = domain_of(*state, yaml, table[i][0], table[i][1]);
        assert_string_equal(fields_of(&domain), table[i][3]);
    }
}

static void a_method_is_that_of_its_own_class(void **state) {
    const char *code = "class A:\n    def f(self, n: int):\n        return 0\n"
                       "class B:\n    def f(self, s: str):\n        return 0\n";
    Domain domain = domain_of(*state, "subject: {function: 'f.py:A.f'}\n", "f.py", code);
    assert_string_equal(fields_of(&domain), "n: int");
}

static Domain program_with(const char *folder, const char *inputs) {
    return domain_of(folder, format(arena, "subject: {program: p.py}\ninputs: %s\n", inputs),
                     "p.py", "LIMIT = 4321\n");
}

static void examples_of_a_program_give_fields(void **state) {
    static const char *const table[][2] = {
        {"['1 2.5', '3 4']", "x1: int, x2: float"},
        {"['2 7 8', '1 9']", "n: length(xs), xs: list(int)"},
        {"['5 7 8', '9']", "xs: list(int)"},
        {"['add 1 2']", ""},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        Domain domain = program_with(*state, format(arena, "{examples: %s}", table[i][0]));
        assert_string_equal(fields_of(&domain), table[i][1]);
    }
}

static void digits_stay_text_unless_the_program_reads_numbers(void **state) {
    static const char *const table[][4] = {
        {"p.py", "print(input().replace(' ', '-'))\n", "['61 20', '73 1']", ""},
        {"p.py", "print(int(input()[:2]))\n", "['0071', '52']", ""},
        {"p.py", "print(int(input()) + 1)\n", "['71', '52']", "x1: int"},
        {"p.c", "int scanf(const char *, ...);\nint main(void) { int n; scanf(\"%d\", &n); }",
         "['007', '52']", "n: int"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        const char *yaml = format(arena, "subject: {program: %s}\ninputs: {examples: %s}\n",
                                  table[i][0], table[i][2]);
        Domain domain = domain_of(*state, yaml, table[i][0], table[i][1]);
        assert_string_equal(fields_of(&domain), table[i][3]);
    }
}

static void what_is_made_is_valid_and_simplifying_ends(void **state) {
    static const char *const all[] = {
        "{x: int(3..9), y: float(-0.5..0.25), b: bool}", "{n: length(xs), xs: list(word), k: int}",
        "{w: word, s: string}", "{s: string}", "{x: float, xs: list(int(-1000000..1000000))}"};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        Domain domain = program_with(*state, format(arena, "{fields: %s}", all[i]));
        Random random = {i};
        for (size_t round = 0; round < 60; round++) {
            Input input = domain_generate(&domain, arena, &random);
            assert_true(domain_admits(&domain, arena, input));
            input = domain_mutate(&domain, arena, &random, input);
            for (size_t steps = 0;; steps++) {
                assert_true(domain_admits(&domain, arena, input));
                assert_true(steps < 1000);
                Inputs simpler = domain_simplify(&domain, arena, input);
                if (simpler.count == 0)
                    break;
                input = simpler.items[random_below(&random, simpler.count)];
            }
        }
    }
}

static void generation_finds_ties_bounds_and_constants(void **state) {
    Domain domain = program_with(*state, "{fields: {x: int, y: int, z: int(-70..900)}}");
    Random random = {1};
    size_t ties = 0, lows = 0, highs = 0, constants = 0;
    for (size_t i = 0; i < 300; i++) {
        Values values;
        assert_true(
            domain_split(&domain, arena, domain_generate(&domain, arena, &random), &values));
        ties += values.items[0].integer == values.items[1].integer;
        lows += values.items[2].integer == -70;
        highs += values.items[2].integer == 900;
        constants += values.items[0].integer == 4321;
    }
    assert_in_range(ties, 20, 120);
    assert_true(lows && highs && constants);
}

static void an_example_outside_the_fields_is_named(void **state) {
    Config config;
    Domain domain;
    folder_put(arena, *state, "darn.yml", "inputs:\n  fields: {x: int(0..5)}\n  examples: [7]\n");
    assert_ok(config_load(arena, &(Flags){.folder = *state}, &config));
    assert_error(domain_open(arena, &config, (Units){0}, (Inputs){0}, &domain), ERROR_INPUT,
                 "darn.yml:3: `7` does not fit the fields {x: int(0..5)}", "correct the example");
}

static void data_read_back_as_written(void **state) {
    (void)state;
    static const char *const texts[] = {"[1, -2.5, 100.0, 1e+20, 0.1, \"a\\n/\\\"\", true, null]",
                                        "{\"k\": [[], {}]}", "-9223372036854775808"};
    Value datum;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_true(value_parse(arena, str_of(texts[i]), &datum));
        assert_same(value_print(arena, &datum), str_of(texts[i]));
    }
    assert_false(value_parse(arena, STR("[1] x"), &datum));
    assert_false(value_parse_number(STR("0x10"), &datum));
    assert_false(value_parse_number(STR("1e"), &datum));
}

static void assert_keeps_types(Input input) {
    const Value *stack = input.value.items.items;
    assert_true(stack->kind == VALUE_OBJECT && str_is(str_of(stack->class_name), "Stack"));
    assert_int_equal(input.value.items.items[1].kind, VALUE_TUPLE);
    // A reference whose target was lost would be undefined in a copy.
    Value copy = value_copy(arena, &input.value);
    assert_false(str_contains(value_print(arena, &copy), STR("undefined")));
}

static void captured_objects_keep_their_classes_and_sharing(void **state) {
    (void)state;
    Input captured =
        domain_read(&(Domain){.is_arguments = true}, arena,
                    STR("[{'$kind': 'object', 'class': 'Stack', 'value': {'rows': [[1], "
                        "{'$kind': 'list', 'id': 1, 'value': [7, 8]}]}}, "
                        "{'$kind': 'tuple', 'value': [3, {'$kind': 'reference', 'id': 1}]}]"));
    Domain domain;
    assert_ok(domain_open(arena, &(Config){.function_name = "f"}, (Units){0},
                          (Inputs){&captured, 1}, &domain));
    Input example = domain.examples.items[0];
    assert_str(value_print(arena, &example.value), "[Stack(rows=[[1], #1=[7, 8]]), (3, #1)]");
    Random random = {1};
    size_t changed = 0;
    for (size_t i = 0; i < 100; i++) {
        Input varied = domain_mutate(&domain, arena, &random, example);
        assert_keeps_types(varied);
        changed += !value_equal(&varied.value, &example.value);
    }
    assert_true(changed > 30);
    Inputs simpler = domain_simplify(&domain, arena, example);
    array_each (input, &simpler)
        assert_keeps_types(*input);
    assert_str(value_print(arena, &simpler.items[0].value), "[Stack(rows=[]), (3, [7, 8])]");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(signatures_give_fields),
        test_in_folder(a_method_is_that_of_its_own_class),
        test_in_folder(examples_of_a_program_give_fields),
        test_in_folder(digits_stay_text_unless_the_program_reads_numbers),
        cmocka_unit_test(captured_objects_keep_their_classes_and_sharing),
        test_in_folder(what_is_made_is_valid_and_simplifying_ends),
        test_in_folder(generation_finds_ties_bounds_and_constants),
        test_in_folder(an_example_outside_the_fields_is_named),
        cmocka_unit_test(data_read_back_as_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
