// Patches that real git and diff have written, applied to the tree that they were made from.
#include "base/random.h"
#include "os/file.h"
#include "project/changeset.h"
#include "support/repository.h"

#define ODD_NAME "dé jà/\"a\" and\tb\\.txt"
#define LINES "1\n2\n3\n4\n5\n6\n7\n8\n9\n"

static Arena *arena;
static Changeset changeset;

static Str noise(uint64_t seed, size_t size) {
    Random random = {seed};
    Buffer bytes = {.arena = arena};
    buffer_add_byte(&bytes, '\0');
    while (bytes.size < size)
        buffer_add_byte(&bytes, (char)random_next(&random));
    return buffer_str(&bytes);
}

static void put(const char *root, const char *path, Str bytes) {
    assert_ok(file_write(arena, path_join(arena, root, path), bytes));
}

// Runs git with `how` on the commits that follow the tag `old`, and goes back to that.
static Error *patch_of(const char *root, Strings how) {
    repository_commit(root);
    repository_run(root, how);
    git_in(root, "checkout", "-q", "old");
    return changeset_from_patch(arena, root, NULL, root, ".git/p.diff", &changeset);
}

#define DIFF(...) WORDS("diff", "--output=.git/p.diff", __VA_ARGS__, "old", "main")

static void start(const char *root) {
    repository_commit(root);
    git_in(root, "tag", "old");
}

static Str patched(const char *root, const char *path) {
    Str bytes;
    assert_ok(overlay_read(arena, root, changeset.new_files, path, &bytes));
    return bytes;
}

static void binary_hunks_apply(void **state) {
    const char *root = *state;
    Str large = noise(1, 150000);
    Buffer edited = {.arena = arena};
    buffer_add(&edited, str_from(large, 70000));
    buffer_add(&edited, noise(2, 300));
    buffer_add(&edited, str_slice(large, 0, 60000));
    put(root, "delta.bin", large);
    put(root, ODD_NAME, noise(3, 53));
    put(root, "gone.bin", noise(4, 10));
    start(root);
    put(root, "delta.bin", buffer_str(&edited));
    put(root, ODD_NAME, noise(5, 200));
    put(root, "new.bin", noise(6, 1));
    file_remove(path_join(arena, root, "gone.bin"));

    assert_ok(patch_of(root, DIFF("--binary")));
    assert_contains(folder_get(arena, root, ".git/p.diff"), "\ndelta ");
    assert_same(patched(root, "delta.bin"), buffer_str(&edited));
    assert_same(patched(root, ODD_NAME), noise(5, 200));
    assert_same(patched(root, "new.bin"), noise(6, 1));
    assert_null(patched(root, "gone.bin").data);
    assert_int_equal(changeset.notes.count, 0);

    put(root, ODD_NAME, noise(7, 53));
    assert_error(changeset_from_patch(arena, root, NULL, root, ".git/p.diff", &changeset),
                 ERROR_INPUT, "this binary hunk does not match " ODD_NAME,
                 "this version of the file");
}

static void a_binary_file_without_its_bytes_is_left_out_with_a_note(void **state) {
    const char *root = *state;
    put(root, "a and b.png", noise(1, 9));
    put(root, "gone.png", noise(2, 9));
    put(root, "text", STR("1\n"));
    start(root);
    put(root, "a and b.png", noise(3, 9));
    file_remove(path_join(arena, root, "gone.png"));
    put(root, "text", STR("2\n"));

    assert_ok(patch_of(root, DIFF("--no-color")));
    assert_str(patched(root, "text"), "2\n");
    assert_null(patched(root, "gone.png").data);
    assert_same(patched(root, "a and b.png"), noise(1, 9));
    assert_int_equal(changeset.notes.count, 1);
    assert_contains(changeset.notes.items[0],
                    "p.diff:1: the patch lacks the new bytes of a and b.png");

    put(root, "only.diff", STR("Binary files old/a and b.png and new/a and b.png differ\n"));
    assert_error(changeset_from_patch(arena, root, NULL, root, "only.diff", &changeset),
                 ERROR_INPUT, "only says that binary files differ", "--binary");
}

static void renames_and_copies_apply(void **state) {
    const char *root = *state;
    put(root, "a", STR(LINES "a\n"));
    put(root, ODD_NAME, STR("caf\xe9\r\nmoved\r\nas it\r\nis"));
    put(root, "x.bin", noise(1, 5000));
    start(root);
    put(root, "a", STR(LINES "changed\n"));
    put(root, "b", STR(LINES "copied\n"));
    git_in(root, "mv", ODD_NAME, "né e");
    file_remove(path_join(arena, root, "x.bin"));
    put(root, "y.bin", noise(1, 5001));

    assert_ok(patch_of(root, DIFF("--binary", "-C")));
    assert_contains(folder_get(arena, root, ".git/p.diff"), "copy from a\n");
    assert_contains(folder_get(arena, root, ".git/p.diff"), "rename from x.bin\n");
    assert_str(patched(root, "a"), LINES "changed\n");
    assert_str(patched(root, "b"), LINES "copied\n");
    assert_str(patched(root, "né e"), "caf\xe9\r\nmoved\r\nas it\r\nis");
    assert_same(patched(root, "y.bin"), noise(1, 5001));
    assert_null(patched(root, ODD_NAME).data);
    assert_null(patched(root, "x.bin").data);
}

