#include "oracle/canonical.h"
#include "support/expect.h"

static void equal_values_have_one_spelling(void **state) {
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
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        Str canonical = {0};
        assert_true(canonical_json(test_arena(), str_of(samples[i][0]), &canonical));
        assert_string_equal(canonical.data, samples[i][1]);
    }
}

static void other_text_is_refused(void **state) {
    (void)state;
    static const char *const samples[] = {"", "raises ValueError", "[1, 2", "1 2"};
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        assert_false(canonical_json(test_arena(), str_of(samples[i]), &(Str){0}));
}

static void lenient_json_is_made_strict(void **state) {
    (void)state;
    const char *pairs[][2] = {
        {"['a', True, 2.0,]", "[\"a\",true,2.0]"},
        {"[{'k': 1}] // why", "[{\"k\":1}]"},
        {"[{'k': 1}]", "[{\"k\":1}]"},
        {"[1.50, \"\\udc80\"]\n", "[1.50, \"\\udc80\"]\n"},
        {"[123456789012345678901234567890]", "[123456789012345678901234567890]"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_same(canonical_strict_json(test_arena(), str_of(pairs[i][0])), str_of(pairs[i][1]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lenient_json_is_made_strict),
        cmocka_unit_test(equal_values_have_one_spelling),
        cmocka_unit_test(other_text_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
