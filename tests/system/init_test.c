// `darn init`: what it writes must load, and mean what darn detected or was told.
#include "os/file.h"
#include "project/config.h"
#include "support/darn.h"

#include <string.h>

static Config loaded(const char *folder) {
    Config config;
    assert_ok(config_load(test_arena(), &(Flags){folder}, &config));
    return config;
}

static void a_detected_runner_is_left_to_detection(void **state) {
    const char *project = project_copy("installed/python", *state, "project");
    Ran ran = darn(project, "init");
    assert_status(ran, 0);
    assert_contains(ran.output, "edits   adult.py\n");
    const char *text = folder_get(test_arena(), project, "darn.yml");
    assert_contains(text, "# sources: ['*.py']\n");
    assert_null(loaded(project).test_command);

    ran = darn(project, "init", "--test-command", "true");
    assert_status(ran, 2);
    assert_contains(ran.errors, "darn.yml exists already");
    assert_string_equal(folder_get(test_arena(), project, "darn.yml"), text);
}

static void a_program_and_its_cases_are_found(void **state) {
    Arena *arena = test_arena();
    const char *const files[][2] = {{"my prog.c", "int main(void) { return 0; }"},
                                    {"src/help.c", "int help;"},
                                    {"tests/1.in", ""},
                                    {"tests/1.out", "It is 1"},
                                    {"tests/2.in", ""},
                                    {"tests/2.out", "It is 2"}};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        folder_put(arena, *state, files[i][0], files[i][1]);
    Ran ran = darn(*state, "init", "--json");
    assert_status(ran, 0);
    assert_field(ran.json, "/cases", "2");
    Config config = loaded(*state);
    assert_int_equal(config.programs.count, 2);
    assert_string_equal(config.programs.items[0], "my prog.c");
    assert_string_equal(path_name(config.cases), "tests");
    assert_contains(folder_get(arena, *state, "darn.yml"), "# extract: '(-?\\d+");
}

static void flags_survive_yaml(void **state) {
    const char *const texts[] = {"it's: #1 {a}", "null", "two\nlines\t\"", " 007 ", "é/\\d"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        darn(*state, "init", "--test-command", texts[i], "--example", texts[i]);
        Config config = loaded(*state);
        assert_string_equal(config.test_command, texts[i]);
        assert_same(config.examples.items[0].value.text, str_of(texts[i]));
        file_remove(config.file);
    }
}

static void every_key_in_a_comment_can_be_switched_on(void **state) {
    Arena *arena = test_arena();
    Ran ran = darn(*state, "init");
    assert_status(ran, 1);
    assert_contains(ran.output, "no tests were found");
    Buffer text = {.arena = arena};
    Str rest = str_of(folder_get(arena, *state, "darn.yml"));
    for (Str line; str_next(&rest, '\n', &line);) {
        bool is_key =
            str_starts_with(line, STR("# ")) && strchr(" abcdefghijklmnopqrstuvwxyz", line.data[2]);
        buffer_format(&text, "%.*s\n", STR_ARG(str_from(line, is_key ? 2 : 0)));
    }
    folder_put(arena, *state, "darn.yml", buffer_str(&text).data);
    for (Str names = STR("main.c solution.c cases/1.in"), name; str_next(&names, ' ', &name);)
        folder_put(arena, *state, str_terminated(arena, name), "");
    Config config = loaded(*state);
    assert_true(config.relations.count && config.fields.count && config.build_command);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(a_detected_runner_is_left_to_detection),
        test_in_folder(a_program_and_its_cases_are_found),
        test_in_folder(flags_survive_yaml),
        test_in_folder(every_key_in_a_comment_can_be_switched_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
