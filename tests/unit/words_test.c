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

static void commands_end_at_operators(void **state) {
    (void)state;
    const char *text = "A=1 a \"b;\\.\" 2>&1 >log&&(c; d)|e";
    Buffer shown = {.arena = test_arena()};
    for (Str after; *text;) {
        Words words = words_next_command(test_arena(), &text, &after);
        array_each (word, &words)
            buffer_format(&shown, word_is_assignment(word->text.data) ? "<%s>" : "[%s]",
                          word->text.data);
        buffer_add(&shown, after);
    }
    assert_same(buffer_str(&shown), STR("<A=1>[a][b;\\.]&&[(c; d)]|[e]"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(words_are_those_of_a_shell),
                                       cmocka_unit_test(commands_end_at_operators)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
