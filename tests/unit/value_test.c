#include "base/random.h"
#include "base/value.h"
#include "support/expect.h"

#include <string.h>

enum { SEEDS = 1500, DEEPEST = 4 };

static Value decoded(const char *json) {
    Value value = {0};
    assert_true(value_decode(test_arena(), str_of(json), &value));
    return value;
}

static void assert_prints(Value value, const char *expected) {
    assert_same(value_print(test_arena(), &value), str_of(expected));
}

static void plain_values_print_as_they_are_read(void **state) {
    (void)state;
    static const char *const samples[] = {
        "[null, true, 1, 1.0, -0.0, 0.1, 1e+300, NaN, -Infinity]",
        "{\"b\": \"a/\\\"\\n\\u0000\xff\", \"a\": {}}",
        "[9223372036854775807, 9223372036854775808, -123456789012345678901234567890]",
        "123456789012345678901234567890",
        "[\"\\\"\", \"12345678901234567890123\", 0.30000000000000004]",
        "{\"$kind\": \"undefined\"}",
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        Value value;
        assert_true(value_parse(test_arena(), str_of(samples[i]), &value));
        assert_prints(value, samples[i]);
    }
    assert_prints(decoded("['a', True, \"\\udc80\\ud83d\\udc80\",]"),
                  "[\"a\", true, \"\x80\xf0\x9f\x92\x80\"]");
}

static void other_text_is_refused(void **state) {
    (void)state;
    static const char *const samples[] = {"", "raises ValueError", "[1, 2", "1 2", "\"\\"};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        Value value = value_integer(7);
        assert_false(value_parse(test_arena(), str_of(samples[i]), &value));
        assert_prints(value, "7");
    }
    char deep[2 * (VALUE_MAX_DEPTH + 1)];
    memset(deep, '[', sizeof deep / 2);
    memset(deep + sizeof deep / 2, ']', sizeof deep / 2);
    assert_false(value_parse(test_arena(), (Str){deep, sizeof deep}, &(Value){0}));
}

static void a_large_integer_is_a_number(void **state) {
    (void)state;
    Value large = decoded("-100000000000000000000");
    double number;
    assert_true(value_number(&large, &number));
    assert_true(large.kind == VALUE_INTEGER && large.integer == INT64_MIN && number == -1e20);
}

static void equal_results_have_one_spelling(void **state) {
    (void)state;
    static const char *const samples[][2] = {
        {" [1, 2.0, -0.0, \"a b\"]\n", "[1,2,0,\"a b\"]"},
        {"{\"b\": null, \"a\": [true]}", "{\"a\":[true],\"b\":null}"},
        {"0.30000000000000004", "0.3"},
        {"\"\\u00e9/\"", "\"\xc3\xa9/\""},
        {"999999999999.9999", "1000000000000"},
        {"[1e999, -Infinity, NaN]", "[Infinity,-Infinity,NaN]"},
        {"null", "null"},
        {"[123456789012345678901234567890, \" \"]", "[123456789012345678901234567890,\" \"]"},
        {"{'b': 123456789012345678901, 'a': 2.0}", "{\"a\":2,\"b\":123456789012345678901}"},
        {"{'b': {'$kind': 'list', 'id': 5, 'value': []}, 'a': {'$kind': 'reference', 'id': 5}}",
         "{\"a\":#1=[],\"b\":#1}"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        Value value = decoded(samples[i][0]);
        assert_same(value_canonical(test_arena(), &value), str_of(samples[i][1]));
    }
}

// Each is a JSON form and how it prints. No two are equal.
static const char *const distinct[][2] = {
    {"null", "null"},
    {"{\"$kind\": \"undefined\"}", "undefined"},
    {"true", "true"},
    {"1", "1"},
    {"1.0", "1.0"},
    {"0.0", "0.0"},
    {"-0.0", "-0.0"},
    {"NaN", "NaN"},
    {"9223372036854775807", "9223372036854775807"},
    {"9223372036854775808", "9223372036854775808"},
    {"{\"$kind\": \"integer\", \"class\": \"bigint\", \"value\": 1}", "bigint(1)"},
    {"\"a\\n\"", "\"a\\n\""},
    {"{\"$kind\": \"bytes\", \"value\": \"610a\"}", "b\"a\\x0a\""},
    {"[1]", "[1]"},
    {"{\"$kind\": \"tuple\", \"value\": [1]}", "(1,)"},
    {"{\"$kind\": \"list\", \"class\": \"set\", \"value\": [1]}", "set([1])"},
    {"{\"x\": 1, \"y\": 2}", "{\"x\": 1, \"y\": 2}"},
    {"{\"y\": 2, \"x\": 1}", "{\"y\": 2, \"x\": 1}"},
    {"{\"$kind\": \"object\", \"class\": \"P\", \"value\": {\"x\": 1, \"y\": 2}}", "P(x=1, y=2)"},
    {"{\"$kind\": \"object\", \"class\": \"Q\", \"value\": {\"x\": 1, \"y\": 2}}", "Q(x=1, y=2)"},
    {"{\"$kind\": \"map\", \"value\": {\"$kind\": \"undefined\"}}", "{\"$kind\": \"undefined\"}"},
    {"{\"$kind\": \"opaque\", \"class\": \"socket\", \"live\": 1, \"value\": {}}", "<socket>"},
    {"{\"$kind\": \"opaque\", \"class\": \"socket\", \"live\": 2, \"value\": {}}", "<socket>"},
    {"{\"$kind\": \"opaque\", \"value\": {\"code\": \"Color.RED\"}}", "Color.RED"},
    {"{\"$kind\": \"opaque\", \"value\": {\"digest\": \"Color.RED\"}}", "<opaque>"},
    {"[[], []]", "[[], []]"},
    {"[{\"$kind\": \"list\", \"id\": 1, \"value\": []}, {\"$kind\": \"reference\", \"id\": 1}]",
     "[#1=[], #1]"},
    {"{\"$kind\": \"list\", \"id\": 1, \"value\": [{\"$kind\": \"reference\", \"id\": 1}]}",
     "#1=[#1]"},
};

static void every_type_is_told_apart(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(distinct); i++) {
        Value a = decoded(distinct[i][0]);
        assert_prints(a, distinct[i][1]);
        assert_same(value_encode(test_arena(), &a), str_of(distinct[i][0]));
        for (size_t j = 0; j < COUNT_OF(distinct); j++) {
            Value b = decoded(distinct[j][0]);
            assert_int_equal(value_equal(&a, &b), i == j);
            assert_int_equal(value_hash(&a, 0) == value_hash(&b, 0), i == j);
        }
    }
}

