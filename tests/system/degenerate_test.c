// Patches that would satisfy the relations by saying nothing, and subjects that give no answer.
#include "support/darn.h"
#include "text/diff.h"

#include <string.h>

static Arena *arena;

typedef struct {
    const char *old, *new;
    const char *refusal; // NULL for a patch that passes
} Trial;

// Checks a patch for each trial, in one run.
static void assert_verdicts(const char *folder, const char *file, const Trial *trials,
                            size_t count) {
    Str text = str_of(folder_get(arena, folder, file));
    Strings words = {0};
    array_push(arena, &words, DARN_BINARY);
    array_push(arena, &words, "check");
    array_push(arena, &words, "--json");
    array_push(arena, &words, "--no-vetting");
    for (size_t i = 0; i < count; i++) {
        size_t at = str_find(text, str_of(trials[i].old));
        assert_true(at != STR_NOT_FOUND);
        Buffer diff = {.arena = arena};
        diff_write(&diff, file, text,
                   str_of(format(arena, "%.*s%s%s", (int)at, text.data, trials[i].new,
                                 text.data + at + strlen(trials[i].old))));
        array_push(arena, &words,
                   folder_put(arena, folder, format(arena, "%zu.diff", i), buffer_str(&diff).data));
    }
    Ran ran = launch((Launch){folder, words});
    for (size_t i = 0; i < count; i++) {
        const char *result = format(arena, "/results/%zu", i);
        assert_field(ran.json, format(arena, "%s/violated_relations", result), "[]");
        if (trials[i].refusal)
            assert_field(ran.json, format(arena, "%s/failed_tests/0", result), trials[i].refusal);
        else
            assert_field(ran.json, format(arena, "%s/verdict", result), "pass");
    }
}

#define VARIETY "variety of outputs"
#define USE "use of the relations"

// The groups that hold all give 0, so their outputs have no variety to keep.
static void put_width(const char *folder) {
    folder_put(arena, folder, "width.js",
               "function width(xs) {\n"
               "  if (xs.length < 2) return 0;\n"
               "  return Math.max(...xs) + Math.min(...xs);\n"
               "}\n");
    folder_put(arena, folder, "darn.yml",
               "subject: {function: 'width.js:width'}\n"
               "inputs: {fields: {xs: list(int)}}\n"
               "relations:\n"
               "- {pattern: shift, holds: 'near(out2, out)'}\n");
}

static void a_nearly_constant_result_is_refused(void **state) {
    static const Trial trials[] = {
        {") + M", ") - M"},
        {"return Math", "return 0 && Math", VARIETY},
        {"< 2) return 0;", "< 1) return -1; else return 0;", VARIETY},
        {"return 0;", "return 0; else return 1e-12 * xs[0];", VARIETY},
        {"< 2) return 0;", ">= 0) return NaN;", VARIETY},
    };
    put_width(*state);
    assert_verdicts(*state, "width.js", trials, COUNT_OF(trials));
}

static void the_first_patch_is_not_constant(void **state) {
    folder_put(arena, *state, "gap.c",
               "int gap(int a, int b) {\n"
               "    int sum = 0;\n"
               "    if (a > b)\n"
               "        sum += a + b;\n"
               "    return sum;\n"
               "}\n");
    folder_put(arena, *state, "darn.yml",
               "subject: {function: 'gap.c:gap'}\n"
               "relations:\n"
               "- {pattern: shift, holds: out2 == out}\n"
               "- {pattern: scale}\n");
    Ran ran = darn(*state, "fix", "--json", "--first");
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "+        sum += a - b;");
}

static void a_patch_may_not_leave_the_groups(void **state) {
    folder_put(arena, *state, "twice.py", "def twice(n):\n    return 2 * n + 1\n");
    folder_put(arena, *state, "darn.yml",
               "subject: {function: 'twice.py:twice'}\n"
               "inputs: {fields: {n: int(1..900)}}\n"
               "relations:\n"
               "- {name: add, when: out > 0, follow_up: [2 * n], holds: out2 == 2 * out}\n");
    static const Trial trials[] = {{" + 1", ""}, {"2 * n", "-2 * n", USE}};
    assert_verdicts(*state, "twice.py", trials, COUNT_OF(trials));
}

