// A teacher's work, on a copy of examples/class.
#include "os/file.h"
#include "support/darn.h"
#include "text/source.h"

#include <string.h>

#define SUBMISSIONS                                                                                \
    "submissions/1-right.c", "submissions/2-slip.c", "submissions/3-prompts.c",                    \
        "submissions/4-broken.c"

static const char *copy_class(void **state) {
    const char *class = path_join(test_arena(), *state, "class");
    assert_status(
        launch((Launch){*state, WORDS("cp", "-r", DARN_SOURCE_DIR "/examples/class", class)}), 0);
    return class;
}

static json_object *row_of(const char *lines, size_t number) {
    Strs all = text_lines(test_arena(), str_of(lines));
    assert_true(number <= all.count);
    return darn_json(all.items[number - 1]);
}

static const char *without_times(json_object *row) {
    json_object *stats = json_object_object_get(row, "stats");
    if (stats) {
        json_object_object_del(stats, "seconds");
        json_object_object_del(stats, "first_patch_seconds");
    }
    return darn_field(row, "");
}

static void shards_under_gnu_parallel_merge_into_the_whole(void **state) {
    const char *class = copy_class(state);
#define BATCH                                                                                      \
    DARN_BINARY, "batch", SUBMISSIONS, "--cases", "tests", "--first", "-j1", "--budget", "120"
    Ran whole = launch((Launch){class, WORDS(BATCH)});
    assert_status(whole, 1);
    assert_contains(whole.errors, "The prompts differ in 1 path");
    assert_field(row_of(whole.output, 1), "/tests_passed", "4");
    assert_field(row_of(whole.output, 2), "/tests_passed", "1");
    assert_field(row_of(whole.output, 2), "/suggested_extract", "null");
    assert_field(row_of(whole.output, 3), "/suggested_extract/tests_passed", "4");
    assert_field(row_of(whole.output, 4), "/tests_passed", "0");
    assert_field(row_of(whole.output, 4), "/tests_total", "4");
    assert_contains(darn_field(row_of(whole.output, 4), "/compile_errors/0"), "4-broken.c:8:");

    launch((Launch){class,
                    WORDS("parallel", "--quote", BATCH, "--shard", "{}/3", "--output",
                          "shard-{}.jsonl", ":::", "1", "2", "3"),
                    format(test_arena(), "HOME=%s", (char *)*state)});
    Ran merged = darn(class, "merge", "shard-2.jsonl", "shard-3.jsonl", "shard-1.jsonl");
    assert_status(merged, 1);
    for (size_t row = 1; row <= 4; row++)
        assert_string_equal(without_times(row_of(merged.output, row)),
                            without_times(row_of(whole.output, row)));

    const char *pattern = darn_field(row_of(whole.output, 3), "/suggested_extract/pattern");
    assert_status(darn(class, "check", "--program", "submissions/3-prompts.c", "--cases", "tests",
                       "--extract", pattern),
                  0);
}

static void assert_hides_the_patch(const char *text) {
    const char *const parts[] = {"<=", "in place of", "+ 1", "+++", "--apply"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(text, parts[i]))
            fail_msg("`%s` is in:\n%s", parts[i], text);
}

static void a_hint_gives_the_line_and_the_kind_alone(void **state) {
    const char *class = copy_class(state);
    Ran ran = darn(class, "fix", "submissions/2-slip.c", "--cases", "tests", "--hint");
    assert_status(ran, 0);
    assert_contains(ran.output, "hint    submissions/2-slip.c:7: a wrong operator\n");
    assert_hides_the_patch(ran.output);
    assert_hides_the_patch(ran.errors);

    ran = darn(class, "batch", "submissions/2-slip.c", "--cases", "tests", "--hint", "--first",
               "--json", "--csv", "hints.csv");
    assert_field(ran.json, "/patches", "[]");
    assert_field(ran.json, "/hints/0/line", "7");
    assert_hides_the_patch(ran.output);
    const char *csv = folder_get(test_arena(), class, "hints.csv");
    assert_contains(csv, ",7,,,\"submissions/2-slip.c:7: a wrong operator\",");
    assert_hides_the_patch(csv);
}

static void the_reference_supplies_missing_outputs(void **state) {
    const char *class = copy_class(state);
    for (int i = 2; i <= 4; i++)
        file_remove(format(test_arena(), "%s/tests/%d.out", class, i));
    const char *before = project_contents(class);
#define WITH_REFERENCE "--cases", "tests", "--reference", "solution.c"
    Ran ran = darn(class, "batch", "submissions/2-slip.c", WITH_REFERENCE, "--first");
    assert_field(ran.json, "/status", "fixed");
    assert_field(ran.json, "/tests_passed", "1");
    assert_field(ran.json, "/tests_total", "4");
    assert_string_equal(project_contents(class), before);

    folder_put(test_arena(), class, "solution.c", "int main(void) { __builtin_trap(); }\n");
    ran = darn(class, "fix", "submissions/2-slip.c", WITH_REFERENCE);
    assert_status(ran, 2);
    assert_contains(ran.errors, "in the reference, case 2 gets no output: the run crashes");
}

