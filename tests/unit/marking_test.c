// What goes into the row of a submission: compile errors, a pattern for its answers, and CSV.
#include "oracle/prompts.h"
#include "report/csv.h"
#include "report/json.h"
#include "run/diagnostics.h"
#include "support/darn.h"

static const char *joined(Strings texts) {
    Buffer all = {.arena = test_arena()};
    array_each (text, &texts)
        buffer_format(&all, "%s\n", *text);
    return buffer_str(&all).data;
}

static void errors_are_picked_from_a_log(void **state) {
    (void)state;
    const char *logs[][2] = {
        {"$ cc a.c -lm\na.c: In function 'main':\na.c:1:13: warning: unused\n"
         "    1 | puts(\"b.c:1: error: no\");\na.c:1:28: error: expected ';'\n"
         "a b.c:2:10: fatal error: conio.h: No such file\n",
         "a.c:1:28: error: expected ';'\na b.c:2:10: fatal error: conio.h: No such file\n"},
        {"/usr/bin/ld: x.o: in function `main':\nb.c:(.text+0xa): undefined reference to `foo'\n"
         "collect2: error: ld returned 1 exit status\n",
         "b.c:(.text+0xa): undefined reference to `foo'\n"},
        {"  File \"a.py\", line 3\n    x = (1\n        ^\nSyntaxError: '(' was never closed\n",
         "a.py:3: SyntaxError: '(' was never closed\n"},
        {"a.js: \n/class/a.js:12\nlet x = ;\n        ^\n\nSyntaxError: Unexpected token ';'\n",
         "a.js:12: SyntaxError: Unexpected token ';'\n"},
        {"a.mjs: \nSyntaxError: Unexpected token ';'", "SyntaxError: Unexpected token ';'\n"},
        {"$ make\nmake: *** No rule to make target 'a.c'.\n\n",
         "make: *** No rule to make target 'a.c'.\n"},
    };
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        assert_string_equal(joined(diagnostics_errors(test_arena(), str_of(logs[i][0]))),
                            logs[i][1]);
}

static Str normalised(const char *pattern, const char *output) {
    Comparer *comparer = NULL;
    assert_ok(comparer_open(test_arena(), COMPARE_LINES, pattern, &comparer));
    return comparer_normalise(comparer, test_arena(), str_of(output));
}

// Whether some pattern for these expected outputs lets `output` pass for the first.
static bool passes_for_first(Strings expected, const char *output) {
    Cases cases = {0};
    array_each (text, &expected)
        array_push(test_arena(), &cases, (Case){.expected = str_of(*text)});
    Strings patterns = prompts_patterns(test_arena(), cases);
    bool passes = false;
    array_each (pattern, &patterns)
        passes |= str_equal(normalised(*pattern, expected.items[0]), normalised(*pattern, output));
    return passes;
}

static void patterns_forgive_prompts_and_no_wrong_answer(void **state) {
    (void)state;
    const struct {
        Strings expected;
        const char *right, *wrong;
    } samples[] = {
        {WORDS("Enter 3 numbers > 3 is the median\n", "Enter 3 numbers > -1 is the median\n"),
         "a b c? Median: 3\n", "Enter 3 numbers > 2 is the median\n"},
        {WORDS("> 5 is the median\n", "> 6 is the median\n"), "Give 3: 5 is the middle of 3\n",
         "Give 3: 6 is the middle of 3\n"},
        {WORDS("sum 3, product 2.5\n", "sum 7, product 12\n"), "S=3 P=2.5", "S=4 P=2.5"},
        {WORDS("n? 4 is not prime\n", "n? 5 is prime\n"), "4: not a prime!", "4: a prime!"},
        {WORDS("Year: leap\n", "Year: common\n"), "It is a leap year", "It is a common year"},
        {WORDS("Text: olleh dlrow\n", "Text: a b\n"), "Type > olleh dlrow\n",
         "Type > hello dlrow\n"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        if (!passes_for_first(samples[i].expected, samples[i].right))
            fail_msg("nothing forgives: %s", samples[i].right);
        if (passes_for_first(samples[i].expected, samples[i].wrong))
            fail_msg("something forgives: %s", samples[i].wrong);
    }
    assert_false(passes_for_first(WORDS("1\n*\n", "1\n**\n"), "1\n***\n"));
    assert_false(passes_for_first(WORDS("only 1 case"), "1"));
}

static void cells_stay_text(void **state) {
    (void)state;
    const char *cells[][2] = {
        {"=1+1", "\"'=1+1\""}, {"+1", "\"'+1\""},
        {"-a.c", "\"'-a.c\""}, {"@SUM(1)", "\"'@SUM(1)\""},
        {"\t=1", "\"'\t=1\""}, {" =1", "\"' =1\""},
        {"a;=1", "\"a;=1\""},  {"a,\"b\"\nc", "\"a,\"\"b\"\"\nc\""},
        {"\r=1", "\"\\r=1\""}, {"caf\xe9", "\"caf\\xe9\""},
    };
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        Json *row = json_with("path", json_text(cells[i][0]));
        assert_string_equal(csv_row(test_arena(), row).data,
                            format(test_arena(), "%s,,,,,,,,,,,,\r\n", cells[i][1]));
        json_release(row);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_are_picked_from_a_log),
        cmocka_unit_test(patterns_forgive_prompts_and_no_wrong_answer),
        cmocka_unit_test(cells_stay_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
