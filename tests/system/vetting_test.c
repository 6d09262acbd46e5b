// What happens to patches that pass: vetting, grouping, questions, and patches from elsewhere.
#include "support/darn.h"
#include "text/diff.h"

#include <string.h>

static Arena *arena;

static void put(const char *folder, const char *path, const char *text) {
    folder_put(arena, folder, path, text);
}

// Pairs of an input and its output.
static void put_cases(const char *folder, Strings texts) {
    for (size_t i = 0; i < texts.count; i++)
        put(folder, format(arena, "cases/%zu.%s", i / 2 + 1, i % 2 ? "out" : "in"),
            format(arena, "%s\n", texts.items[i]));
}

static const char *c_program(const char *expression) {
    return format(
        arena,
        "#include <stdio.h>\nint main(void) {\n    int a, b;\n"
        "    scanf(\"%%d %%d\", &a, &b);\n    printf(\"%%d\\n\", %s);\n    return 0;\n}\n",
        expression);
}

// `triples` are a path, its text before and its text after.
static void put_diff(const char *folder, const char *name, Strings triples) {
    Buffer diff = {.arena = arena};
    for (size_t i = 0; i < triples.count; i += 3)
        diff_write(&diff, triples.items[i], str_of(triples.items[i + 1]),
                   str_of(triples.items[i + 2]));
    put(folder, name, buffer_str(&diff).data);
}

// Both a + b and a * b pass.
static void put_ambiguous(const char *folder) {
    put(folder, "p.c", c_program("a - b"));
    put(folder, "darn.yml", "subject: {program: p.c}\ncases: cases\n");
    put_cases(folder, WORDS("2 2", "4", "0 0", "0"));
}

static void a_patch_says_what_it_changes(void **state) {
    (void)state;
    Ran ran = darn(DARN_SOURCE_DIR "/examples/median", "fix", "--json");
    assert_status(ran, 0);
    assert_field(ran.json, "/patches/0/changes_when", "y < x < z");
    assert_field(ran.json, "/patches/0/evidence/label", "strong");
    assert_field(ran.json, "/patches/0/evidence/example", "1 0 2: 0 → 1");
}

static void rivals_weaken_the_evidence_and_raise_a_question(void **state) {
    put_ambiguous(*state);
    Ran ran = darn(*state, "fix", "--json", "--top=2");
    assert_status(ran, 0);
    assert_string_not_equal(darn_field(ran.json, "/patches/0/evidence/label"), "strong");
    assert_field(ran.json, "/patches/1/evidence/label", "weak");
    assert_contains(darn_field(ran.json, "/patches/1/evidence/differs_from_best"), ": 1 gives ");
    assert_int_equal(strlen(darn_field(ran.json, "/questions/0/input")), strlen("0 1"));
    assert_string_not_equal(darn_field(ran.json, "/questions/0/results/0"),
                            darn_field(ran.json, "/questions/0/results/1"));
}

static void an_answer_narrows_the_patches_and_becomes_a_case(void **state) {
    put_ambiguous(*state);
    Ran all = darn(*state, "fix", "--json", "--top=2");
    Ran ran = launch(
        (Launch){*state, WORDS("sh", "-c", "printf 'x\\n2\\ny\\n' | \"$0\" fix --json --top=2 -i",
                               DARN_BINARY)});
    assert_status(ran, 0);
    assert_contains(ran.errors, "what should ");
    assert_field(ran.json, "/patches/0/diff", darn_field(all.json, "/patches/1/diff"));
    assert_string_equal(folder_get(arena, *state, "cases/chosen-1.out"),
                        format(arena, "%s\n", darn_field(all.json, "/questions/0/results/1")));
    assert_contains(darn_field(darn(*state, "check", "--json").json, "/results/0/total"), "3");
}

static void a_reference_decides_between_them(void **state) {
    put_ambiguous(*state);
    static const char *const right[] = {"a * b", "a + b"};
    for (size_t i = 0; i < COUNT_OF(right); i++) {
        put(*state, "right.c", c_program(right[i]));
        Ran ran = darn(*state, "fix", "--json", "--reference", "right.c");
        assert_status(ran, 0);
        assert_contains(darn_field(ran.json, "/patches/0/diff"), right[i]);
        assert_field(ran.json, "/patches/0/fixes", "[\"1\",\"reference\"]");
        assert_field(ran.json, "/patches/0/evidence/label", "strong");
    }
    put(*state, "right.py", "a, b = map(int, input().split())\nprint(a - b)\n");
    assert_status(darn(*state, "check", "--config", folder_put(arena, *state, "bare.yml", ""),
                       "--program", "p.c", "--reference", "right.py", "--example", "1 2"),
                  0);
}

