// `darn inputs`, through the real binary.
#include "base/map.h"
#include "os/file.h"
#include "support/darn.h"

#include <stdio.h>
#include <string.h>

static Arena *arena;

static const char calls[] = "<start> ::= <function> \"(\" <number> \")\"\n"
                            "<function> ::= \"sqrt\" | \"sin\" | \"cos\"\n"
                            "<number> ::= \"-\"? <digit>+\n<digit> ::= \"0\"..\"9\"\n";
static const char negative_root[] =
    "exists <function> f: f = \"sqrt\" and exists <number> n: str.to.int(n) < -1000";

static void put_calls(const char *folder) {
    folder_put(arena, folder, "calls.bnf", calls);
    folder_put(arena, folder, "root.isla", negative_root);
}

// `darn inputs match` with these lines on stdin.
#define match(folder, lines, ...)                                                                  \
    launch((Launch){folder, WORDS("sh", "-c", "input=$1; shift; exec \"$@\" < \"$input\"", "sh",   \
                                  folder_put(arena, folder, "stdin", lines), DARN_BINARY,          \
                                  "inputs", "match", __VA_ARGS__)})

static size_t distinct_lines(const char *text) {
    Map seen = {0};
    Str rest = str_of(text);
    for (Str line; str_next(&rest, '\n', &line);)
        map_add(arena, &seen, line);
    return seen.count;
}

static void assert_all(Ran ran, const char *answer) {
    assert_status(ran, 0);
    assert_int_equal(distinct_lines(ran.output), 1);
    assert_contains(ran.output, answer);
}

static void what_is_generated_matches_and_its_negation_does_not(void **state) {
    const char *folder = *state;
    put_calls(folder);
#define SOURCE "--grammar", "calls.bnf", "--constraint", "root.isla"
    Ran wanted = darn(folder, "inputs", "generate", SOURCE, "-n", "40");
    assert_status(wanted, 0);
    assert_int_equal(distinct_lines(wanted.output), 40);
    assert_contains(wanted.output, "\"sqrt(-");
    assert_all(match(folder, wanted.output, SOURCE), "true");
    assert_all(match(folder, darn(folder, "inputs", "generate", SOURCE, "--negate").output, SOURCE),
               "false");
    assert_string_equal(darn(folder, "inputs", "generate", SOURCE, "-n40").output, wanted.output);
    assert_string_not_equal(
        darn(folder, "inputs", "generate", SOURCE, "-n40", "--seed", "1").output, wanted.output);
}

static void match_answers_every_line(void **state) {
    const char *folder = *state;
    put_calls(folder);
    Ran ran = match(folder, "\xEF\xBB\xBF\"sqrt(-1001)\"\r\n\n\"sin(1)\"\n\"tan(1)\"", SOURCE);
    assert_status(ran, 0);
    assert_string_equal(ran.output, "true\nfalse\ninvalid\n");
    ran = match(folder, "\"sin(1)\"\nsin(1)\n\"sqrt(-2000)\"\n", SOURCE);
    assert_status(ran, 2);
    assert_string_equal(ran.output, "false\ninvalid\ntrue\n");
    assert_contains(ran.errors, "line 2 is not a JSON string");
    assert_field(match(folder, "\"sin(1)\"\n", SOURCE, "--json").json, "/results", "[\"false\"]");
}

static void any_bytes_go_out_and_come_back(void **state) {
    const char *folder = *state;
    folder_put(arena, folder, "g.bnf", "<a> ::= \"\\udcff\\x00\\x1b\" | \"\xf0\x9f\x92\x80\"");
    Ran ran = darn(folder, "inputs", "generate", "--grammar", "g.bnf", "-n", "2");
    assert_contains(ran.output, "\"\\udcff\\u0000\\u001b\"\n");
    assert_all(
        match(folder, format(arena, "%s\"\\ud83d\\udc80\"", ran.output), "--grammar", "g.bnf"),
        "true");
}

static void too_few_inputs_are_printed_with_the_reason(void **state) {
    const char *folder = *state;
    put_calls(folder);
    folder_put(arena, folder, "root.isla", "str.len(start) < 6");
    Ran ran = darn(folder, "inputs", "generate", SOURCE, "--budget", "0.5");
    assert_status(ran, 1);
    assert_string_equal(ran.output, "");
    assert_contains(ran.errors, "may be unsatisfiable");
    folder_put(arena, folder, "two.bnf", "<a> ::= \"x\" | \"y\" | \"x\"");
    ran = darn(folder, "inputs", "generate", "--grammar", "two.bnf", "--json");
    assert_status(ran, 1);
    assert_int_equal(strlen(darn_field(ran.json, "/inputs")), strlen("[\"x\",\"y\"]"));
    assert_contains(ran.errors, "only 2 such inputs");
}