static void a_later_commit_copies_what_an_earlier_one_made(void **state) {
    const char *root = *state;
    put(root, "a", STR(LINES));
    start(root);
    put(root, "a", STR(LINES "first\n"));
    repository_commit(root);
    put(root, "a", STR(LINES "second\n"));
    put(root, "b", STR(LINES "first\ncopied\n"));

    assert_ok(patch_of(root, WORDS("format-patch", "-C", "--output=.git/p.diff", "old")));
    assert_str(patched(root, "a"), LINES "second\n");
    assert_str(patched(root, "b"), LINES "first\ncopied\n");
}

static void the_colours_of_git_are_removed(void **state) {
    const char *root = *state;
    put(root, "a", STR("\tkept\r\n\nold\n" LINES "moved, since it is long enough\n"));
    put(root, "b", STR("renamed\n"));
    start(root);
    put(root, "a", STR("moved, since it is long enough\n\tkept\r\n\n \tnew  \r\n" LINES "end"));
    git_in(root, "mv", "b", "c");
    assert_ok(patch_of(root, DIFF("--color", "--color-moved", "--ws-error-highlight=all")));
    assert_contains(folder_get(arena, root, ".git/p.diff"), "\x1b[41m");
    assert_str(patched(root, "a"),
               "moved, since it is long enough\n\tkept\r\n\n \tnew  \r\n" LINES "end");
    assert_str(patched(root, "c"), "renamed\n");
}

// Python's mail library writes them, from the diffs 1 and 2.
static const char mail_writer[] =
    "import email.message, email.policy, sys\n"
    "encoding, how, end = sys.argv[1:]\n"
    "for name in '12':\n"
    "    diff = open(name, encoding='utf-8').read()\n"
    "    mail = email.message.EmailMessage(email.policy.default.clone(linesep=end))\n"
    "    mail['From'], mail['Subject'] = 'a@example.org', '[PATCH] é'\n"
    "    quoted = ''.join('> ' + line for line in diff.splitlines(True))\n"
    "    body = {'inline': diff, 'quoted': quoted, 'attached': ''}[how]\n"
    "    mail.set_content('Hello,\\n\\n' + body + '\\n-- \\nMe\\n', cte=encoding)\n"
    "    if how == 'attached':\n"
    "        mail.add_attachment(diff, subtype='x-patch', filename='p.diff', cte=encoding)\n"
    "    print('From me Mon Sep 17 00:00:00 2001', mail.as_bytes().decode(), sep=end, end=end)\n";

static void encoded_mails_are_decoded(void **state) {
    const char *root = *state;
    const char *line = format(arena, "x = \"é%0100d\"; \n", 0);
    put(root, "a", STR("\ta = 1;\n\nb\n"));
    put(root, "1", STR("--- a/a\n+++ b/a\n@@ -1,3 +1,3 @@\n \ta = 1;\n \n-b\n+c\n"));
    put(root, "2", str_of(format(arena, "--- a/a\n+++ b/a\n@@ -3 +3 @@\n-c\n+%s", line)));
    const char *forms[][3] = {
        {"quoted-printable", "inline", "\n"},   {"quoted-printable", "quoted", "\r\n"},
        {"quoted-printable", "attached", "\n"}, {"base64", "inline", "\r\n"},
        {"base64", "attached", "\n"},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        Ran ran = launch((Launch){root, WORDS("/usr/bin/python3", "-Xutf8", "-c", mail_writer,
                                              forms[i][0], forms[i][1], forms[i][2])});
        assert_status(ran, 0);
        put(root, "p.mbox", str_of(ran.output));
        assert_ok(changeset_from_patch(arena, root, NULL, root, "p.mbox", &changeset));
        assert_same(patched(root, "a"), str_of(format(arena, "\ta = 1;\n\n%s", line)));
    }
    put(root, "p.eml",
        STR("Subject: x\nContent-Type: text/plain;\n format=flowed\n\n"
            "--- a/a\n+++ b/a\n@@ -1,3 +1,3 @@\n  \ta = 1;\n\n-b\n+a long \nline\n"));
    assert_ok(changeset_from_patch(arena, root, NULL, root, "p.eml", &changeset));
    assert_str(patched(root, "a"), "\ta = 1;\n\na long line\n");
}

static void a_new_file_does_not_replace_one_that_is_there(void **state) {
    put(*state, "x", STR("mine\n"));
    put(*state, "p.diff", STR("--- /dev/null\n+++ b/x\n@@ -0,0 +1 @@\n+new\n"));
    assert_error(changeset_from_patch(arena, *state, NULL, *state, "p.diff", &changeset),
                 ERROR_INPUT, "creates x, which exists already", "not applied already");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(binary_hunks_apply),
        test_in_folder(a_binary_file_without_its_bytes_is_left_out_with_a_note),
        test_in_folder(renames_and_copies_apply),
        test_in_folder(a_later_commit_copies_what_an_earlier_one_made),
        test_in_folder(the_colours_of_git_are_removed),
        test_in_folder(encoded_mails_are_decoded),
        test_in_folder(a_new_file_does_not_replace_one_that_is_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
