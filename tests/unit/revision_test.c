// Changes between revisions, read from real repositories.
#include "os/file.h"
#include "project/revision.h"
#include "support/repository.h"

static Arena *arena;
static Changeset changeset;

// Each change as "old path>new path:before>after;".
static const char *changes(const char *root, const char *from, const char *to) {
    assert_ok(revision_changes(arena, root, NULL, from, to, &changeset));
    Buffer text = {.arena = arena};
    array_each (change, &changeset.changes)
        buffer_format(&text, "%s>%s:%.*s>%.*s;", change->old_path ? change->old_path : "",
                      change->new_path ? change->new_path : "", STR_ARG(change->before),
                      STR_ARG(change->after));
    return buffer_str(&text).data;
}

static const char *overlay(Sources files) {
    Buffer text = {.arena = arena};
    array_each (file, &files)
        buffer_format(&text, "%s=%s;", file->path, file->bytes.data ? file->bytes.data : "deleted");
    return buffer_str(&text).data;
}

static void the_working_tree_is_compared_and_nothing_is_written(void **state) {
    const char *root = *state;
    folder_put(arena, root, ".gitignore", "*.o\n");
    folder_put(arena, root, "edited", "1");
    folder_put(arena, root, "gone", "2");
    folder_put(arena, root, "touched", "3");
    repository_commit(root);
    folder_put(arena, root, "edited", "4");
    folder_put(arena, root, "staged", "5");
    git_in(root, "add", "staged");
    file_remove(path_join(arena, root, "gone"));
    assert_status(launch((Launch){root, WORDS("touch", "-d", "2001-01-01", "touched")}), 0);
    folder_put(arena, root, "un\ttracked", "6");
    folder_put(arena, root, "ignored.o", "7");
    int64_t indexed = file_facts(path_join(arena, root, ".git/index")).modified;
    assert_string_equal(changes(root, "HEAD", NULL),
                        "edited>edited:1>4;gone>:2>;>staged:>5;>un\ttracked:>6;");
    assert_string_equal(overlay(changeset.old_files), "edited=1;gone=2;staged=deleted;");
    assert_string_equal(overlay(changeset.new_files), "");
    assert_int_equal(file_facts(path_join(arena, root, ".git/index")).modified, indexed);
}

static void two_revisions_are_laid_over_a_subfolder(void **state) {
    const char *texts[] = {"1", "2", "3"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        folder_put(arena, *state, "outside", texts[i]);
        folder_put(arena, *state, "part/each", texts[i]);
        folder_put(arena, *state, "part/late", texts[i / 2]);
        repository_commit(*state);
    }
    assert_string_equal(changes(path_join(arena, *state, "part"), "HEAD~2", "HEAD~1"),
                        "each>each:1>2;");
    assert_string_equal(overlay(changeset.old_files), "each=1;late=1;");
    assert_string_equal(overlay(changeset.new_files), "each=2;late=1;");
}

static void a_moved_file_is_one_change(void **state) {
    folder_put(arena, *state, "old", "a\nb\nc\n");
    repository_commit(*state);
    file_remove(path_join(arena, *state, "old"));
    folder_put(arena, *state, "new", "a\nb\nd\n");
    assert_string_equal(changes(*state, "HEAD", NULL), "old>new:a\nb\nc\n>a\nb\nd\n;");
}

static void converted_line_ends_are_no_change(void **state) {
    folder_put(arena, *state, ".gitattributes", "*.c text eol=crlf\n");
    folder_put(arena, *state, "a.c", "1\r\n2\r\n");
    repository_commit(*state);
    folder_put(arena, *state, "a.c", "1\r\n3\r\n");
    assert_string_equal(changes(*state, "HEAD", NULL), "a.c>a.c:1\r\n2\r\n>1\r\n3\r\n;");
}

static void filtered_files_take_their_working_form(void **state) {
    const char *root = path_join(arena, *state, "part");
    git_in(*state, "init", "--quiet");
    git_in(*state, "config", "filter.secret.clean", "tr a-z A-Z");
    git_in(*state, "config", "filter.secret.smudge", "tr A-Z a-z");
    folder_put(arena, *state, ".gitattributes",
               "part/*.key filter=secret\nid ident\nlatin working-tree-encoding=ISO-8859-1\n");
    folder_put(arena, root, "edited.key", "one");
    folder_put(arena, root, "gone.key", "two");
    folder_put(arena, root, "touched.key", "Three");
    folder_put(arena, root, "id", "$Id: any $");
    folder_put(arena, root, "latin", "\xe9");
    repository_commit(*state);
    assert_status(launch((Launch){root, WORDS("touch", "-d", "2001-01-01", "touched.key", "id")}),
                  0);
    folder_put(arena, root, "edited.key", "four");
    folder_put(arena, root, "latin", "\xe8");
    file_remove(path_join(arena, root, "gone.key"));
    assert_string_equal(changes(root, "HEAD", NULL),
                        "edited.key>edited.key:one>four;gone.key>:two>;latin>latin:\xe9>\xe8;");
    git_in(*state, "config", "filter.secret.smudge", "echo no key >&2; false");
    assert_error(revision_changes(arena, root, NULL, "HEAD", NULL, &changeset), ERROR_INPUT,
                 "no key", "unlock");
}

