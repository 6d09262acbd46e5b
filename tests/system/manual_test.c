// Runs the commands that the manual shows: each line of an `sh` block, and each after a `$ `, that
// calls darn. Every page starts from its own copy of what tests/projects/manual prepares. A command
// must give an answer, yes or no; a mistake in it or a broken project would be another status.
#include "os/file.h"
#include "support/darn.h"
#include "support/folder.h"

#include <stdlib.h>
#include <string.h>

static bool calls_darn(Str line) {
    return str_starts_with(line, STR("darn ")) || str_starts_with(line, STR("parallel darn "));
}

static Strings commands_of(const char *page) {
    Arena *arena = test_arena();
    Strings commands = {0};
    Str rest = str_of(folder_get(arena, DARN_SOURCE_DIR, page));
    bool is_shell = false;
    for (Str line; str_next(&rest, '\n', &line);) {
        bool is_prompted = str_starts_with(line, STR("$ "));
        line = is_prompted ? str_from(line, 2) : line;
        if (str_starts_with(line, STR("```")))
            is_shell = str_is(line, "```sh");
        else if ((is_shell || is_prompted) && calls_darn(line))
            array_push(arena, &commands,
                       format(arena, "%.*s%s", STR_ARG(line),
                              str_is(line, "darn watch") ? " --budget 1" : ""));
    }
    return commands;
}

static size_t follow(const char *page, const char *prepared) {
    Arena *arena = test_arena();
    Strings commands = commands_of(page);
    if (commands.count == 0)
        return 0;
    const char *copy = format(arena, "%s-copy", prepared);
    assert_status(launch((Launch){"/", WORDS("cp", "-R", prepared, copy)}), 0);
    const char *path = format(arena, "PATH=%s:%s", path_folder(arena, DARN_BINARY), getenv("PATH"));
    array_each (command, &commands) {
        Ran ran = launch((Launch){copy, WORDS("sh", "-c", *command), path});
        // The status of `parallel` counts the jobs that said no.
        bool has_answered = ran.status <= 1 || str_starts_with(str_of(*command), STR("parallel"));
        if (!has_answered || strstr(ran.errors, "error   "))
            fail_msg("%s: `%s` gave status %d:\n%s", page, *command, ran.status, ran.errors);
    }
    folder_remove(copy);
    return commands.count;
}

static void every_command_answers(void **state) {
    Arena *arena = test_arena();
    const char *prepared = project_copy("manual", *state, "manual");
    assert_status(launch((Launch){prepared, WORDS("./prepare", DARN_SOURCE_DIR)}), 0);
    assert_true(follow("README.md", prepared) > 0);
    assert_true(follow("examples/README.md", prepared) > 0);
    Strings pages = {0};
    assert_ok(folder_list(arena, DARN_SOURCE_DIR "/docs", &pages));
    size_t count = 0;
    array_each (page, &pages)
        if (strcmp(path_extension(*page), ".md") == 0 && strcmp(*page, "benchmarks.md") != 0)
            count += follow(path_join(arena, "docs", *page), prepared);
    assert_true(count > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {test_in_folder(every_command_answers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
