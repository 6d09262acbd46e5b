// What each scope of a snapshot lists, its hashes, and the changes between two.
#include "project/snapshot.h"
#include "project/sources.h"
#include "support/repository.h"

#include <sys/stat.h>
#include <unistd.h>

static Arena *arena;

static void put_all(const char *root, const char *paths) {
    for (Str rest = str_of(paths), path; str_next_word(&rest, &path);)
        folder_put(arena, root, str_terminated(arena, path), "\n");
}

static const char *files_of(Snapshot snapshot) {
    Strings paths = {0};
    array_each (entry, &snapshot.entries)
        if (entry->facts.is_regular)
            array_push(arena, &paths, entry->path);
    return strings_join(arena, paths, " ");
}

static const char *files(SnapshotOptions options) {
    return files_of(snapshot_take(arena, options));
}

static void each_scope_leaves_out_its_own_folders(void **state) {
    const char *root = *state;
    put_all(root, ".env .git/HEAD .hidden/a.c a.c a.c~ a.o build/made.c cmake/CMakeCache.txt "
                  "env/a.py env/pyvenv.cfg src/__pycache__/a.pyc src/b.c src/node_modules/a.js");
    assert_string_equal(files((SnapshotOptions){root, SNAPSHOT_AUTHORED}), ".env a.c src/b.c");
    assert_string_equal(files((SnapshotOptions){root, SNAPSHOT_CODE}),
                        "a.c a.c~ a.o build/made.c cmake/CMakeCache.txt src/b.c");
    assert_string_equal(files((SnapshotOptions){root, SNAPSHOT_BUILD_INPUTS}),
                        ".env .hidden/a.c a.c a.c~ a.o build/made.c cmake/CMakeCache.txt env/a.py "
                        "env/pyvenv.cfg src/__pycache__/a.pyc src/b.c");
    assert_true(snapshot_covers(SNAPSHOT_AUTHORED, "src/build"));
    assert_false(snapshot_covers(SNAPSHOT_AUTHORED, "src/build/a.c"));
    assert_false(snapshot_covers(SNAPSHOT_BUILD_INPUTS, "src/node_modules"));
    assert_true(snapshot_holds_packages(arena, path_join(arena, root, "env")));
    assert_false(snapshot_holds_packages(arena, path_join(arena, root, "src")));
}

static void a_root_that_is_a_virtual_environment_is_listed(void **state) {
    put_all(*state, "a.py lib/site-packages/b.py pyvenv.cfg");
    assert_string_equal(files((SnapshotOptions){*state, SNAPSHOT_CODE}), "a.py pyvenv.cfg");
}

static void an_ignored_file_is_listed_but_is_no_source(void **state) {
    const char *root = *state;
    put_all(root, "made.c own.c");
    folder_put(arena, root, ".gitignore", "made.c\n");
    assert_string_equal(files((SnapshotOptions){root, SNAPSHOT_CODE}), "made.c own.c");
    assert_string_equal(strings_join(arena, sources_find(arena, &(Config){root}, ".c"), " "),
                        "own.c");
}

static void links_are_followed_only_on_request(void **state) {
    const char *root = *state;
    put_all(root, "a/b.py");
    assert_int_equal(symlink(".", path_join(arena, root, "a/loop")), 0);
    assert_int_equal(symlink("nowhere", path_join(arena, root, "dangling.py")), 0);
    assert_string_equal(files((SnapshotOptions){root, SNAPSHOT_CODE}), "a/b.py");
    assert_string_equal(
        files((SnapshotOptions){root, SNAPSHOT_CODE, .most_depth = 3, .follows_links = true}),
        "a/b.py a/loop/b.py");
}

static void too_many_entries_cut_it(void **state) {
    put_all(*state, "a b/c");
    assert_false(snapshot_take(arena, (SnapshotOptions){*state, .most_entries = 3}).is_cut);
    assert_true(snapshot_take(arena, (SnapshotOptions){*state, .most_entries = 2}).is_cut);
}

static uint64_t hash_with(const char *root, const char *text, mode_t mode) {
    assert_int_equal(chmod(folder_put(arena, root, "a", text), mode), 0);
    Snapshot snapshot = snapshot_take(arena, (SnapshotOptions){root, .hashes = true});
    return snapshot_file(&snapshot, "a")->hash;
}

static void a_hash_follows_the_content_and_the_mode(void **state) {
    uint64_t first = hash_with(*state, "1", 0644);
    assert_int_not_equal(hash_with(*state, "2", 0644), first);
    assert_int_not_equal(hash_with(*state, "1", 0755), first);
    assert_int_equal(hash_with(*state, "1", 0644), first);
}

static void changes_include_cases_and_named_files(void **state) {
    const char *root = *state;
    put_all(root, "build/named.c build/other.c gone.c out/1.in out/1.out same.c");
    Config config = {root, .cases = path_join(arena, root, "out")};
    Snapshot before = snapshot_of_project(arena, &config, STRINGS("build/named.c", "absent.c"));
    assert_string_equal(files_of(before), "gone.c same.c out/1.in out/1.out build/named.c");
    folder_put(arena, root, "out/1.out", "longer");
    folder_put(arena, root, "build/named.c", "longer");
    folder_put(arena, root, "build/other.c", "longer");
    put_all(root, "made/a.c");
    file_remove(path_join(arena, root, "gone.c"));
    Snapshot after = snapshot_of_project(arena, &config, STRINGS("build/named.c"));
    assert_string_equal(strings_join(arena, snapshot_changes(arena, &before, &after), " "),
                        "made/a.c out/1.out build/named.c gone.c");
}

int main(void) {
    arena = arena_new();
    const struct CMUnitTest tests[] = {
        test_in_folder(each_scope_leaves_out_its_own_folders),
        test_in_folder(a_root_that_is_a_virtual_environment_is_listed),
        test_in_folder(an_ignored_file_is_listed_but_is_no_source),
        test_in_folder(links_are_followed_only_on_request),
        test_in_folder(too_many_entries_cut_it),
        test_in_folder(a_hash_follows_the_content_and_the_mode),
        test_in_folder(changes_include_cases_and_named_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