static void a_right_patch_may_make_many_outputs_one(void **state) {
    folder_put(arena, *state, "f.py", "def excess(n):\n    return n - 60\n");
    folder_put(arena, *state, "darn.yml",
               "subject: {function: 'f.py:excess'}\n"
               "inputs: {fields: {n: int(0..90)}}\n"
               "relations:\n"
               "- {name: bound, follow_up: [n], holds: out >= 0}\n");
    static const Trial bounds[] = {{"n - 60", "max(0, n - 60)"}, {"n - 60", "0", VARIETY}};
    assert_verdicts(*state, "f.py", bounds, COUNT_OF(bounds));
    folder_put(arena, *state, "f.py", "def excess(n):\n    return n // 2 * 2 - n\n");
    folder_put(arena, *state, "darn.yml",
               "subject: {function: 'f.py:excess'}\n"
               "relations:\n"
               "- {name: none, follow_up: [n], holds: out == 0}\n");
    assert_verdicts(*state, "f.py", (Trial[]){{"//", "/"}}, 1);
}

// Most pairs have no common divisor, and the fault gives just those a variety of outputs.
static void a_right_patch_may_give_most_inputs_one_output(void **state) {
    folder_put(arena, *state, "f.py",
               "def divisor(a, b):\n    while b > 1:\n        a, b = b, a % b\n    return a\n");
    folder_put(arena, *state, "darn.yml",
               "subject: {function: 'f.py:divisor'}\n"
               "inputs: {fields: {a: int(1..900), b: int(1..900)}}\n"
               "relations: [{pattern: permute}, {pattern: scale}]\n");
    assert_verdicts(*state, "f.py", (Trial[]){{"b > 1", "b > 0"}}, 1);
}

static void put_silent(const char *folder, const char *relation) {
    folder_put(arena, folder, "least.c",
               "#include <stdio.h>\n"
               "int main(void) {\n"
               "    int a, b;\n"
               "    printf(\"Two numbers: \");\n"
               "    if (scanf(\"%d %d\", &a, &b) != 2)\n"
               "        printf(\"%d is least\\n\", a < b ? a : b);\n"
               "    return 0;\n"
               "}\n");
    folder_put(arena, folder, "darn.yml",
               format(arena,
                      "subject: {program: least.c}\nextract: '(-?\\d+) is'\n"
                      "inputs: {fields: {a: int, b: int}}\nrelations:\n- {name: r, %s}\n",
                      relation));
}

static void no_answer_violates_a_relation(void **state) {
    static const char *const relations[] = {
        "pattern: permute",
        "when: out > 0, pattern: permute",
        "follow_up: [out - 1, b], holds: out2 == out - 1",
    };
    for (size_t i = 0; i < COUNT_OF(relations); i++) {
        put_silent(*state, relations[i]);
        Ran ran = darn(*state, "check");
        assert_status(ran, 1);
        assert_contains(ran.output, "gives no answer");
    }
    Ran ran = darn(*state, "fix", "--json", "--first");
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "== 2)");
}

static void a_mistake_in_lua_is_an_error_without_answers_too(void **state) {
    static const char *const table[][2] = {
        {"pattern: permute, holds: out - 1 < ouput", "unknown name `ouput`"},
        {"pattern: permute, holds: a.size < out", "`a.size < out` failed"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        put_silent(*state, table[i][0]);
        Ran ran = darn(*state, "check");
        assert_status(ran, 2);
        assert_contains(ran.errors, table[i][1]);
    }
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(a_nearly_constant_result_is_refused),
        test_in_folder(the_first_patch_is_not_constant),
        test_in_folder(a_patch_may_not_leave_the_groups),
        test_in_folder(a_right_patch_may_make_many_outputs_one),
        test_in_folder(a_right_patch_may_give_most_inputs_one_output),
        test_in_folder(no_answer_violates_a_relation),
        test_in_folder(a_mistake_in_lua_is_an_error_without_answers_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
