// Which runs a failing test is taken to have failed by, from what it printed.
#include "run/suspect_runs.h"
#include "support/expect.h"

#include <string.h>

// In `script`, a line "$ PROGRAM ARGUMENT STATUS OUTPUT" is a run, whose output has "|" for a
// newline. Any other line is printed. A line "..." stands for ten silent runs that succeed.
typedef struct {
    const char *name, *script;
    const char *suspects;      // their arguments, each followed by "!" if it must succeed
    const char *right, *wrong; // outputs for the first suspect
} Row;

static const Row rows[] = {
    {"a line after the run", "$ p a 0\nPASS\n$ p b 0\nFAIL\n$ p c 0\nPASS\n", "b"},
    {"all the runs of a case", "$ p a 0\nok 1\n$ p b 0\n$ p c 0\nnot ok 2\n$ p d 0\nok 3\n", "b c"},
    {"a passing case with failure in its name", "$ p a 0\nPASS: wrong-input\n$ p b 0\nFAIL\n", "b"},
    {"a file that the summary names", "...\n$ p t/b.c 0\n...\n1 test failed (t/b.c)\n", "t/b.c"},
    {"a file that a listing names", "...\n$ p b.in 0\n...\n results/b.out | 2 +-\n", "b.in"},
    {"a count alone", "...\n$ p a 0\n3 failed\n", ""},
    {"a summary alone", "...\n$ p a 0\nSome tests failed\n", ""},
    {"a silent end", "...\n$ p a 0\n", ""},
    {"a long report at the end", "...\n$ p a 0\nFAIL: test_x\n1\n2\n3\n4\n5\n6\n", ""},
    {"a stop at a run that fails", "...\n$ p a 1\nmake: *** Error 1\n", "a!"},
    {"an error among errors", "$ p a 1\nPASS\n$ p b 1\nFAIL\n", "b"},
    {"an echoed recipe", "...\n./p a || echo FAIL\n$ p a 0\n...\n2 of 21 failed\n", ""},
    {"a plain diff, indented", "...\n$ p a 0 x|y\n\t2c2,3\n\t< y\n\t---\n\t> z\n\t> w\n...\n", "a",
     "x\nz\nw\n", "x\nz\n"},
    {"a unified diff, either way",
     "...\n$ p a 0 x|y\n--- w\n+++ g\n@@ -1,2 +1,2 @@\n x\n-z\n+y\n...\n", "a", "x\nz\n",
     "x\ny\nz\n"},
    {"a diff at the end", "$ p a 0 x|y\n...\n@@ -1,2 +1,2 @@\n x\n-z\n+y\n", "a", "x\nz\n", "z\n"},
    {"a diff that only adds", "...\n$ p a 0 x\n1a2\n> y\n...\n", "a", "x\ny\n", "x\nz\n"},
    {"a diff that is cut short", "...\n$ p a 0 x|y\n1,2c1,2\n< x\n< y\n---\n> z\nFAIL\n...\n", "a",
     "anything\n"},
    {"two diffs of one run", "...\n$ p a 0 x|y\n1c1\n< x\n---\n> v\n\n1c1\n< y\n---\n> w\n...\n",
     "a", "v\nw\n"},
    {"the project's own echo", "...\n$ p a 0 y\n$ echo y 0 y\n1c1\n< y\n---\n> z\n...\n", "a",
     "z\n", "w\n"},
    {"a run that feeds a suspect", "...\n$ p a 0 code\n$ p code 0 y\n1c1\n< y\n---\n> z\n",
     "a code", "anything\n"},
};

typedef Array(Outcome) RunOutcomes;

static void add_run(RunLog *log, RunOutcomes *outcomes, size_t offset, Str line) {
    Arena *arena = test_arena();
    Strs words = str_words(arena, line);
    Str output =
        words.count > 3 ? str_replace(arena, words.items[3], STR("|"), STR("\n")) : STR("");
    int status = *words.items[2].data - '0';
    array_push(arena, &log->runs,
               (ProgramRun){.program = words.items[0],
                            .arguments = {words.items + 1, 1},
                            .sink = STR("pipe:[1]"),
                            .offset = offset,
                            .status = status});
    array_push(arena, outcomes, (Outcome){ENDING_EXIT, status, .output = output});
}

static void is_read(void **state) {
    const Row *row = *state;
    Arena *arena = test_arena();
    RunLog log = {0};
    RunOutcomes outcomes = {0};
    Buffer printed = {.arena = arena};
    for (Str rest = str_of(row->script), line; str_next(&rest, '\n', &line);) {
        for (size_t i = 0; str_is(line, "...") && i < 10; i++)
            add_run(&log, &outcomes, printed.size, STR("p other 0"));
        if (str_skip(&line, "$ "))
            add_run(&log, &outcomes, printed.size, line);
        else if (!str_is(line, "..."))
            buffer_format(&printed, "%.*s\n", STR_ARG(line));
    }
    log.output = buffer_str(&printed);
    const RunSuspicion *suspicions = suspect_runs(arena, &log, outcomes.items);
    const RunSuspicion *first = NULL;
    Strings suspects = {0};
    for (size_t i = 0; i < log.runs.count; i++) {
        if (!suspicions[i].is_suspect)
            continue;
        first = first ? first : &suspicions[i];
        array_push(arena, &suspects,
                   format(arena, "%.*s%s", STR_ARG(log.runs.items[i].arguments.items[0]),
                          suspicions[i].must_succeed ? "!" : ""));
    }
    assert_string_equal(strings_join(arena, suspects, " "), row->suspects);
    if (row->right)
        assert_true(suspicion_allows(first, &(Outcome){.output = str_of(row->right)}));
    if (row->wrong)
        assert_false(suspicion_allows(first, &(Outcome){.output = str_of(row->wrong)}));
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(rows)];
    Row states[COUNT_OF(rows)];
    memcpy(states, rows, sizeof rows);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        tests[i] = (struct CMUnitTest){rows[i].name, is_read, .initial_state = &states[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