static void a_signal_ends_the_search(void **state) {
    const char *folder = *state;
    folder_put(arena, folder, "darn.yml", "inputs: {fields: {x: int}}");
    folder_put(arena, folder, "never.isla", "false");
    Ran ran = launch((Launch){folder,
                              WORDS(DARN_BINARY, "inputs", "generate", "--constraint", "never.isla",
                                    "--budget", "500", "--json"),
                              .cue = "derived from the fields"});
    assert_status(ran, 130);
    assert_field(ran.json, "/inputs", "[]");
}

static void a_function_gets_arrays_from_its_signature(void **state) {
    const char *folder = *state;
    folder_put(arena, folder, "f.py", "def f(n: int, names: list[str]):\n    return n\n");
    folder_put(arena, folder, "c.isla",
               "str.to.int(<n>) = 77 and count(start, \"<names-item>\", \"3\")");
#define FUNCTION "--function", "f.py:f", "--constraint", "c.isla"
    Ran ran = darn(folder, "inputs", "generate", FUNCTION);
    assert_status(ran, 0);
    assert_contains(ran.output, "[77,[\"");
    assert_all(match(folder, ran.output, FUNCTION), "true");
    assert_string_equal(match(folder, "[ 77,[] ]\n[\"a\", []]\n", FUNCTION).output,
                        "false\ninvalid\n");
}

static void lengths_and_examples_come_from_the_configuration(void **state) {
    const char *folder = *state;
    folder_put(arena, folder, "p/darn.yml",
               "inputs:\n  fields:\n    n: length(xs)\n    xs: list(int(1..9))\n");
    folder_put(arena, folder, "p/c.isla", "count(start, \"<xs-item>\", \"12\")");
    Ran ran = darn(folder, "-C", "p", "inputs", "generate", "--constraint", "c.isla", "-n", "1");
    assert_status(ran, 0);
    assert_int_equal(strlen(ran.output), strlen("\"12\"\n") + 24);
    assert_string_equal(match(folder, "\"2 1 9\"\n\"3 1 9\"\n\"1 0\"\n", "-C", "p").output,
                        "true\ninvalid\ninvalid\n");
    ran = darn(folder, "inputs", "grammar", "--example", "id=7;tag=ab");
    assert_contains(ran.output, "<id> ::= <integer>\n");
    folder_put(arena, folder, "edited.bnf", ran.output);
    assert_all(match(folder, "\"id=-3;tag=x\"", "--grammar", "edited.bnf"), "true");
}

static const char *sample(void) {
    return folder_get(arena, DARN_SOURCE_DIR, "tests/formats/explanation-1.json");
}

