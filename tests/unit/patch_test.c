// Diffs that users bring.
#include "base/random.h"
#include "support/expect.h"
#include "text/diff.h"
#include "text/patch.h"

#include <string.h>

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

static void padded_diffs_apply(void **state) {
    (void)state;
    Str diff = STR("--- a/x.c  \n+++ b/x.c  \n@@ -1,3 +1,3 @@ \n a   \n    \n-b   \n+B   \n");
    assert_str(applied(diff, "a \n\nb\n"), "a \n\nB\n");
    assert_str(applied(STR(NAMES "@@ -1 +1 @@ \n-b\n+B \n"), "b\n"), "B \n");
}

static Str random_file(Random *random, Str like) {
    static const char *const texts[] = {"",        "",       "",     "  ",   "\tx = 1;",    "y \t",
                                        "> z",     "| cell", "-- a", "++ b", "@@ -1 +1 @@", "```",
                                        "From me", "é =3D"};
    Strs old = text_lines(arena, like);
    Buffer file = {.arena = arena};
    for (size_t i = 0; i < (old.count ? old.count : 30); i++) {
        size_t roll = old.count ? random_below(random, 20) : 0;
        if (roll > 2 || roll == 1)
            buffer_add(&file, old.items[i]);
        const char *text = texts[random_below(random, COUNT_OF(texts))];
        if (roll < 2)
            buffer_format(&file, "%s\n", text);
    }
    return buffer_str(&file);
}

static Str trimmed_at_end(Str text) {
    while (text.size && strchr(" \t\n", text.data[text.size - 1]))
        text.size--;
    return text;
}

// A diff as it may be after a terminal, Markdown, a mail's quotation and an editor had it.
static Str pasted(Random *random, Str diff) {
    static const char *const margins[] = {"", "", " ", "    ", "\t", "> ", ">", "> > ", "  > "};
    const char *margin = margins[random_below(random, COUNT_OF(margins))];
    const char *end = random_below(random, 4) ? "\n" : "\r\n";
    uint64_t has = random_next(random);
    bool colours = has & 1, trims = has & 2, loses_end = has & 4, fence = has & 8, prose = has & 16;
    Buffer out = {.arena = arena};
    if (prose)
        buffer_format(&out, "Try this:%s- it helps%s%s", end, end, end);
    if (fence)
        buffer_format(&out, "%s```diff%s", margin, end);
    // No reader could restore the blanks that an added line has lost, so those stay.
    Str rest = loses_end ? trimmed_at_end(diff) : diff;
    Span last = text_line_at(diff, (uint32_t)rest.size - 1);
    rest.size = diff.data[last.start] == '+' ? last.end : rest.size;
    for (Str line; str_next(&rest, '\n', &line);) {
        const char *text =
            colours && line.data[0] != ' '
                ? format(arena, "%s\x1b[1;3%dm%.*s\x1b[m", margin, line.data[0] % 8, STR_ARG(line))
                : format(arena, "%s%.*s%s", margin, STR_ARG(line), colours ? "\x1b[m" : "");
        buffer_add(&out,
                   trims && line.data[0] != '+' ? trimmed_at_end(str_of(text)) : str_of(text));
        buffer_add_string(&out, rest.size || fence || !loses_end ? end : "");
    }
    if (fence)
        buffer_format(&out, "%s```%s%s%s", margin, end, prose ? "- and thanks" : "", end);
    return buffer_str(&out);
}

static void a_pasted_diff_does_what_the_clean_one_does(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        Random random = {seed};
        Str before = random_file(&random, STR(""));
        Str after = random_file(&random, before);
        Buffer diff = {.arena = arena};
        diff_write(&diff, "x.c", before, after);
        if (diff.size == 0)
            continue;
        Str text = pasted(&random, buffer_str(&diff));
        FilePatches patches;
        Str result = {0};
        const Error *error = patch_parse(arena, "p.diff", text, &patches);
        error = error ? error : patch_apply(arena, patches.items, before, &result);
        if (error || patches.count != 1 || !str_equal(result, after))
            fail_msg("seed %d: %s\n%s", (int)seed, error ? error->message : "differs", text.data);
    }
}

static void only_the_diff_itself_is_taken_for_one(void **state) {
    (void)state;
    const char *texts[] = {
        "Subject: Undo\n\n    --- a/y\n    +++ b/y\n    @@ -1 +1 @@\n    -y\n    +Y\n\n" NAMES HUNK,
        "> --- a/y\n> +++ b/y\n> @@ -1 +1 @@\n> -y\n> +Y\n\nRather:\n\n" NAMES HUNK,
        "--- a/x.c\n  +++ b/x.c\n  @@ -1,3 +1,3 @@\n   a\n  -b\n  +B\n   c\n- a list\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_str(applied(str_of(texts[i]), "a\nb\nc\n"), "a\nB\nc\n");
    assert_str(applied(STR(NAMES "@@ -1 +1 @@\n-a\n+\x1b[1ma\x1b[m\n"), "a\n"), "\x1b[1ma\x1b[m\n");
}

static void what_pasting_has_lost_is_named(void **state) {
    (void)state;
    assert_error(apply_error(NAMES HUNK, "\ta\nb\nc\n"), ERROR_INPUT,
                 "differs from x.c at line 1 only in white space", "tabs");
    assert_error(apply_error(NAMES "@@ -1,3 +1,3 @@\n a\n-b\n+B\n", "a\nb\nc\n"), ERROR_INPUT,
                 "p.diff:3: this hunk is cut short", "whole patch");
    assert_error(apply_error(NAMES "@@ -1 +1 @@\n-a =3D 1\n+b\n", "a = 1\n"), ERROR_INPUT,
                 "quoted-printable", "whole mail");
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
        {NAMES "@@ -1,2 +1,2 @@\n=20\n",
         "p.diff:4: this line does not fit its hunk: the text seems"},
        {NAMES "@@ -1,2 +1,2 @@\n\xC2\xA0z\n", "a no-break space"},
        {NAMES "@@ -1 +1 @@\n  x = [-1-]{+2+}\n", "p.diff:3: this hunk has no line that starts"},
        {"> --- x\n> +++ x\n> @@ -1 +1 @@\n> -a\n+1\n> +b\n", "not indented or quoted as the"},
        {NAMES HUNK "\n  --- y\n  +++ y\n  @@ -1 +1 @@\n", "p.diff:11: this hunk is indented"},
        {"--- x\n+++ x\n\x1b[36m@@ -0,0 +1 @@\x1b[m\n\x1b[32m+a\x1b[31mb\x1b[m\n",
         "p.diff:4: the diff is coloured, and this line seems to add colour codes"},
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
        cmocka_unit_test(padded_diffs_apply),
        cmocka_unit_test(a_pasted_diff_does_what_the_clean_one_does),
        cmocka_unit_test(only_the_diff_itself_is_taken_for_one),
        cmocka_unit_test(what_pasting_has_lost_is_named),
        cmocka_unit_test(what_does_not_fit_is_refused),
        cmocka_unit_test(bad_diffs_are_named_with_their_line),
        cmocka_unit_test(damaged_diffs_give_a_patch_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