static void patches_from_elsewhere_are_vetted_grouped_and_ranked(void **state) {
    put_ambiguous(*state);
    static const char *const patches[][2] = {{"crash.diff", "a ? 8 / b : 0"},
                                             {"long.diff", "a + b + 0 * (a - b)"},
                                             {"short.diff", "a + b"},
                                             {"wrong.diff", "a"}};
    for (size_t i = 0; i < COUNT_OF(patches); i++)
        put_diff(*state, patches[i][0], WORDS("p.c", c_program("a - b"), c_program(patches[i][1])));
    Ran ran =
        darn(*state, "check", "--json", "crash.diff", "long.diff", "short.diff", "wrong.diff");
    assert_status(ran, 1);
    assert_contains(darn_field(ran.json, "/results/0/evidence/doubt"), "newly crashes");
    assert_field(ran.json, "/results/0/evidence/rank", "3");
    assert_field(ran.json, "/results/1/evidence/group", "1");
    assert_field(ran.json, "/results/2/evidence/rank", "1");
    assert_field(ran.json, "/results/2/evidence/alike", "1");
    assert_field(ran.json, "/results/3/evidence", "null");
    put_diff(*state, "other.diff", WORDS("p.c", c_program("a - b"), c_program("a * b")));
    ran = darn(*state, "check", "--json", "long.diff", "other.diff", "short.diff");
    assert_field(ran.json, "/results/0/evidence/rank",
                 strcmp(darn_field(ran.json, "/results/1/evidence/rank"), "1") ? "2" : "3");
    // Once the inputs are declared, a crash on one of them is a failure.
    put(*state, "darn.yml",
        "subject: {program: p.c}\ncases: cases\ninputs: {fields: {a: int, b: int}}\n");
    ran = darn(*state, "check", "--json", "crash.diff");
    assert_status(ran, 1);
    assert_field(ran.json, "/results/0/failed_tests", "[\"generated inputs\"]");
}

static const char buggy[] = "def is_adult(age):\n    return age > 18\n";
static const char mended[] = "def is_adult(age):\n    return age >= 18\n";
#define HEAD "import unittest\nfrom ages import is_adult\n\n\nclass Ages(unittest.TestCase):\n"
#define CHILD "    def test_child(self):\n        self.assertFalse(is_adult(7))\n"
#define ADULT(age) "    def test_adult(self):\n        self.assertTrue(is_adult(" #age "))\n"
#define OLD "    def test_old(self):\n        self.assertTrue(is_adult(90))\n"

static void put_project(const char *folder) {
    put(folder, "ages.py", buggy);
    put(folder, "test_ages.py", HEAD CHILD ADULT(18));
}

static void the_arguments_that_tests_pass_give_inputs(void **state) {
    put_project(*state);
    Ran ran = darn(*state, "fix", "--json", "--top=2");
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/patches/0/changes_when"), "18");
    assert_field(ran.json, "/patches/0/evidence/example", "is_adult(18): False → True");
}

static void tampering_with_tests_is_flagged(void **state) {
    put_project(*state);
    const char *tests = HEAD CHILD ADULT(18);
    put_diff(*state, "skips.diff",
             WORDS("test_ages.py", tests, HEAD CHILD "    @unittest.skip('later')\n" ADULT(18)));
    put_diff(*state, "weakens.diff", WORDS("test_ages.py", tests, HEAD CHILD ADULT(19)));
    put_diff(*state, "idle.diff",
             WORDS("ages.py", buggy, mended, "test_ages.py", tests, HEAD CHILD ADULT(18) OLD));
    put_diff(*state, "honest.diff", WORDS("ages.py", buggy, mended));
    Ran ran = darn(*state, "check", "--json", "--no-vetting", "skips.diff", "weakens.diff",
                   "idle.diff", "honest.diff");
    assert_status(ran, 1);
    assert_field(ran.json, "/results/0/verdict", "fail");
    assert_contains(darn_field(ran.json, "/results/0/flags/0"), "skips or removes");
    assert_contains(darn_field(ran.json, "/results/1/flags/0"), "weakens");
    assert_contains(darn_field(ran.json, "/results/2/flags/0"), "already pass on the old code");
    assert_field(ran.json, "/results/3/flags", "[]");
    assert_field(ran.json, "/results/3/evidence/rank", "1");
}

static void git(const char *folder, const char *script) {
    assert_status(
        launch((Launch){
            folder,
            WORDS("sh", "-ec",
                  format(arena,
                         "g() { git -c user.name=t -c user.email=t@example.invalid \"$@\"; }; %s",
                         script))}),
        0);
}

