// Diffs that users bring.
#include "base/random.h"
#include "support/expect.h"
#include "text/patch.h"

#define NAMES "--- a/x.c\n+++ b/x.c\n"
#define HUNK "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n"
#define BINARY "diff --git a/x b/x\nindex 1..2\nGIT binary patch\n"

static Arena *arena;

static const char mail[] = "From 1234 Mon Sep 17 00:00:00 2001\nSubject: [PATCH] Fix\n\n"
                           "- a list item\n---\n x.c | 2 +-\n\n"
                           "diff --git a/x.c b/x.c\nindex 1..2 100644\n" NAMES HUNK
                           "diff --git a/new file.c b/new file.c\nnew file mode 100644\n"
                           "diff --git a/gone.c b/gone.c\ndeleted file mode 100644\n"
                           "--- a/gone.c\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n"
                           "diff --git a/old.c \"b/\\303\\251.c\"\nsimilarity index 100%\n"
                           "rename from old.c\nrename to \"\\303\\251.c\"\n"
                           "-- \n2.39.2\n";

static FilePatch *parse_one(Str diff) {
    FilePatches patches;
    assert_ok(patch_parse(arena, "p.diff", diff, &patches));
    assert_int_equal(patches.count, 1);
    return patches.items;
}

static Str applied(Str diff, const char *before) {
    Str after;
    assert_ok(patch_apply(arena, parse_one(diff), str_of(before), &after));
    return after;
}

static const Error *parse_error(const char *diff) {
    FilePatches patches;
    return patch_parse(arena, "p.diff", str_of(diff), &patches);
}

static const Error *apply_error(const char *diff, const char *before) {
    Str after;
    return patch_apply(arena, parse_one(str_of(diff)), str_of(before), &after);
}

static void a_mail_from_git_is_read(void **state) {
    (void)state;
    FilePatches patches;
    assert_ok(patch_parse(arena, "p.diff", str_of(mail), &patches));
    assert_int_equal(patches.count, 4);
    assert_string_equal(patches.items[0].new_path, "x.c");
    assert_null(patches.items[1].old_path);
    assert_string_equal(patches.items[1].new_path, "new file.c");
    assert_string_equal(patches.items[2].old_path, "gone.c");
    assert_null(patches.items[2].new_path);
    assert_string_equal(patches.items[3].old_path, "old.c");
    assert_string_equal(patches.items[3].new_path, "é.c");
}

static void the_projects_file_is_found_among_the_names(void **state) {
    (void)state;
    const char *headers[] = {
        "--- s/x.c\n+++ s/x.c\n",
        "--- ./s/x.c\t2024-01-01 10:00:00 +0000\n+++ ./s/x.c\t2024-01-02 10:00:00 +0000\n",
        "--- s/x.c   2024-01-01 10:00:00 +0000\n+++ s/x.c 2024-01-02 10:00:00 +0000\n",
        "--- s/x.c\t1970-01-01 00:00:00 +0000\n+++ s/x.c\t1970-01-01 00:00:00 +0000\n",
        "--- s/x.c.orig\n+++ s/x.c\n",
        "--- s/x.c\n+++ s/x_fixed.c\n",
        "--- /tmp/copy.c\n+++ s/x.c\n",
        "--- s/x.c\n+++ ../fixed/x.c\n",
        "--- old/s/x.c\n+++ new/s/x.c\n",
        "diff --git s/x.c s/x.c\n--- s/x.c\n+++ s/x.c\n",
        "diff --git i/s/x.c w/s/x.c\nold mode 100644\nnew mode 100755\n--- i/s/x.c\n+++ w/s/x.c\n",
        "diff --git a/s/x.c b/y.c\n--- a/s/x.c\n+++ b/y.c\n",
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        const FilePatch *patch = parse_one(str_of(format(arena, "%s" HUNK, headers[i])));
        assert_string_equal(patch->old_path, "s/x.c");
        assert_string_equal(patch->new_path, "s/x.c");
    }
    assert_null(
        parse_one(STR("--- a/x\t1970-01-01 00:00:00\n+++ b/x\n@@ -0,0 +1 @@\n+x\n"))->old_path);
}

static void diffs_saved_on_windows_apply(void **state) {
    (void)state;
    Str crlf = STR("--- a/x.c\r\n+++ b/x.c\r\n@@ -1,3 +1,3 @@\r\n a\r\n-b\r\n+B\r\n c\r\n");
    Buffer utf16 = {.arena = arena};
    buffer_add(&utf16, STR("\xFF\xFE"));
    for (size_t i = 0; i < crlf.size; i++)
        buffer_add_bytes(&utf16, (char[]){crlf.data[i], 0}, 2);
    Str diffs[] = {crlf, buffer_str(&utf16), STR("\xEF\xBB\xBF" NAMES HUNK)};
    for (size_t i = 0; i < COUNT_OF(diffs); i++) {
        assert_str(applied(diffs[i], "a\nb\nc\n"), "a\nB\nc\n");
        assert_str(applied(diffs[i], "a\r\nb\r\nc\r\n"), "a\r\nB\r\nc\r\n");
    }
}

