// What is no difference between two runs: noise, and the frames of an exception.
#include "difftest/noise.h"
#include "run/exception.h"
#include "support/expect.h"

static Arena *arena;

static Behaviour printing(Str output) {
    return (Behaviour){BEHAVIOUR_RETURNS, output, STR("returns"), output};
}

static bool is_noise(Str old, Str again, Str new) {
    Behaviour runs[] = {printing(old), printing(again), printing(new)};
    return noise_judge(arena, &runs[0], &runs[1], &runs[2]) == NOISE_SAME;
}

static void a_termination_is_never_masked(void **state) {
    (void)state;
    Behaviour one = printing(STR("1"));
    Behaviour two = printing(STR("2"));
    Behaviour fails = {BEHAVIOUR_RAISES, .termination = STR("exit 1"), .output = STR("2")};
    assert_int_equal(noise_judge(arena, &one, &two, &fails), NOISE_DIFFERS);
    assert_int_equal(noise_judge(arena, &one, &fails, &two), NOISE_UNSTEADY);
}

static void only_words_that_vary_are_covered(void **state) {
    (void)state;
    Str old = STR("12:00:01.5 x=1\n12:00:01.7 done");
    Str again = STR("12:00:01.9 x=1\n12:00:01.7 done");
    assert_true(is_noise(old, again, STR("12:00:02.1 x=1\n12:00:02.3 done")));
    assert_false(is_noise(old, again, STR("12:00:02.1 x=2\n12:00:02.3 done")));
    assert_false(is_noise(old, again, STR("12:00:02.1 x=1\n12:00:02.3 done\nmore")));
    assert_false(is_noise(old, old, again));
}

static void a_mask_goes_by_what_comes_before(void **state) {
    (void)state;
    NoiseMasks masks = {0};
    noise_learn(arena, &masks, STR("pid 17 gives 3\n4"), STR("pid 204 gives 3\n5"));
    assert_str(noise_apply(&masks, arena, STR("pid 9 gives 17\n6")), "pid * gives 17\n6");
}

static Exception died_of(const char *errors) {
    return exception_of(arena, &(Outcome){ENDING_EXIT, 1, .errors = str_of(errors)});
}

static void the_last_exception_is_read_without_its_frames(void **state) {
    (void)state;
    Exception chained =
        died_of("warning\nTraceback (most recent call last):\n  File \"a.py\", line 1\n"
                "KeyError: 1\n\nDuring handling of the above exception\n\n"
                "Traceback (most recent call last):\n  File \"a.py\", line 2\n"
                "shop.errors.SoldOut: a: b\nand more\n");
    assert_str(chained.type, "SoldOut");
    assert_str(chained.complaint, "warning\nshop.errors.SoldOut: a: b\n");
    assert_str(
        died_of("/a.js:1\nthrow e\n^\n\nRangeError [ERR_X]: x\n    at f\n\nNode.js v20.1.0\n").type,
        "RangeError");
    assert_str(died_of("\n/a.js:1\nthrow 3\n^\n3\n\nNode.js v20.1.0\n").type, "a value");
    assert_str(died_of("usage: tool FILE\n").type, "");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_termination_is_never_masked),
        cmocka_unit_test(only_words_that_vary_are_covered),
        cmocka_unit_test(a_mask_goes_by_what_comes_before),
        cmocka_unit_test(the_last_exception_is_read_without_its_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