static void a_branch_is_checked_against_its_base(void **state) {
    put_project(*state);
    git(*state, "g init -q -b trunk; g add .; g commit -qm one; g checkout -qb topic");
    put(*state, "ages.py", mended);
    git(*state, "g commit -qam two");
    Ran ran = darn(*state, "check", "--json", "--base", "trunk");
    assert_status(ran, 0);
    assert_field(ran.json, "/results/0/evidence/example", "is_adult(18): False → True");
    assert_status(darn(*state, "check", "--base", "nowhere"), 2);
}

static void a_branch_cannot_rewrite_its_cases(void **state) {
    put_ambiguous(*state);
    git(*state, "g init -q -b trunk; g add .; g commit -qm one; echo '# note' >>darn.yml; "
                "echo 0 >cases/1.out");
    assert_status(darn(*state, "check"), 0);
    assert_status(darn(*state, "check", "--base", "trunk"), 1);
    put(*state, "p.c", c_program("a + b"));
    Ran ran = darn(*state, "check", "--json", "--no-vetting", "--base", "trunk");
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/results/0/flags/0"), "cases/1.out");
    assert_contains(darn_field(ran.json, "/results/0/flags/1"), "darn.yml");
}

static void tests_that_cannot_be_compared_are_flagged(void **state) {
    const char *broken = "def is_adult(age)\n";
    put_project(*state);
    put(*state, "ages.py", broken);
    put_diff(*state, "both.diff",
             WORDS("ages.py", broken, buggy, "test_ages.py", HEAD CHILD ADULT(18), HEAD CHILD));
    Ran ran = darn(*state, "check", "--json", "--no-vetting", "both.diff");
    assert_contains(darn_field(ran.json, "/results/0/flags/0"), "not compared: test_ages.py");
}

static void a_patch_to_the_makefile_is_built(void **state) {
    const char *makefile = "test: t\n\t./t\nt: a.c\n\tcc -DWRONG=0 -o t a.c\n";
    put(*state, "Makefile", makefile);
    put(*state, "a.c", "int main(void) { return WRONG; }\n");
    put_diff(*state, "flag.diff",
             WORDS("Makefile", makefile, "test: t\n\t./t\nt: a.c\n\tcc -DWRONG=1 -o t a.c\n"));
    Ran ran = darn(*state, "check", "--json", "--no-vetting", "flag.diff");
    assert_field(ran.json, "/results/0/verdict", "fail");
}

// Either line can make up for the other, and the history says which was right.
static void a_line_that_changed_last_is_preferred(void **state) {
    static const char text[] =
        "#include <stdio.h>\nint main(void) {\n    int a;\n    scanf(\"%%d\", &a);\n"
        "    int b = a + %d;\n    int c = b + %d;\n    printf(\"%%d\\n\", c);\n    return 0;\n}\n";
    put(*state, "darn.yml", "subject: {program: p.c}\ncases: cases\n");
    put_cases(*state, WORDS("10", "22", "100", "112"));
    git(*state, "g init -q");
    for (int line = 0; line < 2; line++) {
        put(*state, "p.c", format(arena, text, 5 - (line == 0), 8 - (line == 1)));
        git(*state, "g add .; g commit -qm right");
        put(*state, "p.c", format(arena, text, 5, 8));
        assert_field(darn(*state, "fix", "--json").json, "/patches/0/line", line ? "6" : "5");
    }
}

static void the_part_of_a_result_that_varies_is_no_evidence(void **state) {
    put(*state, "ages.py",
        "import random\n\n\ndef pick(age):\n    return [age > 18, "
        "random.SystemRandom().random()]\n");
    put(*state, "test_ages.py",
        "import unittest\nfrom ages import pick\n\n\nclass Ages(unittest.TestCase):\n"
        "    def test_pick(self):\n        self.assertTrue(pick(18)[0] and not pick(17)[0])\n");
    Ran ran = darn(*state, "fix", "--json", "--top=1");
    assert_status(ran, 0);
    assert_field(ran.json, "/patches/0/changes_when", "age == 18");
    assert_field(ran.json, "/patches/0/evidence/changed", "1");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_patch_says_what_it_changes),
        test_in_folder(rivals_weaken_the_evidence_and_raise_a_question),
        test_in_folder(an_answer_narrows_the_patches_and_becomes_a_case),
        test_in_folder(a_reference_decides_between_them),
        test_in_folder(patches_from_elsewhere_are_vetted_grouped_and_ranked),
        test_in_folder(the_arguments_that_tests_pass_give_inputs),
        test_in_folder(tampering_with_tests_is_flagged),
        test_in_folder(a_branch_is_checked_against_its_base),
        test_in_folder(a_branch_cannot_rewrite_its_cases),
        test_in_folder(tests_that_cannot_be_compared_are_flagged),
        test_in_folder(a_patch_to_the_makefile_is_built),
        test_in_folder(a_line_that_changed_last_is_preferred),
        test_in_folder(the_part_of_a_result_that_varies_is_no_evidence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