static const char *replaced(const char *text, const char *old, const char *new) {
    const char *at = strstr(text, old);
    assert_non_null(at);
    return format(arena, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static void the_first_format_of_explanations_is_read(void **state) {
    const char *folder = *state;
    folder_put(arena, folder, "why.json", sample());
#define SAVED "--explanation", "why.json"
    assert_string_equal(match(folder, "[2, 1, 3]\n[1, 2, 3]\n[1]\n", SAVED).output,
                        "true\nfalse\ninvalid\n");
    assert_all(match(folder, darn(folder, "inputs", "generate", SAVED, "-n50").output, SAVED),
               "true");
    assert_all(match(folder, darn(folder, "inputs", "generate", SAVED, "--negate").output, SAVED),
               "false");
    assert_contains(darn(folder, "inputs", "grammar", SAVED).output, "<x> ::= <integer>\n");
}

static void a_saved_explanation_may_be_edited(void **state) {
    const char *folder = *state;
    folder_put(arena, folder, "why.json",
               replaced(sample(), "\"<x> ::= <integer>\"", "\"<x> ::= \\\"5\\\"\""));
    Ran ran = darn(folder, "inputs", "generate", SAVED, "-n", "1");
    assert_contains(ran.output, "[5,");
    folder_put(arena, folder, "why.json",
               replaced(sample(), "\"isla\": \"", "\"isla\": \"true or "));
    assert_all(match(folder, "[1, 2, 3]", SAVED), "true");
}

static void an_explanation_runs_the_subject_that_it_needs(void **state) {
    const char *folder = *state;
    const char *saved =
        folder_get(arena, DARN_SOURCE_DIR, "tests/formats/explanation-1-subject.json");
    const char *project = path_join(arena, folder, "p");
    folder_put(arena, folder, "why.json", replaced(saved, "/home/user/calc", project));
    folder_put(arena, project, "calc.py", "def run(text):\n    return 'changed since'\n");
    const char *lines = "\"(1/((3-1)-(1+1)))\"\n\"(1/((3-1)-(1+0)))\"\n\"(1/0)\"\n";
    assert_string_equal(match(folder, lines, SAVED).output, "true\nfalse\ntrue\n");
    assert_all(match(folder, darn(folder, "inputs", "generate", SAVED).output, SAVED), "true");

    assert_int_equal(rename(project, path_join(arena, folder, "q")), 0);
    assert_string_equal(match(folder, lines, "-C", "q", "--explanation", "../why.json").output,
                        "true\nfalse\ntrue\n");
    Ran ran = match(folder, lines, SAVED);
    assert_contains(ran.errors, "needs its subject, which cannot be run");
    assert_string_equal(ran.output, "false\nfalse\ntrue\n");
    folder_put(arena, folder, "why.json", replaced(saved, "{\"calc.py\"", "{\"../calc.py\""));
    assert_contains(match(folder, lines, SAVED).errors, "`old` is damaged");
}

static void mistakes_are_named(void **state) {
    const char *folder = *state;
    put_calls(folder);
    folder_put(arena, folder, "bad.bnf", "<start> ::= \"a\"\n  <missing>");
    folder_put(arena, folder, "bad.isla", "checksum(<number>)");
    folder_put(arena, folder, "cut.json", format(arena, "%.200s", sample()));
    folder_put(arena, folder, "other.json", "{}");
    folder_put(arena, folder, "newer.json", replaced(sample(), ": 1,", ": 2,"));
    folder_put(arena, folder, "odd.json", replaced(sample(), "\"arguments\",", "7,"));
    const struct {
        Strings words;
        const char *message;
    } cases[] = {
        {WORDS("generate", "--grammar", "bad.bnf"), "bad.bnf:2: <missing> is used but not defined"},
        {WORDS("generate", "--grammar", "none.bnf"), "none.bnf"},
        {WORDS("match", "--grammar", "calls.bnf", "--constraint", "bad.isla"),
         "bad.isla:1:1: darn does not support `checksum`"},
        {WORDS("generate", "--grammar", "calls.bnf", "--example", "sin(x)"),
         "`sin(x)` is not in the grammar"},
        {WORDS("generate", "--grammar", "json", "--negate"), "no condition to negate"},
        {WORDS("generate"), "nothing is known of the inputs"},
        {WORDS("generat"), "unknown command `inputs generat`"},
        {WORDS("match", "-n", "3"), "does not take -n"},
        {WORDS("match", "why.json"), "does not take `why.json`"},
        {WORDS("grammar", "--explanation", "cut.json"), "cut.json is not valid JSON"},
        {WORDS("grammar", "--explanation", "other.json"), "not a saved explanation"},
        {WORDS("grammar", "--explanation", "newer.json"), "of version 2"},
        {WORDS("grammar", "--explanation", "odd.json"), "`inputs` is damaged"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Strings words = {0};
        array_push(arena, &words, DARN_BINARY);
        array_push(arena, &words, "--json");
        array_push(arena, &words, "inputs");
        array_each (word, &cases[i].words)
            array_push(arena, &words, *word);
        Ran ran = launch((Launch){folder, words});
        assert_status(ran, 2);
        assert_contains(darn_field(ran.json, "/error/message"), cases[i].message);
    }
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(what_is_generated_matches_and_its_negation_does_not),
        test_in_folder(match_answers_every_line),
        test_in_folder(any_bytes_go_out_and_come_back),
        test_in_folder(too_few_inputs_are_printed_with_the_reason),
        test_in_folder(a_signal_ends_the_search),
        test_in_folder(a_function_gets_arrays_from_its_signature),
        test_in_folder(lengths_and_examples_come_from_the_configuration),
        test_in_folder(the_first_format_of_explanations_is_read),
        test_in_folder(a_saved_explanation_may_be_edited),
        test_in_folder(an_explanation_runs_the_subject_that_it_needs),
        test_in_folder(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