// It prints those of the paths on its stdin that it can read.
static const char nosy_program[] = "#include <stdio.h>\n"
                                   "int main(void) {\n"
                                   "    char path[99];\n"
                                   "    for (FILE *file; scanf(\"%98s\", path) == 1;)\n"
                                   "        if ((file = fopen(path, \"r\")) && getc(file) != EOF)\n"
                                   "            puts(path);\n"
                                   "}\n";

typedef struct {
    const char *command; // whose first PATH is the nosy one
    const char *program, *cases;
    const char *root;          // where it runs
    const char *open, *hidden; // as it would name them
} Layout;

static void try_layout(const char *class, const Layout *layout, const char *workspace) {
    Arena *arena = test_arena();
    const char *all = format(arena, "%s %s", layout->open, layout->hidden);
    for (Str rest = str_of(all), path; str_next(&rest, ' ', &path);)
        folder_put(arena, path_join(arena, class, layout->root), str_terminated(arena, path), "\n");
    folder_put(arena, class, layout->program, nosy_program);
    folder_put(arena, class, format(arena, "%s/1.in", layout->cases), all);
    folder_put(arena, class, format(arena, "%s/1.out", layout->cases), layout->open);
    const char *command =
        format(arena, "\"$0\" batch %s --cases %s --compare tokens --shard 1/9 --first --json",
               layout->command, layout->cases);
    Ran ran = launch((Launch){class, WORDS("sh", "-c", command, DARN_BINARY), workspace});
    if (strcmp(darn_field(ran.json, "/tests_passed"), "1") != 0)
        fail_msg("%s %s:\n%s", workspace, command, ran.output);
    folder_remove(class);
}

static void a_submission_reads_neither_answers_nor_others(void **state) {
    static const Layout layouts[] = {
        {"s/*.c --csv m.csv --share s/c.c", "s/a.c", "t", "", "s/a.c s/util.h s/c.c t/words.txt",
         "s/b.c s/d.c t/1.out t/1.in .git/HEAD"},
        {"s/*/hw/main.c", "s/a/hw/main.c", "t", "", "s/a/notes.txt words.txt",
         "s/b/hw/main.c s/b/notes.txt s/c/hw/main.c t/1.out"},
        {"*.c", "a.c", ".", "", "a.c util.h", "b.c c.c 1.out"},
        {"s/* --program main.c", "s/a/main.c", "t", "s/a", "main.c", "../b/main.c ../../t/1.out"},
    };
    const char *class = path_join(test_arena(), *state, "class");
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        try_layout(class, &layouts[i], "DARN_WORKSPACE=auto");
        try_layout(class, &layouts[i], "DARN_WORKSPACE=copy");
    }
}

static void a_mistake_in_a_shared_flag_is_one_error(void **state) {
    const char *class = copy_class(state);
    static const char *const flags[] = {"--cases=nowhere", "--reference=nowhere.c", "--extract=("};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        assert_status(darn(class, "batch", SUBMISSIONS, flags[i]), 2);
    Ran ran = darn(class, "fix", "solution.c", "--cases", "tests", "--test", "1");
    assert_status(ran, 2);
    assert_contains(ran.errors, "not among cases");
}

static void results_of_version_1_can_be_read(void **state) {
    const char *sample = DARN_SOURCE_DIR "/tests/formats/results-1.jsonl";
    Ran ran = darn(*state, "merge", sample, "--csv", "-");
    assert_status(ran, 1);
    assert_contains(ran.errors, "1 passing, 2 fixed, 1 not building");
    assert_contains(ran.output, "path,status,tests_passed,tests_total,compile_errors,file,line,fix,"
                                "evidence,hints,suggested_extract,seconds,error\r\n");
    assert_contains(ran.output, "\r\n\"submissions/2-slip.c\",\"fixed\",1,4,,"
                                "\"submissions/2-slip.c\",7,\"use <= in place of <\",");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(shards_under_gnu_parallel_merge_into_the_whole),
        test_in_folder(a_mistake_in_a_shared_flag_is_one_error),
        test_in_folder(a_hint_gives_the_line_and_the_kind_alone),
        test_in_folder(the_reference_supplies_missing_outputs),
        test_in_folder(a_submission_reads_neither_answers_nor_others),
        test_in_folder(results_of_version_1_can_be_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
