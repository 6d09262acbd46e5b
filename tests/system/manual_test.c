// Runs the commands that the manual shows, and compares what they print with what it shows. Each
// page starts from its own copy of the projects that tests/projects/manual/prepare makes.
//
// - In an `sh` block, each line that calls darn must give an answer, yes or no. A mistake in the
//   command or a broken project would be another status.
// - A block with no language, or with `text`, is output. If it starts with `$ COMMAND`, the rest is
//   all that the command prints on a terminal. A line `...` stands for any number of lines.
// - A line `<!-- run in PROJECT -->` just above a block names its project; the default is `stats`.
//   With `<!-- run in PROJECT: COMMAND -->`, the block is an excerpt of what that command prints.
//
// Times, and the counts of candidates and runs, depend on the machine and are not compared.
#include "os/file.h"
#include "support/darn.h"
#include "support/folder.h"
#include "text/regex.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VARYING "\\b\\d+\\.\\d+(?= s\\b)|\\b[\\d,]+(?= (candidates?|runs?)[,)])"

typedef struct {
    const char *place; // PAGE:LINE
    Str language;
    Str project;
    Str command; // the comment's; may be empty
    Strs lines;
} ManualBlock;

typedef Array(ManualBlock) ManualBlocks;

typedef struct {
    size_t commands, outputs, failures;
} ManualTally;

static void read_comment(Str line, ManualBlock *block) {
    Str start = STR("<!-- run in ");
    Str end = STR(" -->");
    block->project = STR("stats");
    if (!str_starts_with(line, start) || !str_ends_with(line, end))
        return;
    Str rest = str_slice(line, start.size, line.size - end.size);
    assert_true(str_next(&rest, ':', &block->project));
    block->command = str_trim(rest);
}

static ManualBlocks blocks_of(const char *page) {
    Arena *arena = test_arena();
    ManualBlocks blocks = {0};
    Str rest = str_of(folder_get(arena, DARN_SOURCE_DIR, page));
    Str above = {0};
    size_t number = 1;
    for (Str line; str_next(&rest, '\n', &line); above = line, number++) {
        if (!str_starts_with(line, STR("```")))
            continue;
        ManualBlock block = {format(arena, "%s:%zu", page, number), str_from(line, 3)};
        read_comment(above, &block);
        for (number++; str_next(&rest, '\n', &line) && !str_is(line, "```"); number++)
            array_push(arena, &block.lines, line);
        array_push(arena, &blocks, block);
    }
    return blocks;
}

static Str masked(Str line) {
    Arena *arena = test_arena();
    Regex *varying = NULL;
    assert_ok(regex_open(arena, "VARYING", VARYING, &varying));
    Buffer out = {.arena = arena};
    size_t at = 0;
    for (Span match; regex_find(arena, varying, line, at, &match); at = match.end)
        buffer_format(&out, "%.*s#", STR_ARG(str_slice(line, at, match.start)));
    buffer_add(&out, str_from(line, at));
    regex_close(varying);
    return buffer_str(&out);
}

static Strs after(Strs lines, size_t count) {
    return (Strs){lines.items + count, lines.count - count};
}

static bool matches(Strs shown, Strs printed) {
    if (shown.count == 0)
        return printed.count == 0;
    if (str_is(str_trim(shown.items[0]), "..."))
        return matches(after(shown, 1), printed) ||
               (printed.count > 0 && matches(shown, after(printed, 1)));
    return printed.count > 0 && str_equal(masked(shown.items[0]), masked(printed.items[0])) &&
           matches(after(shown, 1), after(printed, 1));
}

// A terminal ends its lines with CR and LF.
static Strs lines_of(const char *text) {
    Strs lines = {0};
    Str rest = str_of(text);
    for (Str line; str_next(&rest, '\n', &line);)
        array_push(test_arena(), &lines,
                   str_ends_with(line, STR("\r")) ? str_slice(line, 0, line.size - 1) : line);
    return lines;
}

static Ran run_in(const ManualBlock *block, const char *projects, Strings command) {
    Arena *arena = test_arena();
    const char *path = format(arena, "PATH=%s:%s", path_folder(arena, DARN_BINARY), getenv("PATH"));
    const char *folder = path_join(arena, projects, str_terminated(arena, block->project));
    return launch((Launch){folder, command, path});
}

