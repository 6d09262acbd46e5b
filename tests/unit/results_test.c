#include "run/results/test_report.h"
#include "support/expect.h"

// A line for each test: + passes, - fails, ~ is skipped, ! is cut and ? is an error.
static const char *listed(TestReport results) {
    Buffer list = {.arena = test_arena()};
    array_each (test, &results.tests)
        buffer_format(&list, "%c%s%s %.*s\n", "+-~"[test->kind], test -> is_cut ? "!" : "",
                      test->is_error ? "?" : "", STR_ARG(test->name));
    buffer_add(&list, results.defect);
    return results.is_known ? buffer_str(&list).data : "no report";
}

#define VERSION "TAP version 13\n"
#define NESTED                                                                                     \
    "# Subtest: a.js\n    # Subtest: adds\n        ok 1 - equal\n        not ok 2 - equal\n"       \
    "        1..2\n    not ok 1 - adds # time=2ms\n    1..1\nnot ok 1 - a.js\n1..1\n"

static void tap_gives_each_test(void **state) {
    (void)state;
    static const struct {
        const char *output, *tests;
        bool nests_assertions;
    } samples[] = {
        {"1..2\nok 1 - a\nnot ok 2 b\n", "+ a\n- b\n"},
        {"ok\nok 2\n1..2\n", "+ 1\n+ 2\n"},
        {"ok 1 a # SKIP no disk\nnot ok 2 b # todo\nnot ok 3 List#skip \\# 4\n1..3\n",
         "~ a\n~ b\n- List#skip # 4\n"},
        {"ok 1 - a\r\nnot ok 2 - b\r\n1..2\r\n", "+ a\n- b\n"},
        {VERSION "not ok 1 - a\n  ---\n  text: |\n    ok 9\n\n    1..9\n  ...\nok 2 - b\n1..2\n",
         "- a\n+ b\n"},
        {VERSION "    ok 1 - a log\nok 1 - a\n1..1\n", "+ a\n"},
        {"1..3\nok 1 a\nBail out! no server\n", "+ a\nBail out! no server"},
        {"1..3\nok 1 a\n", "+ a\nplanned 3 results and gave 1"},
        {"ok 1 a\nok 2 b\nSegmentation fault\n", "+ a\n+ b\nthe report ends before its plan"},
        {VERSION "ok 1 - a\n1..1\n" VERSION "not ok 1 - b\n1..1\n", "+ a\n- b\n"},
        {"1..0 # SKIP all\n", ""},
        {"ok so far\nnot ok yet\n", "no report"},
        {"see 1..5\nok 200\n", "no report"},

        {VERSION NESTED, "+ a.js > adds > equal\n- a.js > adds > equal\n"},
        {VERSION NESTED, "- a.js > adds\n", true},
        {VERSION "ok 1 - a {\n    ok 1 - b\n    1..1\n}\n1..1\n", "+ a > b\n"},
        {VERSION "# Subtest: s\n    ok 1 - a\n    1..1\nnot ok 1 - s\n1..1\n", "+ s > a\n-? s\n"},
        {VERSION "# Subtest: s\n    # Subtest: a\n    ok 1 - a\n    # Subtest: b\n",
         "+ s > a\n-! s > b\nthe report ends before its plan"},

        {VERSION "# outer\n# a\nok 1 same\n# b\nok 2 same\nnot ok 3 same\n# SKIP c\n# TODO d\n"
                 "not ok 4 same # TODO\n\n1..4\n# tests 4\n# fail 1\n",
         "+ a\n- b\n~ c\n~ TODO d\n"},
        {VERSION "# a\nok 1 same\n# b\nTypeError: no\n",
         "+ a\n-! b\nthe report ends before its plan"},
        {VERSION "# before hook\nok 1 - a\nok 2 - b\n1..2\n", "+ a\n+ b\n"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        assert_string_equal(listed(tap_results(test_arena(), str_of(samples[i].output),
                                               samples[i].nests_assertions)),
                            samples[i].tests);
}

static void a_failure_says_why_first(void **state) {
    (void)state;
    static const char *const samples[][2] = {
        {VERSION "# a\nnot ok 1 same\n  ---\n    expected: 2\n    actual:   3\n  ...\n1..1\n",
         "same: expected 2, got 3\n"},
        {VERSION "not ok 1 - a\n  ---\n  message: >-\n    too old\n  ...\n1..1\n", "too old\n"},
        {"not ok 1 a\n  too old\n  at a.js\n1..1\n", "too old\n"},
        {VERSION "# a\nlib.js:2\n  x();\n\nTypeError: no\n", "TypeError: no\n"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        Str message = tap_results(test_arena(), str_of(samples[i][0]), false).tests.items->message;
        Str expected = str_of(samples[i][1]);
        assert_same(str_slice(message, 0, MIN(expected.size, message.size)), expected);
    }
}

static void junit_gives_each_test(void **state) {
    (void)state;
    static const char *const samples[][2] = {
        {"log\n<?xml version='1.0'?><testsuites><testsuite name='s'>"
         "<testcase classname='m.C' name='a &lt; b'/><testcase name='b'><failure/></testcase>"
         "<testsuite name='t'><testcase classname='test' name='c'><error>\x1b[1m</error></testcase>"
         "</testsuite><testcase "
         "name='d'><skipped/><failure/></testcase></testsuite></testsuites>log",
         "+ m.C > a < b\n- s > b\n- s > t > c\n~ s > d\n"},
        {"<testsuite><testcase name='a'><system-out><![CDATA[<testsuite>]]></system-out></testcase>"
         "</testsuite>\n<testsuite><testcase name='b' status='notrun'/></testsuite>",
         "+ a\n~ b\n"},
        {"<testsuite/><testsuite><testcase name='a'>",
         "the JUnit report is not well formed: no element found"},
        {"a <testsuite> element is missing", "no report"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        assert_string_equal(listed(junit_results(test_arena(), str_of(samples[i][0]))),
                            samples[i][1]);
    TestResult failed =
        junit_results(test_arena(), STR("<testsuite file='a.py'><testcase name='a'><failure "
                                        "message='no'>trace</failure></testcase></testsuite>"))
            .tests.items[0];
    assert_str(failed.message, "no\ntrace");
    assert_str(failed.file, "a.py");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tap_gives_each_test),
        cmocka_unit_test(a_failure_says_why_first),
        cmocka_unit_test(junit_gives_each_test),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
