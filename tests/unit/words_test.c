#include "support/expect.h"
#include "text/words.h"

static void words_are_those_of_a_shell(void **state) {
    (void)state;
    static const struct {
        const char *text, *words;
        bool is_plain;
    } rows[] = {
        {NULL, "", true},
        {" a\tb\n", "[a][b]", true},
        {"-k 'x and (y)' \"\"", "[-k][x and (y)][]", true},
        {"a\\ b \\; \"c\\\"d\" 'e\\'", "[a b][;][c\"d][e\\]", true},
        {"'$HOME' \"a|b\"", "[$HOME][a|b]", true},
        {"\"$HOME\"", "[$HOME]", false},
        {"a && b", "[a][&&][b]", false},
        {"a>log", "[a>log]", false},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Strings words = {0};
        assert_int_equal(words_split(test_arena(), rows[i].text, &words), rows[i].is_plain);
        Buffer shown = {.arena = test_arena()};
        array_each (word, &words)
            buffer_format(&shown, "[%s]", *word);
        assert_same(buffer_str(&shown), str_of(rows[i].words));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(words_are_those_of_a_shell)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