static void check_commands(const ManualBlock *block, const char *projects, ManualTally *tally) {
    array_each (line, &block->lines) {
        bool is_parallel = str_starts_with(*line, STR("parallel darn "));
        if (!is_parallel && !str_starts_with(*line, STR("darn ")))
            continue;
        const char *command = str_terminated(test_arena(), *line);
        Ran ran = run_in(block, projects, WORDS("sh", "-c", command));
        tally->commands++;
        // The status of `parallel` counts the jobs that said no.
        if ((ran.status <= 1 || is_parallel) && !strstr(ran.errors, "error   "))
            continue;
        tally->failures++;
        fprintf(stderr, "%s: `%s` gave status %d:\n%s\n", block->place, command, ran.status,
                ran.errors);
    }
}

static void check_output(const ManualBlock *block, const char *projects, ManualTally *tally) {
    Arena *arena = test_arena();
    bool is_prompted = block->lines.count > 0 && str_starts_with(block->lines.items[0], STR("$ "));
    bool is_excerpt = block->command.size > 0;
    if (!is_prompted && !is_excerpt) {
        tally->failures++;
        fprintf(stderr, "%s: give this block a language, or the command that prints it\n",
                block->place);
        return;
    }
    Strs shown = {0};
    if (is_excerpt)
        array_push(arena, &shown, STR("..."));
    for (size_t i = is_prompted ? 1 : 0; i < block->lines.count; i++)
        array_push(arena, &shown, block->lines.items[i]);
    if (is_excerpt)
        array_push(arena, &shown, STR("..."));
    const char *command =
        str_terminated(arena, is_excerpt ? block->command : str_from(block->lines.items[0], 2));
    // `script` supplies the terminal. On a dumb one, darn draws no colour and no progress.
    Ran ran =
        run_in(block, projects,
               WORDS("sh", "-c", "TERM=dumb SHELL=/bin/sh script -qec \"$0\" /dev/null </dev/null",
                     command));
    tally->outputs++;
    if (ran.status <= 1 && matches(shown, lines_of(ran.output)))
        return;
    tally->failures++;
    fprintf(stderr, "%s: `%s` gave status %d, and printed:\n%s%s\n", block->place, command,
            ran.status, ran.output, ran.errors);
}

static void follow(const char *page, const char *prepared, ManualTally *tally) {
    const char *copy = format(test_arena(), "%s-copy", prepared);
    assert_status(launch((Launch){"/", WORDS("cp", "-R", prepared, copy)}), 0);
    ManualBlocks blocks = blocks_of(page);
    array_each (block, &blocks)
        if (str_is(block->language, "sh"))
            check_commands(block, copy, tally);
        else if (block->language.size == 0 || str_is(block->language, "text"))
            check_output(block, copy, tally);
    folder_remove(copy);
}

static void commands_answer_and_print_what_is_shown(void **state) {
    Arena *arena = test_arena();
    const char *prepared = project_copy("manual", *state, "manual");
    assert_status(launch((Launch){prepared, WORDS("./prepare", DARN_SOURCE_DIR)}), 0);
    ManualTally tally = {0};
    follow("README.md", prepared, &tally);
    assert_true(tally.outputs > 0);
    follow("examples/README.md", prepared, &tally);
    assert_true(tally.commands > 0);
    ManualTally front = tally;
    Strings pages = {0};
    assert_ok(folder_list(arena, DARN_SOURCE_DIR "/docs", &pages));
    array_each (page, &pages)
        if (strcmp(path_extension(*page), ".md") == 0)
            follow(path_join(arena, "docs", *page), prepared, &tally);
    assert_true(tally.commands > front.commands && tally.outputs > front.outputs);
    assert_int_equal(tally.failures, 0);
}

static void only_what_varies_may_differ(void **state) {
    (void)state;
    Strs printed =
        lines_of("found 8 cases\r\nfixed in 0.5 s (1,122 candidates, 9 runs)\r\nend\r\n");
    assert_true(matches(lines_of("...\nfixed in 12.0 s (3 candidates, 70 runs)\nend"), printed));
    assert_true(matches(lines_of("found 8 cases\n   ...\nend\n..."), printed));
    assert_false(matches(lines_of("found 9 cases\n..."), printed));
    assert_false(matches(lines_of("found 8 cases\nend"), printed));
    assert_false(matches(lines_of("found 8 cases"), printed));
    assert_false(matches(lines_of("...\nend\nmore"), printed));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_what_varies_may_differ),
                                       test_in_folder(commands_answer_and_print_what_is_shown)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
