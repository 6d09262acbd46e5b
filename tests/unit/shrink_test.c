// The shrinker, and the corpus that finds a small input on which two sides differ.
#include "difftest/corpus.h"
#include "inputs/shrink.h"
#include "support/expect.h"

static Arena *arena;

static Domain two_numbers(void) {
    static const Shape whole = {SHAPE_INT};
    static Field fields[] = {{"a", &whole}, {"b", &whole}};
    return (Domain){{fields, COUNT_OF(fields)}, .are_declared = true};
}

static long number(Input input, size_t index) {
    return strtol(str_terminated(arena, str_words(arena, input.text).items[index]), NULL, 10);
}

typedef struct {
    size_t tests, stops_at, fails_at;
} Counter;

static Error *first_is_large(void *context, Input input, ShrinkVerdict *verdict) {
    Counter *counter = context;
    if (++counter->tests == counter->fails_at)
        return error_new(arena, ERROR_MACHINE, "", "broken");
    if (counter->tests == counter->stops_at)
        *verdict = SHRINK_STOP;
    else if (number(input, 0) >= 17)
        *verdict = SHRINK_ACCEPT;
    return NULL;
}

static void it_ends_at_the_boundary_in_either_order(void **state) {
    (void)state;
    Domain domain = two_numbers();
    for (int resumes = 0; resumes < 2; resumes++) {
        Input input = input_of_text(STR("900 -35"));
        Shrinker shrinker = {&domain, &(Counter){0}, first_is_large, SIZE_MAX, resumes};
        assert_ok(shrink_input(&shrinker, arena, &input));
        assert_str(input.text, "17 0");
    }
}

static void a_limit_a_stop_and_an_error_each_end_it(void **state) {
    (void)state;
    Domain domain = two_numbers();
    Counter counters[] = {{0}, {.stops_at = 3}, {.fails_at = 3}};
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        Input input = input_of_text(STR("900 -35"));
        Shrinker shrinker = {&domain, &counters[i], first_is_large, i ? SIZE_MAX : 3};
        assert_int_equal(shrink_input(&shrinker, arena, &input) != NULL, i == 2);
        assert_int_equal(counters[i].tests, 3);
        assert_true(number(input, 0) >= 17);
    }
}

// The new side gives another result from 5 on, and crashes from 50 on.
static Error *compare(void *context, Input input, const Comparison **comparison) {
    (void)context;
    Comparison made = {true, number(input, 0) >= 5};
    made.new.kind = number(input, 0) >= 50 ? BEHAVIOUR_CRASHES : BEHAVIOUR_RETURNS;
    *comparison = arena_copy(arena, &made, sizeof made);
    return NULL;
}

static Str distinguish(Inputs inputs) {
    Corpus corpus = {arena, two_numbers()};
    Input found;
    assert_ok(corpus_distinguish(&corpus, (Comparator){NULL, compare}, inputs, &found));
    return found.text;
}

static void a_difference_keeps_its_kind_as_it_shrinks(void **state) {
    (void)state;
    Input inputs[] = {input_of_text(STR("1 1")), input_of_text(STR("700 3")),
                      input_of_text(STR("9 8"))};
    assert_null(distinguish((Inputs){inputs, 1}).data);
    assert_str(distinguish((Inputs){inputs, 2}), "50 0");
    assert_str(distinguish((Inputs){inputs, 3}), "5 0");
}

static void generated_inputs_never_repeat(void **state) {
    (void)state;
    Corpus corpus = {arena, two_numbers(), .random = {1}};
    Inputs inputs = {0};
    Map seen = {0};
    corpus_generate(&corpus, 30, &inputs);
    corpus_generate(&corpus, 30, &inputs);
    assert_int_equal(inputs.count, 60);
    array_each (input, &inputs)
        assert_true(map_add(arena, &seen, input->text));
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_ends_at_the_boundary_in_either_order),
        cmocka_unit_test(a_limit_a_stop_and_an_error_each_end_it),
        cmocka_unit_test(a_difference_keeps_its_kind_as_it_shrinks),
        cmocka_unit_test(generated_inputs_never_repeat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
