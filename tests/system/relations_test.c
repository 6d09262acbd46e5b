// Relations through the real binary: the paper's example, each kind of subject, and bad input.
#include "support/darn.h"

#include <string.h>

#define MID_SOURCES "[\"3 3 5\", \"1 2 3\", \"3 2 1\", \"5 5 5\", \"5 3 4\", \"2 1 3\"]"
#define MID_HEAD "subject: {program: mid.c}\ninputs:\n  fields: {x: int, y: int, z: int}\n"
#define MR1                                                                                        \
    "- {name: MR1, follow_up: [x + abs(x), y + abs(y), z + abs(z)], holds: out2 == out + "         \
    "abs(out)}\n"
#define MR2 "- {name: MR2, follow_up: [-x, -y, -z], holds: out2 == -out}\n"
#define MR3                                                                                        \
    "- name: MR3\n  holds: out2 == out\n  groups: [[3 3 5, 3 5 3], [1 2 3, 1 3 2], [3 2 1, 2 3 "   \
    "1],\n"                                                                                        \
    "    [5 5 5, 5 5 5], [5 3 4, 4 3 5], [2 1 3, 3 1 2]]\n"
#define AS_IN_THE_PAPER MID_HEAD "  examples: " MID_SOURCES "\n  generate: 0\nrelations:\n"

static Arena *arena;

// With no `yaml`, the example's own.
static const char *mid_with(const char *folder, const char *yaml) {
    const char *example = DARN_SOURCE_DIR "/examples/mid";
    folder_put(arena, folder, "mid.c", folder_get(arena, example, "mid.c"));
    folder_put(arena, folder, "darn.yml", yaml ? yaml : folder_get(arena, example, "darn.yml"));
    return folder;
}

static void put_patch(const char *folder, const char *name, int line, const char *old,
                      const char *new) {
    folder_put(
        arena, folder, name,
        format(arena, "--- a/mid.c\n+++ b/mid.c\n@@ -%d +%d @@\n-%s\n+%s\n", line, line, old, new));
}

static void the_papers_table_is_as_corrected(void **state) {
    Ran ran = darn(mid_with(*state, AS_IN_THE_PAPER MR1 MR2 MR3), "relations", "--json");
    assert_status(ran, 1);
    static const char *const keys[] = {"groups", "violated", "score", "paths_union",
                                       "paths_shared"};
    static const char *const table[][5] = {{"6", "0", "1.000", "5", "5"},
                                           {"6", "1", "0.833", "6", "3"},
                                           {"6", "2", "0.667", "6", "3"}};
    for (size_t row = 0; row < COUNT_OF(table); row++)
        for (size_t key = 0; key < COUNT_OF(keys); key++)
            assert_field(ran.json, format(arena, "/relations/%zu/%s", row, keys[key]),
                         table[row][key]);
    assert_field(ran.json, "/order/violations", "[\"MR3\",\"MR2\",\"MR1\"]");
    assert_field(ran.json, "/order/paths", "[\"MR2\",\"MR3\",\"MR1\"]");
    assert_field(ran.json, "/relations/1/smallest_violation/0/input", "1 0 2");
}

static void one_relation_admits_a_patch_that_the_group_rejects(void **state) {
    put_patch(*state, "wrong.diff", 17, "            m = x;", "            m = y;");
    put_patch(*state, "right.diff", 12, "            m = y;", "            m = x;");
    put_patch(*state, "zero.diff", 19, "    printf(\"%d\\n\", m);", "    puts(\"0\");");
    assert_status(darn(mid_with(*state, AS_IN_THE_PAPER MR2), "check", "wrong.diff"), 0);
    Ran ran = darn(mid_with(*state, AS_IN_THE_PAPER MR1 MR2 MR3), "check", "--json", "wrong.diff",
                   "right.diff", "zero.diff");
    assert_status(ran, 1);
    assert_field(ran.json, "/results/0/violated_relations", "[\"MR3\"]");
    assert_field(ran.json, "/results/1/verdict", "pass");
    assert_field(ran.json, "/results/2/violated_relations", "[]");
    assert_field(ran.json, "/results/2/failed_tests", "[\"variety of outputs\"]");
}

static void the_group_gives_the_right_patch_in_any_order(void **state) {
    static const char *const runs[][2] = {{NULL, "adaptive"},
                                          {NULL, "listed"},
                                          {AS_IN_THE_PAPER MR1 MR2 MR3, "violations"},
                                          {AS_IN_THE_PAPER MR1 MR2 MR3, "paths"}};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        Ran ran = darn(mid_with(*state, runs[i][0]), "fix", "--json", "--top=1", "--relation-order",
                       runs[i][1]);
        assert_status(ran, 0);
        assert_contains(darn_field(ran.json, "/patches/0/diff"),
                        "(x < z)\n-            m = y;\n+            m = x;\n");
        assert_field(ran.json, "/patches/0/fixes", "[\"MR2\",\"MR3\"]");
    }
    Ran ran = darn(*state, "locate", "--json");
    assert_field(ran.json, "/lines/0/line", "12");
}

static void patterns_are_suggested_as_they_can_be_pasted(void **state) {
    Ran ran = darn(mid_with(*state, MID_HEAD), "relations", "--suggest");
    assert_status(ran, 0);
    assert_contains(ran.output, "- pattern: permute\n");
    assert_null(strstr(ran.output, "irrelevant"));
    ran = darn(mid_with(*state, format(arena, MID_HEAD "%s", ran.output)), "relations", "--json");
    assert_status(ran, 1);
    assert_field(ran.json, "/relations/0/score", "1.000");
}

