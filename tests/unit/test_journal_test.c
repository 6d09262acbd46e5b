#include "run/results/test_journal.h"
#include "support/expect.h"

static bool holds(Str file, Str test) {
    return test.size > file.size && str_starts_with(test, file);
}

// Each bar in `text` stands for a NUL.
static TestJournal read_all(const char *text) {
    Buffer bytes = {.arena = test_arena()};
    for (; *text; text++)
        buffer_add_byte(&bytes, (char)(*text == '|' ? '\0' : *text));
    TestJournal journal = {test_arena(), holds};
    Str rest = buffer_str(&bytes);
    for (TestJournalEntry entry; test_journal_next(&rest, &entry);)
        test_journal_add(&journal, &entry);
    return journal;
}

static void only_whole_entries_with_results_count(void **state) {
    (void)state;
    TestJournal journal =
        read_all("start|a/x|2||strict|pass|a/x|0.5|||module|m|0|m.py||pass|a/y|0||cut");
    assert_int_equal(journal.results.count, 1);
    assert_true(journal.results.items[0]->seconds > 0.4);
}

static void a_later_result_keeps_the_time_and_the_memo(void **state) {
    (void)state;
    TestJournal journal = read_all("pass|a/x|3||x01|fail|a/x|0|in teardown||");
    const TestResult *result = test_journal_find(&journal, STR("a/x"), false);
    assert_int_equal(journal.results.count, 1);
    assert_int_equal(result->kind, RESULT_FAIL);
    assert_same(result->message, STR("in teardown"));
    assert_same(result->memo, STR("x01"));
    assert_true(result->seconds > 2);
}

static void files_and_their_tests_share_failures(void **state) {
    (void)state;
    static const struct {
        const char *journal, *name;
        bool is_file;
        const char *deciding; // NULL when it did not run
    } rows[] = {
        {"unloaded|a/|1|no module|file|", "a/x", false, "a/"},
        {"unloaded|a/|1|no module|file|", "b/x", false, NULL},
        {"pass|a/|0||file|", "a/x", false, NULL},
        {"pass|a/|0||file|", "a/", true, "a/"},
        {"pass|a/|0||file|pass|a/x|0|||crash|a/y|0|||fail|a/z|0|||", "a/", true, "a/y"},
        {"skip|a/x|0|||pass|a/y|0|||fail|b/z|0|||", "a/", true, "a/y"},
        {"skip|a/x|0|||", "a/", true, NULL},
        {"fail|a/x|0|||", "a/xy", false, NULL},
        {"pass|a/xy|0|||", "a/x", false, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        TestJournal journal = read_all(rows[i].journal);
        const TestResult *result =
            test_journal_find(&journal, str_of(rows[i].name), rows[i].is_file);
        assert_string_equal(result ? result->name.data : "none",
                            rows[i].deciding ? rows[i].deciding : "none");
    }
}

static Outcome outcome_for(const char *event) {
    TestJournal journal = read_all(format(test_arena(), "%s|a|0|||", event));
    assert_int_equal(journal.results.count, 1);
    return journal.results.items ? test_journal_outcome(journal.results.items[0]) : (Outcome){0};
}

static void each_event_has_its_outcome(void **state) {
    (void)state;
    assert_int_equal(outcome_for("pass").code, 0);
    assert_int_equal(outcome_for("fail").code, 1);
    assert_int_equal(outcome_for("unloaded").code, 1);
    assert_int_equal(outcome_for("crash").ending, ENDING_SIGNAL);
    assert_int_equal(outcome_for("timeout").ending, ENDING_TIMEOUT);
    assert_false(outcome_for("timeout").is_past_own_limit);
    assert_true(outcome_for("runner-timeout").is_past_own_limit);
    assert_int_equal(outcome_for("out-of-memory").ending, ENDING_TIMEOUT);
    assert_true(outcome_for("out-of-memory").lacks_memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_whole_entries_with_results_count),
        cmocka_unit_test(a_later_result_keeps_the_time_and_the_memo),
        cmocka_unit_test(files_and_their_tests_share_failures),
        cmocka_unit_test(each_event_has_its_outcome),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
