// Reading what a subject did from the outcome of a run.
#include "oracle/behaviour.h"
#include "run/exception.h"
#include "support/expect.h"

#include <signal.h>

static Arena *arena;
static const Config program, function = {.function_name = "f"};

static Behaviour read_as(const Config *config, bool takes_any_status, Outcome outcome) {
    Comparer *comparer;
    assert_ok(comparer_open(arena, COMPARE_LINES, NULL, &comparer));
    return behaviour_of(&(BehaviourReader){config, comparer, takes_any_status}, arena, &outcome);
}

static void each_way_to_end_has_its_termination(void **state) {
    (void)state;
    Str traceback = STR("Traceback (most recent call last):\n  File \"a.py\"\nKeyError: 1\n");
    const struct {
        Outcome outcome;
        BehaviourKind kind;
        const char *termination, *failure;
    } table[] = {
        {{ENDING_EXIT, 3}, BEHAVIOUR_RAISES, "exit 3", "exits with status 3"},
        {{ENDING_EXIT, 1, .errors = traceback},
         BEHAVIOUR_RAISES,
         "raises KeyError",
         "raises KeyError"},
        {{ENDING_SIGNAL, SIGABRT}, BEHAVIOUR_CRASHES, "crashes (Aborted)", "crashes (Aborted)"},
        {{ENDING_TIMEOUT}, BEHAVIOUR_HANGS, "hangs", "hangs"},
        {{ENDING_OVERFLOW}, BEHAVIOUR_HANGS, "hangs", "hangs"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        Behaviour behaviour = read_as(&program, false, table[i].outcome);
        assert_int_equal(behaviour.kind, table[i].kind);
        assert_string_equal(behaviour.termination.data, table[i].termination);
        assert_string_equal(behaviour_show_failure(arena, &behaviour), table[i].failure);
    }
}

static void a_status_may_mean_nothing(void **state) {
    (void)state;
    Behaviour zero = read_as(&program, true, (Outcome){ENDING_EXIT, 0, .output = STR("7\n")});
    Behaviour other = read_as(&program, true, (Outcome){ENDING_EXIT, 2, .output = STR("7 \n")});
    assert_true(behaviour_equal(&zero, &other));
    other = read_as(&program, false, (Outcome){ENDING_EXIT, 2, .output = STR("7\n")});
    assert_false(behaviour_equal(&zero, &other));
}

static void a_functions_result_is_its_first_line(void **state) {
    (void)state;
    Outcome outcome = {ENDING_EXIT, .output = STR("null\nprints \"a\"\n")};
    assert_str(read_as(&function, false, outcome).output, "null");
    assert_str(read_as(&program, false, outcome).output, "null\nprints \"a\"");
}

static void only_its_driver_says_that_a_function_raised(void **state) {
    (void)state;
    Outcome outcome = {ENDING_EXIT, .output = STR("raises KeyError\n")};
    assert_int_equal(read_as(&function, false, outcome).kind, BEHAVIOUR_RETURNS);
    outcome = (Outcome){ENDING_EXIT, WIRE_RAISED_STATUS, .output = STR("KeyError\n")};
    exception_take_reported(arena, &outcome);
    Behaviour behaviour = read_as(&function, false, outcome);
    assert_int_equal(behaviour.kind, BEHAVIOUR_RAISES);
    assert_str(behaviour.termination, "raises KeyError");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_way_to_end_has_its_termination),
        cmocka_unit_test(a_status_may_mean_nothing),
        cmocka_unit_test(only_its_driver_says_that_a_function_raised),
        cmocka_unit_test(a_functions_result_is_its_first_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
