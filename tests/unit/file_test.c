#include "os/file.h"
#include "support/folder.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Arena *arena;
static const char *folder;

static int set_up(void **state) {
    (void)state;
    arena = arena_new();
    folder = folder_new(arena);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    folder_remove(folder);
    arena_free(arena);
    return 0;
}

static const char *at(const char *path) {
    return path_join(arena, folder, path);
}

static void assert_refused(const Error *error, const char *cause) {
    assert_true(error && error->kind == ERROR_INPUT && strstr(error->message, cause));
}

static void reads_what_was_written_up_to_a_limit(void **state) {
    (void)state;
    Str bytes = {0};
    assert_ok(file_write(arena, at("a/b/c"), STR("x\0y")));
    assert_ok(file_read(arena, at("a/b/c"), 3, &bytes));
    assert_memory_equal(bytes.data, "x\0y", 4);
    assert_refused(file_read(arena, at("a/b/c"), 2, &bytes), "a/b/c is larger");
    assert_refused(file_read(arena, "/dev/zero", 100000, &bytes), "larger");
    assert_refused(file_read(arena, at("absent"), 9, &bytes), "absent: No such file");
    assert_refused(file_read(arena, at("a"), 9, &bytes), "Is a directory");
    assert_refused(file_write(arena, at("a/b/c/d"), STR("")), "a/b/c/d");
}

static void removes_any_depth_and_follows_no_link(void **state) {
    (void)state;
    Buffer deep = {.arena = arena};
    for (int i = 0; i < 200; i++)
        buffer_add_string(&deep, "d/");
    assert_ok(folder_make(arena, at(buffer_str(&deep).data)));
    folder_put(arena, folder, "kept/file", "");
    assert_int_equal(symlink("../kept", at("d/link")), 0);
    file_remove(at("d"));
    assert_false(file_exists(at("d")));
    assert_true(file_exists(at("kept/file")));
    assert_true(file_is_folder(at("kept")));
}

static void takes_paths_apart(void **state) {
    (void)state;
    assert_string_equal(path_join(arena, "/", "a"), "/a");
    assert_string_equal(path_join(arena, "a", "/b"), "/b");
    assert_string_equal(path_folder(arena, "a/b/"), "a");
    assert_string_equal(path_folder(arena, "/a"), "/");
    assert_string_equal(path_folder(arena, "a"), ".");
    assert_string_equal(path_name("a/b.c"), "b.c");
    assert_string_equal(path_extension("a/b.test.js"), ".js");
    assert_string_equal(path_extension("a.d/.profile"), "");
    assert_string_equal(path_beneath("/a", "/a/b"), "b");
    assert_string_equal(path_beneath("/a", "/a"), "");
    assert_string_equal(path_beneath("/", "/a"), "a");
    assert_null(path_beneath("/a", "/ab"));
}

static void resolves_as_much_as_exists(void **state) {
    (void)state;
    folder_put(arena, folder, "real/inner/file", "");
    assert_int_equal(symlink("real/inner", at("link")), 0);
    static const char *const rows[][2] = {{"link/file", "real/inner/file"},
                                          {"link/new/./deep", "real/inner/new/deep"},
                                          {"link/new/", "real/inner/new"},
                                          {"link/../new", "real/new"},
                                          {"new/../link/new", "real/inner/new"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(path_resolve_start(arena, at(rows[i][0])), at(rows[i][1]));
}

static void finds_programs(void **state) {
    (void)state;
    folder_put(arena, folder, "first/tool", "");
    chmod(folder_put(arena, folder, "second/tool", ""), 0755);
    setenv("PATH", format(arena, "%s:%s", at("first"), at("second")), 1);
    assert_string_equal(path_find_program(arena, "tool"), at("second/tool"));
    assert_null(path_find_program(arena, at("first/tool")));
    assert_null(path_find_program(arena, "absent"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(reads_what_was_written_up_to_a_limit, set_up, tear_down),
        cmocka_unit_test_setup_teardown(removes_any_depth_and_follows_no_link, set_up, tear_down),
        cmocka_unit_test_setup_teardown(takes_paths_apart, set_up, tear_down),
        cmocka_unit_test_setup_teardown(resolves_as_much_as_exists, set_up, tear_down),
        cmocka_unit_test_setup_teardown(finds_programs, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
