// What counts in an output.
#include "base/random.h"
#include "oracle/compare.h"
#include "os/thread.h"
#include "support/expect.h"

#include <stdatomic.h>
#include <string.h>

static Arena *arena;

static Str normalised(CompareMode mode, const char *extract, Str output) {
    Comparer *comparer;
    assert_ok(comparer_open(arena, mode, extract, &comparer));
    return comparer_normalise(comparer, arena, output);
}

static Str repeated(char byte, size_t size) {
    return (Str){memset(arena_alloc(arena, size, 1), byte, size), size};
}

static void each_mode_drops_only_its_own_noise(void **state) {
    (void)state;
    Str output = STR("\xEF\xBB\xBF a  b \t\r\n\n\0\xFF\r\n \n\n");
    assert_same(normalised(COMPARE_EXACT, NULL, output), output);
    assert_str(normalised(COMPARE_LINES, NULL, output), " a  b\n\n\0\xFF");
    assert_str(normalised(COMPARE_TOKENS, NULL, output), "a b \0\xFF");
    for (CompareMode mode = COMPARE_LINES; mode <= COMPARE_TOKENS; mode++) {
        assert_str(normalised(mode, NULL, (Str){0}), "");
        assert_str(normalised(mode, "x", (Str){0}), "");
    }
}

static void extract_keeps_every_capture_in_order(void **state) {
    (void)state;
    assert_str(normalised(COMPARE_LINES, "(-?\\d+) is", STR("9> -1 is\0\xFF 2 is")), "-1\n2\n");
    assert_str(normalised(COMPARE_LINES, "\\d+", STR("a1b22")), "1\n22\n");
    assert_str(normalised(COMPARE_LINES, "(\\d+),(\\d+)|n=(\\d)", STR("1,23 n=4")), "1\t23\n4\n");
    assert_str(normalised(COMPARE_LINES, "a*", STR("baa")), "\naa\n\n");
}

static void extract_sees_plain_line_ends_unless_exact(void **state) {
    (void)state;
    Str output = STR("\xEF\xBB\xBFx=1 \r\nx=\xE9\r\n");
    assert_str(normalised(COMPARE_LINES, "^x=(.*)$", output), "1 \n\xE9\n");
    assert_str(normalised(COMPARE_TOKENS, "^x=(.*)$", output), "1 \n\xE9\n");
    assert_str(normalised(COMPARE_EXACT, "^x=(.*)$", output), "\xE9\r\n");
}

static void a_bad_pattern_is_an_input_error(void **state) {
    (void)state;
    Comparer *comparer;
    assert_error(comparer_open(arena, COMPARE_LINES, "(a", &comparer), ERROR_INPUT,
                 "missing closing parenthesis", "PCRE");
}

static void runaway_matching_ends_and_never_passes(void **state) {
    (void)state;
    Str digits = str_of(format(arena, "1 is the %.*s is", STR_ARG(repeated('7', 1 << 20))));
    assert_contains(normalised(COMPARE_LINES, "(-?\\d+) is the", digits).data, "takes too long");
    assert_contains(normalised(COMPARE_LINES, "(a+)+\\d", repeated('a', 50)).data,
                    "takes too long");
}

static void long_honest_outputs_are_matched(void **state) {
    (void)state;
    assert_int_equal(normalised(COMPARE_LINES, "(\\d)", repeated('7', 1 << 20)).size, 2 << 20);
    // This one outgrows the stack of the JIT.
    assert_int_equal(normalised(COMPARE_LINES, "((?:a|bc)+)", repeated('a', 20000)).size, 20001);
}

static atomic_int right_outputs;

static void extract_many(void *comparer, size_t task, size_t lane) {
    (void)lane;
    Arena *trial = arena_new();
    for (int i = 0; i < 1000; i++, arena_reset(trial)) {
        Str found =
            comparer_normalise(comparer, trial, str_of(format(trial, "> %zu%d is", task, i)));
        right_outputs += str_is(found, format(trial, "%zu%d\n", task, i));
    }
    arena_free(trial);
}

static void threads_share_a_comparer(void **state) {
    (void)state;
    Comparer *comparer;
    assert_ok(comparer_open(arena, COMPARE_LINES, "(\\d+) is", &comparer));
    thread_run_tasks(4, 8, extract_many, comparer);
    assert_int_equal(right_outputs, 8000);
}

static void distance_is_zero_only_when_equal(void **state) {
    (void)state;
    assert_true(comparer_distance(arena, STR("abc"), STR("xyz")) == 1);
    assert_true(comparer_distance(arena, STR("abcd"), STR("abxd")) == 0.25);
    assert_true(comparer_distance(arena, repeated('a', 1 << 20), repeated('b', 1 << 21)) == 1);
    Random random = {1};
    for (int i = 0; i < 2000; i++) {
        Buffer texts[2] = {{.arena = arena}, {.arena = arena}};
        for (size_t left = random_below(&random, i % 2 ? 600 : 5); left; left--)
            buffer_add_byte(&texts[random_below(&random, 2)], "ab"[random_below(&random, 2)]);
        Str a = buffer_str(&texts[0]);
        Str b = buffer_str(&texts[1]);
        double distance = comparer_distance(arena, a, b);
        assert_true(distance >= 0 && distance <= 1);
        assert_int_equal(distance == 0, str_equal(a, b));
    }
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mode_drops_only_its_own_noise),
        cmocka_unit_test(extract_keeps_every_capture_in_order),
        cmocka_unit_test(extract_sees_plain_line_ends_unless_exact),
        cmocka_unit_test(a_bad_pattern_is_an_input_error),
        cmocka_unit_test(runaway_matching_ends_and_never_passes),
        cmocka_unit_test(long_honest_outputs_are_matched),
        cmocka_unit_test(threads_share_a_comparer),
        cmocka_unit_test(distance_is_zero_only_when_equal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
