#include "run/results/transcript.h"
#include "support/expect.h"

#define CMOCKA "[==========] all: Running 1 test(s).\n"
#define GTEST "[==========] Running 1 test from 1 test suite.\n"

static void lines_are_counted(void **state) {
    (void)state;
    static const struct {
        const char *output;
        size_t passes, failures, named;
    } samples[] = {
        {"t.c:9:adds:PASS\nt.c:14:halves:FAIL: Expected 2 Was 3\nt.c:20:later:IGNORE\n", 1, 1, 2},
        {"3 Tests 0 Failures 1 Ignored\nOK\n", 1, 0, 0},
        {"3 Tests 1 Failures 0 Ignored\n", 0, 1, 0},
        {CMOCKA "[ RUN      ] adds\n[       OK ] adds\n[  PASSED  ] 1 test(s).\n", 1, 0, 1},
        {CMOCKA "[  FAILED  ] adds\n[  FAILED  ] all: 1 test(s), listed below:\n", 0, 1, 1},
        {GTEST "[ RUN      ] A.b\n[  FAILED  ] A.b (0 ms)\n[  FAILED  ] 1 test, listed below:\n[  "
               "FAILED  ] A.b\n",
         0, 1, 1},
        {GTEST "[ RUN      ] A.b\n[       OK ] A.bc\nno newline[       OK ] A.b\n", 1, 0, 1},
        {GTEST "[ RUN      ] P/A.b/0\n[  FAILED  ] P/A.b/0, where GetParam() = 3 (0 ms)\n", 0, 1,
         1},
        {"[  FAILED  ] to start the service\n", 0, 1, 0},
        {"t.c:9:TEST(span, ends):FAIL: Expected 2\n", 0, 1, 0},
        {"ok 1 FAIL is a word\nnot ok 2\nnot ok 3 # TODO soon\n", 1, 1, 0},
        {"PASS: one\nXFAIL: two\n# FAIL:  0\n", 1, 0, 0},
        {"PASSED: 9\nFAILED: 0\n", 0, 0, 0},
        {"100%: Checks: 1, Failures: 0, Errors: 0\n", 0, 0, 0},
        {"50%: Checks: 2, Failures: 0, Errors: 1\n", 0, 1, 0},
        {"[====] Synthesis: Tested: 2 | Passing: 1 | Failing: 1 | Crashing: 1\n", 0, 1, 0},
        {"[====] Synthesis: Tested: 2 | Passing: 2 | Failing: 0 | Crashing: 0\n", 0, 0, 0},
        {"not ok 1 - later #todo\nnot ok 2 # Skipped: no disk\nnot ok 3 - issue #4\n", 0, 1, 0},
        {"FAIL: 0 != 1\ntest 0 FAILED\n", 0, 2, 0},
        {"PASSED: 9\nFAILED: 2\n", 0, 1, 0},
        {"0 FAILED\n12 passed, 0 failed\n", 0, 0, 0},
        {"11 passed, 1 failed\n", 0, 1, 0},
        {"passed 5 failed 0\nPASS 12 FAIL 0\nFAILED: 0/12\n0 tests FAILED\n", 1, 0, 0},
        {"\x1b[31mFAIL\x1b[0m adds\n", 0, 1, 0},
        {"[OK] adds\ntest_halves: OK\nsums ... OK\ninfo: record 7 OK\n", 3, 0, 0},
        {"opening the file failed, as it should\n", 0, 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        Transcript transcript = transcript_read(test_arena(), str_of(samples[i].output));
        if (transcript.passes != samples[i].passes || transcript.failures != samples[i].failures ||
            transcript.named.count != samples[i].named)
            fail_msg("%zu passes, %zu failures and %zu names in:\n%s", transcript.passes,
                     transcript.failures, transcript.named.count, samples[i].output);
    }
}

static void only_a_known_report_says_that_tests_failed(void **state) {
    (void)state;
    static const struct {
        const char *output;
        bool has_failed;
    } samples[] = {
        {"audit: login FAILED\n2 failed\nFAIL: adds\n", false},
        {"[  FAILED  ] to start the service\n", false},
        {"db.c:12:connect:FAIL\n", false},
        {"not ok\n", false},
        {"1..10\n", false},
        {"ok 1\nok 2\n1..2\n", false},
        {"1..1\n    not ok 1 - inner\nok 1\n", false},
        {"1..2\nok 1\nnot ok 2\n", true},
        {"1..3\nok 1\nok 2\n", true},
        {"t.c:9:adds:FAIL\n1 Tests 1 Failures 0 Ignored \n", true},
        {CMOCKA "[  FAILED  ] adds\n", true},
        {GTEST "[ RUN      ] A.b\n[  FAILED  ] A.b (0 ms)\n", true},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        Transcript transcript = transcript_read(test_arena(), str_of(samples[i].output));
        if ((transcript.reported_failure.size > 0) != samples[i].has_failed)
            fail_msg("misread:\n%s", samples[i].output);
    }
}

static void skipped_tests_are_named(void **state) {
    (void)state;
    static const char *const outputs[] = {
        "t.c:9:later:IGNORE\n1 Tests 0 Failures 1 Ignored\n",
        CMOCKA "[  SKIPPED ] later\n[  SKIPPED ] all: 1 test(s), listed below:\n",
        GTEST "[ RUN      ] later\n[  SKIPPED ] later (0 ms)\n[  SKIPPED ] 1 test, listed below:\n",
        "1..1\nok 1 - later # SKIP no disk\n",
        "SKIP: later\nTestsuite summary for span 1\n# SKIP:  1\n",
    };
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        TestResults skipped = transcript_read(test_arena(), str_of(outputs[i])).skipped;
        assert_int_equal(skipped.count, 1);
        assert_true(str_is(skipped.items[0].name, "later"));
    }
}

static void a_repeated_name_fails_when_one_does(void **state) {
    (void)state;
    Transcript transcript =
        transcript_read(test_arena(), STR("t.c:1:a:PASS\nt.c:1:a:FAIL\nt.c:1:a:PASS\n"));
    assert_int_equal(transcript_find(&transcript, STR("a"))->kind, RESULT_FAIL);
    assert_null(transcript_find(&transcript, STR("b")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_counted),
        cmocka_unit_test(only_a_known_report_says_that_tests_failed),
        cmocka_unit_test(skipped_tests_are_named),
        cmocka_unit_test(a_repeated_name_fails_when_one_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
