// The completions, typed into the real shells on a terminal, and the man page.
#include "cli/options.h"
#include "os/file.h"
#include "support/repository.h"

#include <poll.h>
#include <pty.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 60000 };

// What is typed before a tab, and the words that the line then has.
static const char *const lines[][2] = {
    {"darn bat", "batch"},
    {"darn batch --outp", "batch --output"},
    {"darn fix --interac", "fix --interactive"},
    {"darn check --interac", "check --interac"},
    {"darn -C fix loc", "-C fix locate"},
    {"darn fix --compare tok", "fix --compare tokens"},
    {"darn fix --compare=tok", "fix --compare=tokens"},
    {"darn fix --cases my", "fix --cases my_cases"},
    {"darn fix --apply my_p", "fix --apply my_program.c"},
    {"darn fix --reference my_p", "fix --reference my_program.c"},
    {"darn fix --budget my_p", "fix --budget my_p"},
    {"darn explain --base ma", "explain --base main"},
    {"darn inputs gen", "inputs generate"},
    {"darn inputs generate --neg", "inputs generate --negate"},
};

// Reads until the screen has shown `cue` that many times.
static void await(int terminal, Buffer *screen, const char *cue, size_t times) {
    for (;;) {
        size_t count = 0;
        for (const char *at = buffer_str(screen).data; (at = strstr(at, cue)); at++)
            count++;
        if (count >= times)
            return;
        char bytes[4096];
        ssize_t size = poll(&(struct pollfd){terminal, POLLIN}, 1, PATIENCE_MILLISECONDS) == 1
                           ? read(terminal, bytes, sizeof bytes)
                           : 0;
        if (size <= 0)
            fail_msg("the shell did not show %s:\n%s", cue, screen->data);
        for (ssize_t i = 0; i < size; i++)
            buffer_add_byte(screen, (char)(bytes[i] ? bytes[i] : ' '));
    }
}

static void type(int terminal, const char *keys) {
    assert_int_equal(write(terminal, keys, strlen(keys)), strlen(keys));
}

// In the shell, `darn` is a program that appends its words to the file "typed".
static const char *set_stage(const char *home, const char *shell, const char *script) {
    Arena *arena = test_arena();
    const char *folder = path_join(arena, home, "project");
    folder_put(arena, folder, "my_program.c", "");
    folder_put(arena, folder, "my_cases/1.in", "");
    repository_commit(folder);
    folder_put(arena, home, script, darn(home, "generate", shell).output);
    assert_ok(file_write_program(arena, path_join(arena, home, "bin/darn"),
                                 STR("#!/bin/sh\necho \"$*\" >>~/typed\necho NOTED\n")));
    return folder;
}

static void try_shell(const char *home, const char *script, const char *const *arguments) {
    Arena *arena = test_arena();
    const char *folder = set_stage(home, arguments[0], script);
    int terminal;
    pid_t shell = forkpty(&terminal, NULL, NULL, &(struct winsize){24, 200});
    if (shell == 0) {
        const char *environment[] = {format(arena, "HOME=%s", home), "TERM=xterm", "PS1=READY ",
                                     format(arena, "PATH=%s/bin:%s", home, getenv("PATH")), NULL};
        if (chdir(folder) == 0)
            execvpe(arguments[0], (char *const *)arguments, (char *const *)environment);
        _exit(127);
    }
    Buffer screen = {.arena = arena};
    await(terminal, &screen, "READY", 1);
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        type(terminal, format(arena, "%s\t\r", lines[i][0]));
        await(terminal, &screen, "NOTED", 1);
        const char *after = format(arena, "%s", strstr(screen.data, "NOTED") + 1);
        screen.size = 0;
        buffer_add_string(&screen, after);
        await(terminal, &screen, "READY", 1);
        screen.size = 0;
    }
    close(terminal);
    waitpid(shell, NULL, 0);
    Str typed = str_of(folder_get(arena, home, "typed"));
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        Str line = {0};
        str_next(&typed, '\n', &line);
        line.size -= str_ends_with(line, STR("/")) || str_ends_with(line, STR("="));
        assert_same(line, str_of(lines[i][1]));
    }
}

static void bash_completes(void **state) {
    const char *script = path_join(test_arena(), *state, "darn.bash");
    folder_put(test_arena(), *state, "start", "PS1='READY '; source ~/darn.bash\n");
    try_shell(*state, script, (const char *[]){"bash", "--rcfile", "../start", NULL});
}

static void zsh_completes(void **state) {
    folder_put(test_arena(), *state, ".zshrc",
               "PS1='READY '; fpath+=(~/functions); autoload compinit; compinit -u -D\n");
    try_shell(*state, "functions/_darn", (const char *[]){"zsh", "--no-globalrcs", NULL});
}

static void fish_completes(void **state) {
    // Without this folder, fish would start to read every man page in the background.
    folder_put(test_arena(), *state, ".local/share/fish/generated_completions/none", "");
    try_shell(*state, ".config/fish/completions/darn.fish",
              (const char *[]){
                  "fish", "-C",
                  "function fish_prompt; echo 'READY '; end; set fish_autosuggestion_enabled 0",
                  NULL});
}

static void the_man_page_is_well_formed_and_whole(void **state) {
    Arena *arena = test_arena();
    folder_put(arena, *state, "darn.1", darn(*state, "generate", "man").output);
    assert_status(launch((Launch){*state, WORDS("mandoc", "-Tlint", "-Werror", "darn.1")}), 0);
    Ran ran = launch((Launch){*state, WORDS("mandoc", "-Tutf8", "-Owidth=200", "darn.1")});
    Buffer text = {.arena = arena};
    for (const char *at = ran.output; *at; at++)
        if (at[0] != '\b' && at[1] != '\b')
            buffer_add_byte(&text, *at);
    for (CommandId command = 0; command < COMMAND_NONE; command++)
        assert_contains(buffer_str(&text).data, command_table[command].examples[0]);
    for (const OptionInfo *option = option_table; option->name; option++)
        assert_contains(buffer_str(&text).data, option->name);
    assert_status(darn(*state, "generate", "tcsh"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(bash_completes),
        test_in_folder(zsh_completes),
        test_in_folder(fish_completes),
        test_in_folder(the_man_page_is_well_formed_and_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