static void a_moved_hunk_goes_to_the_nearest_match(void **state) {
    (void)state;
    assert_str(applied(STR(NAMES HUNK), "0\na\nb\nc\na\nb\nc\n"), "0\na\nB\nc\na\nb\nc\n");
    assert_str(applied(STR(NAMES "@@ -90 +90 @@\n-b\n+B\n"), "b\nb\na\n"), "b\nB\na\n");
    assert_str(applied(STR(NAMES "@@ -1,0 +2 @@\n+new\n"), "a\nb\n"), "a\nnew\nb\n");
}

static void trimmed_diffs_apply(void **state) {
    (void)state;
    assert_str(applied(STR(NAMES "@@ -1,2 +1,2 @@\n\n-b\n+B"), "\nb\n"), "\nB\n");
}

static void what_does_not_fit_is_refused(void **state) {
    (void)state;
    assert_error(apply_error(NAMES HUNK, "a\nB\nc\n"), ERROR_INPUT,
                 "p.diff:3: this hunk does not match x.c", "applied already");
    assert_error(apply_error(NAMES HUNK, "a\nb\nc"), ERROR_INPUT, "does not match", "");
    assert_error(apply_error("--- /dev/null\n+++ b/x.c\n@@ -0,0 +1 @@\n+x\n", "old\n"), ERROR_INPUT,
                 "creates x.c, which exists", "");
    assert_error(apply_error("--- a/x.c\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n", "x\ny\n"),
                 ERROR_INPUT, "deletes x.c", "");
    assert_error(apply_error(BINARY "literal 2\nIcmZPo000310RR91\n", ""), ERROR_INPUT,
                 "p.diff:1: the binary hunk for x is damaged", "--binary");
    assert_error(apply_error(BINARY "literal 99999999999\nIcmZPo000310RR91\n", ""), ERROR_INPUT,
                 "x is larger than the limit of 256 MiB", "leave that file out");
}

static void bad_diffs_are_named_with_their_line(void **state) {
    (void)state;
    const char *bad[][2] = {
        {"", "p.diff holds no unified diff"},
        {"int main() {}\n", "p.diff holds no unified diff"},
        {NAMES, "p.diff:3: expected a hunk header"},
        {NAMES "@@ -99999999999999999999 +1 @@\n", "p.diff:3: expected a hunk header"},
        {NAMES "@@ -1,3 +1,3 @@\n a\n", "p.diff:3: the patch ends in the middle"},
        {NAMES "@@ -1,2 +1,2 @@\n a\noops\n", "p.diff:5: this line does not fit"},
        {NAMES HUNK "+more\n", "p.diff:8: the hunk has more lines"},
        {NAMES HUNK " d\n" HUNK, "p.diff:9: this hunk follows neither"},
        {"--- a/../x\n+++ b/../x\n" HUNK, "p.diff:1: ../x is not a file inside the project"},
        {"--- /tmp/x\n+++ /tmp/x\n" HUNK, "/tmp/x is not a file inside the project"},
        {"diff --git a/x b/y\nrename from x\nrename to s/../../y\n", "s/../../y is not a file"},
        {BINARY, "p.diff:4: expected `literal` or `delta`"},
        {BINARY "literal 1\nIcmZPo000310RR9\n", "p.diff:5: this line of a binary hunk is damaged"},
        {NAMES HUNK "GIT binary patch\n", "p.diff:8: this binary hunk does not follow"},
        {"diff --git a/x b/x\nnew file mode 120000\n", "p.diff:2: the patch changes a link"},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_error(parse_error(bad[i][0]), ERROR_INPUT, bad[i][1], "");
}

static void damaged_diffs_give_a_patch_or_an_error(void **state) {
    (void)state;
    Random random = {1};
    Arena *trial = arena_new();
    for (int i = 0; i < 20000; i++, arena_reset(trial)) {
        size_t size = sizeof mail - 1 - (i % 2 ? random_below(&random, sizeof mail - 2) : 0);
        char *diff = arena_copy(trial, mail, size);
        for (int j = 0; j < 3; j++)
            diff[random_below(&random, size)] = "\n\r +-@\\\"09/"[random_below(&random, 12)];
        FilePatches patches;
        const Error *error = patch_parse(trial, "p.diff", (Str){diff, size}, &patches);
        for (size_t j = 0; !error && j < patches.count; j++) {
            Str after;
            assert_true(patches.items[j].old_path || patches.items[j].new_path);
            error = patch_apply(trial, &patches.items[j], STR("a\nb\nc\n"), &after);
        }
        assert_true(!error || (error->kind == ERROR_INPUT && *error->hint));
    }
    arena_free(trial);
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mail_from_git_is_read),
        cmocka_unit_test(the_projects_file_is_found_among_the_names),
        cmocka_unit_test(diffs_saved_on_windows_apply),
        cmocka_unit_test(a_moved_hunk_goes_to_the_nearest_match),
        cmocka_unit_test(trimmed_diffs_apply),
        cmocka_unit_test(what_does_not_fit_is_refused),
        cmocka_unit_test(bad_diffs_are_named_with_their_line),
        cmocka_unit_test(damaged_diffs_give_a_patch_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