static void an_unsound_form_is_a_plain_map(void **state) {
    (void)state;
    static const char *const samples[] = {
        "{\"$kind\": 3}",
        "{\"$kind\": \"rope\"}",
        "{\"$kind\": \"tuple\", \"value\": 1}",
        "{\"$kind\": \"object\", \"value\": {}}",
        "{\"$kind\": \"reference\"}",
        "{\"$kind\": \"reference\", \"id\": 4294967296}",
        "{\"$kind\": \"bytes\", \"value\": \"6\"}",
        "{\"$kind\": \"bytes\", \"value\": \"zz\"}",
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        assert_prints(decoded(samples[i]), samples[i]);
}

static void a_removed_value_moves_to_its_reference(void **state) {
    (void)state;
    Value whole = decoded("[{'$kind': 'list', 'id': 9, 'value': [1]}, 2,"
                          " {'$kind': 'reference', 'id': 9}, {'$kind': 'reference', 'id': 9}]");
    Value rest = value_list((Values){whole.items.items + 1, 3});
    assert_prints(value_relink(test_arena(), &rest, &whole), "[2, #1=[1], #1]");
    assert_prints(value_copy(test_arena(), &rest), "[2, undefined, undefined]");
    rest.items.count--;
    assert_prints(value_relink(test_arena(), &rest, &whole), "[2, [1]]");
}

typedef struct {
    Arena *arena;
    Random random;
    uint32_t first_id, ids; // values that differ only in `first_id` are equal
} Generator;

static size_t below(Generator *generator, size_t bound) {
    return random_below(&generator->random, bound);
}

static Str any_bytes(Generator *generator) {
    static const char *const pieces[] = {"a",    "\"",       "\\",   "'",     "\\udc80",   "\n",
                                         "\xff", "\xc3\xa9", "\x7f", "$kind", "1234567890"};
    Buffer bytes = {.arena = generator->arena};
    for (size_t count = below(generator, 5); count > 0; count--) {
        size_t piece = below(generator, COUNT_OF(pieces) + 1);
        buffer_add(&bytes, piece < COUNT_OF(pieces) ? str_of(pieces[piece]) : STR("\0"));
    }
    return buffer_str(&bytes);
}

static Value any_number(Generator *generator, ValueKind kind) {
    uint64_t bits = random_next(&generator->random) >> (below(generator, 2) * 60);
    Value number = value_integer((int64_t)bits);
    if (kind == VALUE_FLOAT) {
        number = (Value){VALUE_FLOAT};
        memcpy(&number.real, &bits, sizeof bits);
    } else if (below(generator, 4) == 0) {
        const char *digits = format(generator->arena, "%lld12", (long long)(number.integer | 1));
        number = value_of_digits(generator->arena, str_of(digits));
    }
    return number;
}

static Value any_value(Generator *generator, size_t depth) {
    static const char *const keys[] = {"$kind", "value", "id", "class", "\xff\""};
    Value value = {(ValueKind)below(generator, VALUE_REFERENCE + 1)};
    while (depth == 0 && !value_has_items(&value))
        value.kind = (ValueKind)below(generator, VALUE_REFERENCE);
    if (value.kind == VALUE_REFERENCE && generator->ids == 0)
        return (Value){VALUE_NULL};
    if (value.kind == VALUE_REFERENCE) {
        value.id = generator->first_id + (uint32_t)below(generator, generator->ids);
        return value;
    }
    if (value.kind == VALUE_BOOLEAN)
        value = value_boolean(below(generator, 2));
    if (value.kind == VALUE_INTEGER || value.kind == VALUE_FLOAT)
        value = any_number(generator, value.kind);
    if (value.kind == VALUE_TEXT || value.kind == VALUE_BYTES)
        value.text = any_bytes(generator);
    if (value.kind == VALUE_OBJECT || below(generator, 8) == 0)
        value.class_name = str_terminated(generator->arena, str_of(keys[below(generator, 2)]));
    if (value_has_items(&value) && below(generator, 2))
        value.id = generator->first_id + generator->ids++;
    for (size_t i = 0; value_has_items(&value) && depth < DEEPEST && i < COUNT_OF(keys); i++)
        if (below(generator, 3))
            value_put(generator->arena, &value, keys[i], any_value(generator, depth + 1));
    return value;
}

static Value generated(Arena *arena, uint64_t seed, uint32_t first_id) {
    return any_value(&(Generator){arena, {seed}, first_id}, 0);
}

static void assert_equal_values(const Value *a, const Value *b) {
    assert_true(value_equal(a, b) && value_equal(b, a));
    assert_int_equal(value_hash(a, 1), value_hash(b, 1));
}

static void any_value_survives_its_json_form(void **state) {
    (void)state;
    Arena *arena = arena_new();
    for (uint64_t seed = 0; seed < SEEDS; seed++, arena_reset(arena)) {
        Value value = generated(arena, seed, 1);
        Str json = value_encode(arena, &value);
        Value read;
        assert_true(value_decode(arena, json, &read));
        assert_equal_values(&value, &read);
        assert_same(value_encode(arena, &read), json);
    }
    arena_free(arena);
}

static void a_copy_outlives_its_source_and_forgets_its_ids(void **state) {
    (void)state;
    Arena *arena = arena_new();
    Arena *source = arena_new();
    for (uint64_t seed = 0; seed < SEEDS; seed++, arena_reset(arena)) {
        Value value = generated(source, seed, 1);
        Value copy = value_copy(arena, &value);
        arena_reset(source);
        generated(source, ~seed, 1);
        Value twin = generated(arena, seed, 1000);
        assert_equal_values(&copy, &twin);
        twin = value_copy(arena, &twin);
        assert_same(value_encode(arena, &copy), value_encode(arena, &twin));
    }
    arena_free(source);
    arena_free(arena);
}

// Flips the first boolean, if there is one.
static bool flip(Value *value) {
    if (value->kind == VALUE_BOOLEAN)
        value->integer = !value->integer;
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        if (flip(&value->items.items[i]))
            return true;
    return value->kind == VALUE_BOOLEAN;
}

static void any_change_is_seen(void **state) {
    (void)state;
    Arena *arena = arena_new();
    size_t changed = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++, arena_reset(arena)) {
        Value value = generated(arena, seed, 1);
        Value copy = value_copy(arena, &value);
        if (!flip(&copy))
            continue;
        changed++;
        assert_false(value_equal(&value, &copy));
        assert_int_not_equal(value_hash(&value, 0), value_hash(&copy, 0));
        assert_false(str_equal(value_canonical(arena, &value), value_canonical(arena, &copy)));
    }
    assert_true(changed > SEEDS / 4);
    arena_free(arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_values_print_as_they_are_read),
        cmocka_unit_test(other_text_is_refused),
        cmocka_unit_test(a_large_integer_is_a_number),
        cmocka_unit_test(equal_results_have_one_spelling),
        cmocka_unit_test(every_type_is_told_apart),
        cmocka_unit_test(an_unsound_form_is_a_plain_map),
        cmocka_unit_test(a_removed_value_moves_to_its_reference),
        cmocka_unit_test(any_value_survives_its_json_form),
        cmocka_unit_test(a_copy_outlives_its_source_and_forgets_its_ids),
        cmocka_unit_test(any_change_is_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
