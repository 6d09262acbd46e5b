#include "run/project/transcript.h"
#include "support/expect.h"

static void lines_are_counted(void **state) {
    (void)state;
    static const struct {
        const char *output;
        size_t passes, failures, named;
    } samples[] = {
        {"t.c:9:adds:PASS\nt.c:14:halves:FAIL: Expected 2 Was 3\nt.c:20:later:IGNORE\n", 1, 1, 2},
        {"3 Tests 0 Failures 1 Ignored\nOK\n", 1, 0, 0},
        {"3 Tests 1 Failures 0 Ignored\n", 0, 1, 0},
        {"[ RUN      ] adds\n[       OK ] adds\n[  PASSED  ] 1 test(s).\n", 1, 0, 1},
        {"[  FAILED  ] adds\n[  FAILED  ] all: 1 test(s), listed below:\n", 0, 1, 1},
        {"ok 1 FAIL is a word\nnot ok 2\nnot ok 3 # TODO soon\n", 2, 1, 0},
        {"PASS: one\nXFAIL: two\n# FAIL:  0\n", 1, 0, 0},
        {"PASSED: 9\nFAILED: 0\n", 0, 0, 0},
        {"100%: Checks: 1, Failures: 0, Errors: 0\n", 0, 0, 0},
        {"50%: Checks: 2, Failures: 0, Errors: 1\n", 0, 1, 0},
        {"[====] Synthesis: Tested: 2 | Passing: 1 | Failing: 1 | Crashing: 1\n", 0, 1, 0},
        {"[====] Synthesis: Tested: 2 | Passing: 2 | Failing: 0 | Crashing: 0\n", 0, 0, 0},
        {"not ok 1 - later #todo\nnot ok 2 # Skipped: no disk\nnot ok 3 - issue #4\n", 2, 1, 0},
        {"FAIL: 0 != 1\ntest 0 FAILED\n", 0, 2, 0},
        {"PASSED: 9\nFAILED: 2\n", 0, 1, 0},
        {"0 FAILED\n12 passed, 0 failed\n", 0, 0, 0},
        {"11 passed, 1 failed\n", 0, 1, 0},
        {"passed 5 failed 0\nPASS 12 FAIL 0\nFAILED: 0/12\n0 tests FAILED\n", 1, 0, 0},
        {"\x1b[31mFAIL\x1b[0m adds\n", 0, 1, 0},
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

static void an_unmet_plan_shows(void **state) {
    (void)state;
    assert_true(transcript_read(test_arena(), STR("1..3\nok 1\nok 2\n")).is_cut_short);
    assert_false(transcript_read(test_arena(), STR("ok 1\nok 2\n1..2\n")).is_cut_short);
}

static void a_repeated_name_fails_when_one_does(void **state) {
    (void)state;
    Transcript transcript =
        transcript_read(test_arena(), STR("t.c:1:a:PASS\nt.c:1:a:FAIL\nt.c:1:a:PASS\n"));
    assert_false(transcript_find(&transcript, STR("a"))->passed);
    assert_null(transcript_find(&transcript, STR("b")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_counted),
        cmocka_unit_test(an_unmet_plan_shows),
        cmocka_unit_test(a_repeated_name_fails_when_one_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