typedef struct {
    const char *project;
    const char *mended;
    const char *fixes;
} Repair;

static const Repair repairs[] = {
    {"c_function_split", "i = 0; i < n", "[\"split\"]"},
    {"python_round_trip", "+", "[\"round trip\"]"},
    {"js_sort", "j >= 1", "[\"permute\"]"},
    {"c_command", "height * width", "[\"turn\"]"},
    {"python_grammar", "depth -= 1", "[\"twice\"]"},
    {"python_mixed", "abs(y2 - y1)",
     "[\"test_distance.py::test_along_one_axis\",\"both ways\",\"move sideways\"]"},
    {"c_with_cases", "high - low", "[\"1\",\"shift\"]"},
};

static void each_kind_of_subject_is_repaired(void **state) {
    for (size_t i = 0; i < COUNT_OF(repairs); i++) {
        const char *folder = project_copy(format(arena, "relations/%s", repairs[i].project), *state,
                                          repairs[i].project);
        Ran ran = darn(folder, "fix", "--json", "--top=1", "--apply");
        assert_status(ran, 0);
        assert_contains(darn_field(ran.json, "/patches/0/diff"), repairs[i].mended);
        assert_field(ran.json, "/patches/0/fixes", repairs[i].fixes);
        assert_status(darn(folder, "check", "--seed=7"), 0);
    }
}

// One slip shows in nearly all groups, and the other only in a few that the search did not take.
static void a_violation_among_the_reserve_goes_back_into_the_search(void **state) {
    const char *folder = project_copy("relations/c_rare_slip", *state, "rare");
    Ran ran = darn(folder, "fix", "--json", "--top=1", "--apply");
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "+    return 100");
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "+    int total");
    assert_status(darn(folder, "check"), 0);
}

static void groups_are_skipped_and_counted(void **state) {
    folder_put(arena, *state, "f.py",
               "def root(x):\n    if x < 0:\n        raise ValueError(x)\n    return x ** 0.5\n");
    folder_put(arena, *state, "darn.yml",
               "subject: {function: 'f.py:root'}\n"
               "inputs: {fields: {x: int(-9..40)}, examples: [[-1], [0], [4], [20]], generate: 0}\n"
               "relations:\n"
               "- {name: double, follow_up: [4 * x], when: x ~= 0, holds: 'near(out2, 2 * out)'}\n"
               "- {name: one side, follow_up: [-x], holds: 'true'}\n"
               "- {name: never, follow_up: [x + 100], holds: 'true'}\n");
    Ran ran = darn(*state, "relations", "--json");
    assert_status(ran, 1);
    assert_field(ran.json, "/relations/0/groups", "1");
    assert_field(ran.json, "/relations/0/skipped_because",
                 "{\"precondition\":1,\"outside\":1,\"rejected\":1}");
    assert_field(ran.json, "/relations/1/violated", "2");
    assert_field(ran.json, "/relations/2/score", "null");
    ran = darn(*state, "check");
    assert_contains(ran.output, "1 of 2 relations");
    assert_contains(ran.output, "darn.yml:6: no group exercises relation `never`");
}

static void mistakes_name_the_relation_and_its_line(void **state) {
    static const char *const table[][3] = {
        {"follow_up: [x, y, z]\n  holds: out2 != out", ":7: relation `r`: `holds` is not Lua",
         "~="},
        {"follow_up: [x, y, w]\n  holds: 'true'", ":6: relation `r`: unknown name `w`", "x, y, z"},
        {"follow_up: [x, y, z]\n  holds: out2 == ouput", ":7: relation `r`: unknown name", "`out"},
        {"follow_up: [x, y]\n  holds: 'true'", ":6: relation `r`: the follow-up has 2 values",
         "x, y, z"},
        {"pattern: permute\n  when: x > x", ":7: relation `r`: none of", "loosen"},
        {"pattern: permute\n  holds: out.size > 1", ":7: relation `r`: `out.size > 1` failed",
         "correct"},
        {"pattern: permute\n  holds: out2 - out", "neither true nor false", "comparison"},
        {"pattern: permute\n  holds: (function() while 1 do end end)()", "did not end", "loop"},
        {"pattern: permutte", ":6: relation `r`: there is no pattern", "`permute`?"},
        {"pattern: shift\n  field: w", ":7: relation `r`: there is no field `w`", "x, y, z"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        const char *yaml = format(arena, MID_HEAD "relations:\n- name: r\n  %s\n", table[i][0]);
        Ran ran = darn(mid_with(*state, yaml), i % 2 ? "relations" : "fix", "--json");
        assert_status(ran, 2);
        assert_contains(darn_field(ran.json, "/error/message"), table[i][1]);
        assert_contains(darn_field(ran.json, "/error/hint"), table[i][2]);
    }
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(the_papers_table_is_as_corrected),
        test_in_folder(one_relation_admits_a_patch_that_the_group_rejects),
        test_in_folder(the_group_gives_the_right_patch_in_any_order),
        test_in_folder(patterns_are_suggested_as_they_can_be_pasted),
        test_in_folder(each_kind_of_subject_is_repaired),
        test_in_folder(a_violation_among_the_reserve_goes_back_into_the_search),
        test_in_folder(groups_are_skipped_and_counted),
        test_in_folder(mistakes_name_the_relation_and_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
