// Diffs that darn writes: their form, their length, and that darn, git and patch all apply them.
#include "base/random.h"
#include "os/file.h"
#include "support/expect.h"
#include "text/align.h"
#include "text/diff.h"
#include "text/patch.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

static Arena *arena;

static Str diff_of(const char *path, Str before, Str after) {
    Buffer out = {.arena = arena};
    diff_write(&out, path, before, after);
    return buffer_str(&out);
}

// Few distinct lines, so that many alignments are possible, and some that look like a diff's own.
static void add_random_line(Random *random, Buffer *out) {
    const Str lines[] = {STR("a\n"),   STR("b\n"),          STR("c\n"),          STR("\n"),
                         STR("a\r\n"), STR("\r\n"),         STR("-- a/x\n"),     STR("++ b/x\n"),
                         STR("\\ \n"), STR("\tcaf\xE9 \n"), STR("@@ -1 +1 @@\n")};
    buffer_add(out, lines[random_below(random, random_below(random, 2) ? 3 : COUNT_OF(lines))]);
}

static Str finish_text(Random *random, Buffer *out) {
    if (out->size && random_below(random, 4) == 0)
        out->size--;
    return buffer_str(out);
}

static void make_pair(Random *random, Str *before, Str *after) {
    Buffer old_text = {.arena = arena};
    Buffer new_text = {.arena = arena};
    size_t rarity = 2 + random_below(random, 12);
    for (size_t left = random_below(random, random_below(random, 4) ? 50 : 3); left; left--) {
        size_t start = old_text.size;
        add_random_line(random, &old_text);
        if (random_below(random, rarity))
            buffer_add(&new_text, str_from(buffer_str(&old_text), start));
        while (random_below(random, rarity) == 0)
            add_random_line(random, &new_text);
    }
    if (random_below(random, 4) == 0)
        add_random_line(random, &new_text);
    *before = finish_text(random, &old_text);
    *after = finish_text(random, &new_text);
}

static void assert_round_trip(Str before, Str after) {
    Str result;
    assert_true(splices_apply(arena, before, diff_splices(arena, before, after), &result));
    assert_same(result, after);
    if (str_equal(before, after))
        return;
    FilePatches patches;
    assert_ok(patch_parse(arena, "p.diff", diff_of("my é.c", before, after), &patches));
    assert_int_equal(patches.count, 1);
    assert_string_equal(patches.items[0].old_path, "my é.c");
    assert_ok(patch_apply(arena, &patches.items[0], before, &result));
    assert_same(result, after);
}

static void diff_has_the_usual_form(void **state) {
    (void)state;
    assert_str(diff_of("x.c", STR("same\n"), STR("same\n")), "");
    assert_str(diff_of("x.c", STR("1\n2\n3\n4\n5\n6\n7\n8\n9\n"), STR("0\n2\n3\n4\n5\n6\n7\n8\n9")),
               "--- a/x.c\n+++ b/x.c\n"
               "@@ -1,4 +1,4 @@\n-1\n+0\n 2\n 3\n 4\n"
               "@@ -6,4 +6,4 @@\n 6\n 7\n 8\n-9\n+9\n\\ No newline at end of file\n");
    assert_str(diff_of("a b.c", STR(""), STR("x\n")),
               "--- a/a b.c\t\n+++ b/a b.c\t\n@@ -0,0 +1 @@\n+x\n");
}

static void random_diffs_apply_back(void **state) {
    (void)state;
    Random random = {1};
    for (int i = 0; i < 3000; i++) {
        Str before;
        Str after;
        make_pair(&random, &before, &after);
        assert_round_trip(before, after);
    }
}

static size_t most_shared_lines(Strs a, Strs b) {
    size_t *row = NEW_ARRAY(arena, size_t, b.count + 1);
    for (size_t i = 0; i < a.count; i++) {
        for (size_t j = 0, diagonal = 0; j < b.count; j++) {
            size_t above = row[j + 1];
            row[j + 1] = str_equal(a.items[i], b.items[j]) ? diagonal + 1 : MAX(above, row[j]);
            diagonal = above;
        }
    }
    return row[b.count];
}

static void random_diffs_are_shortest(void **state) {
    (void)state;
    Random random = {2};
    for (int i = 0; i < 3000; i++) {
        Str before;
        Str after;
        Str unused;
        make_pair(&random, &before, &after);
        if (i % 2)
            make_pair(&random, &unused, &after);
        Strs a = text_lines(arena, before);
        Strs b = text_lines(arena, after);
        LineChanges changes = align_lines(arena, a, b);
        size_t removed = 0;
        array_each (change, &changes)
            removed += change->old_end - change->old_start;
        assert_int_equal(a.count - removed, most_shared_lines(a, b));
    }
}

static void unrelated_large_files_still_get_a_diff(void **state) {
    (void)state;
    Random random = {3};
    Buffer texts[2] = {{.arena = arena}, {.arena = arena}};
    for (size_t i = 0; i < 40000; i++)
        buffer_format(&texts[i % 3 == 0], "%zu\n", random_below(&random, 500));
    assert_round_trip(buffer_str(&texts[0]), buffer_str(&texts[1]));
}

static void run_tool(const char *folder, const char *const *arguments) {
    pid_t pid = fork();
    if (pid == 0) {
        setenv("GIT_CONFIG_GLOBAL", "/dev/null", 1);
        setenv("GIT_CEILING_DIRECTORIES", path_folder(arena, folder), 1);
        if (chdir(folder) == 0 && dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0)
            execvp(arguments[0], (char *const *)arguments);
        _exit(127);
    }
    int status;
    assert_int_equal(waitpid(pid, &status, 0), pid);
    assert_int_equal(status, 0);
}

static void git_and_patch_apply_random_diffs(void **state) {
    const char *const tools[][6] = {{"git", "apply", "--whitespace=nowarn", "p.diff"},
                                    {"patch", "-p1", "-sf", "-i", "p.diff"}};
    const char *paths[] = {"x.c", "src/my file.c", "café.c", "a \"b\"\té.c", "-x\\y ", "a/b/c"};
    Random random = {4};
    for (size_t i = 0; i < 150; i++) {
        Str before;
        Str after;
        make_pair(&random, &before, &after);
        const char *path = paths[i % COUNT_OF(paths)];
        folder_put(arena, *state, "p.diff", diff_of(path, before, after).data);
        for (size_t tool = 0; tool < COUNT_OF(tools) && !str_equal(before, after); tool++) {
            folder_put(arena, *state, path, before.data);
            run_tool(*state, tools[tool]);
            const char *result = folder_get(arena, *state, path);
            assert_non_null(result);
            assert_same(str_of(result), after);
        }
    }
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(diff_has_the_usual_form),
        cmocka_unit_test(random_diffs_apply_back),
        cmocka_unit_test(random_diffs_are_shortest),
        cmocka_unit_test(unrelated_large_files_still_get_a_diff),
        test_in_folder(git_and_patch_apply_random_diffs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