static void files_of_lfs_come_from_its_store(void **state) {
    git_in(*state, "init", "--quiet");
    git_in(*state, "lfs", "install", "--local");
    git_in(*state, "lfs", "track", "*.bin");
    folder_put(arena, *state, "edited.bin", "1");
    folder_put(arena, *state, "touched.bin", "2");
    repository_commit(*state);
    folder_put(arena, *state, "edited.bin", "3");
    folder_put(arena, *state, "touched.bin", "2");
    const char *before = project_contents(*state);
    assert_string_equal(changes(*state, "HEAD", NULL), "edited.bin>edited.bin:1>3;");
    assert_string_equal(project_contents(*state), before);
    file_remove(path_join(arena, *state, ".git/lfs/objects"));
    assert_error(revision_changes(arena, *state, NULL, "HEAD", NULL, &changeset), ERROR_INPUT,
                 "edited.bin", "git lfs fetch");
}

static void assert_left_out(const char *root, const char *from, const char *to) {
    assert_string_equal(changes(root, from, to), "");
    assert_int_equal(changeset.left_out.count, 3);
    assert_string_equal(changeset.left_out.items[0], "the link link");
    assert_string_equal(changeset.left_out.items[1], "the mode of run");
    assert_string_equal(changeset.left_out.items[2], "the submodule sub");
}

static void links_modes_and_submodules_are_named(void **state) {
    const char *sub = path_folder(arena, folder_put(arena, *state, "sub/a", "1"));
    repository_commit(sub);
    assert_status(
        launch((Launch){*state, WORDS("sh", "-ec", "touch run; ln -s a link; ln -s a same")}), 0);
    repository_commit(*state);
    repository_commit(sub);
    assert_status(launch((Launch){*state, WORDS("sh", "-ec",
                                                "chmod +x run; ln -sf b link; "
                                                "touch -hd 2001-01-01 same")}),
                  0);
    assert_left_out(*state, "HEAD", NULL);
    repository_commit(*state);
    assert_left_out(*state, "HEAD~1", "HEAD");
}

static void a_partial_clone_fetches_nothing(void **state) {
    const char *origin = path_join(arena, *state, "origin");
    for (const char *text = "12"; *text; text++) {
        folder_put(arena, origin, "a", text);
        repository_commit(origin);
    }
    git_in(origin, "config", "uploadpack.allowFilter", "true");
    git_in(*state, "clone", "--quiet", "--filter=blob:none", format(arena, "file://%s", origin),
           "b");
    assert_error(
        revision_changes(arena, path_join(arena, *state, "b"), NULL, "HEAD~1", NULL, &changeset),
        ERROR_INPUT, "partial clone", "git diff");
}

static void the_merge_base_leaves_out_the_other_branch(void **state) {
    folder_put(arena, *state, "a", "1");
    repository_commit(*state);
    git_in(*state, "branch", "topic");
    folder_put(arena, *state, "b", "2");
    repository_commit(*state);
    git_in(*state, "checkout", "--quiet", "topic");
    folder_put(arena, *state, "a", "3");
    repository_commit(*state);
    const char *base;
    assert_ok(revision_merge_base(arena, *state, NULL, "main", NULL, &base));
    assert_string_equal(changes(*state, base, NULL), "a>a:1>3;");
}

static void what_is_missing_is_named(void **state) {
    setenv("GIT_CEILING_DIRECTORIES", path_folder(arena, *state), 1);
    assert_error(revision_changes(arena, *state, NULL, "HEAD", NULL, &changeset), ERROR_INPUT,
                 "is not in a git repository", "diff");
    git_in(*state, "init", "--quiet");
    assert_error(revision_changes(arena, *state, NULL, "HEAD", NULL, &changeset), ERROR_INPUT,
                 "no commit yet", "commit");
    repository_commit(*state);
    assert_error(revision_changes(arena, *state, NULL, "HEAD", "nope", &changeset), ERROR_INPUT,
                 "no revision `nope`", "fetch");
    assert_error(revision_changes(arena, *state, NULL, "--all", NULL, &changeset), ERROR_INPUT,
                 "no revision `--all`", "branch");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(the_working_tree_is_compared_and_nothing_is_written),
        test_in_folder(two_revisions_are_laid_over_a_subfolder),
        test_in_folder(a_moved_file_is_one_change),
        test_in_folder(converted_line_ends_are_no_change),
        test_in_folder(filtered_files_take_their_working_form),
        test_in_folder(files_of_lfs_come_from_its_store),
        test_in_folder(links_modes_and_submodules_are_named),
        test_in_folder(a_partial_clone_fetches_nothing),
        test_in_folder(the_merge_base_leaves_out_the_other_branch),
        test_in_folder(what_is_missing_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
