#include "os/file.h"
#include "sandbox/bounds.h"
#include "sandbox/copy.h"
#include "support/boxes.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static ProjectCopy copy_of(Boxes *boxes) {
    const char *mirror = path_join(boxes->arena, boxes->base, "copy");
    ProjectCopy copy = {boxes->root, format(boxes->arena, "%s%s", mirror, boxes->root), mirror,
                        .scratch = mirror};
    assert_ok(copy_update(&copy, boxes->arena, boxes->stop));
    return copy;
}

static void add_link(Boxes *boxes, const char *path, const char *target) {
    const char *full = path_join(boxes->arena, boxes->root, path);
    assert_ok(folder_make(boxes->arena, path_folder(boxes->arena, full)));
    assert_int_equal(symlink(target, full), 0);
}

static void assert_leads(Boxes *boxes, ProjectCopy copy, const char *path, const char *folder,
                         const char *target) {
    const char *resolved = NULL;
    assert_ok(path_resolve(boxes->arena, path_join(boxes->arena, copy.to, path), &resolved));
    assert_string_equal(resolved, path_join(boxes->arena, folder, target));
}

static struct stat status_of(Boxes *boxes, const char *folder, const char *path) {
    struct stat status;
    assert_int_equal(lstat(path_join(boxes->arena, folder, path), &status), 0);
    return status;
}

static void keeps_times_and_passes_over_oddities(void **state) {
    Boxes *boxes = *state;
    Arena *arena = boxes->arena;
    struct timespec times[] = {{1000, 5}, {1000, 5}};
    utimensat(AT_FDCWD, path_join(arena, boxes->root, "main.txt"), times, 0);
    folder_put(arena, boxes->root, ".git/HEAD", "");
    add_link(boxes, "dangling", "nowhere");
    add_link(boxes, "loop", "loop");
    assert_int_equal(mkfifo(path_join(arena, boxes->root, "pipe"), 0600), 0);
    assert_int_equal(mknod(path_join(arena, boxes->root, "socket"), S_IFSOCK | 0600, 0), 0);
    chmod(folder_put(arena, boxes->root, "src/unreadable", ""), 0);
    chmod(path_folder(arena, folder_put(arena, boxes->root, "src/closed/file", "")), 0);
    ProjectCopy copy = copy_of(boxes);
    Strings names;
    assert_ok(folder_list(arena, copy.to, &names));
    const char *expected[] = {".git", "dangling", "loop", "main.txt", "src"};
    assert_int_equal(names.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_string_equal(names.items[i], expected[i]);
    assert_int_equal(status_of(boxes, copy.to, "main.txt").st_mtime, 1000);
    assert_string_equal(folder_get(arena, copy.to, "src/deep/code.txt"), "code\n");
}

static void links_keep_their_meaning(void **state) {
    Boxes *boxes = *state;
    Arena *arena = boxes->arena;
    add_link(boxes, "src/relative", "../main.txt");
    add_link(boxes, "absolute", path_join(arena, boxes->root, "main.txt"));
    add_link(boxes, "around", format(arena, "../%s/main.txt", path_name(boxes->root)));
    add_link(boxes, "out", "../outside/precious.txt");
    add_link(boxes, "up", "..");
    ProjectCopy copy = copy_of(boxes);
    assert_leads(boxes, copy, "src/relative", copy.to, "main.txt");
    assert_leads(boxes, copy, "absolute", copy.to, "main.txt");
    assert_leads(boxes, copy, "around", copy.to, "main.txt");
    assert_leads(boxes, copy, "out", boxes->outside, "precious.txt");
    assert_leads(boxes, copy, "up", boxes->folder, "");
}

static void shares_packages_but_not_the_projects_own(void **state) {
    Boxes *boxes = *state;
    folder_put(boxes->arena, boxes->root, "node_modules/mocha/cli.js", "");
    folder_put(boxes->arena, boxes->root, "env/pyvenv.cfg", "");
    add_link(boxes, "node_modules/.bin/mocha", "../mocha/cli.js");
    add_link(boxes, "node_modules/@our/deep", "../../src/deep");
    ProjectCopy copy = copy_of(boxes);
    assert_leads(boxes, copy, "node_modules/.bin/mocha", boxes->root, "node_modules/mocha/cli.js");
    assert_leads(boxes, copy, "node_modules/@our/deep", copy.to, "src/deep");
    assert_leads(boxes, copy, "env", boxes->root, "env");
}

static void updates_only_what_differs(void **state) {
    Boxes *boxes = *state;
    ProjectCopy copy = copy_of(boxes);
    struct stat before = status_of(boxes, copy.to, "src/deep/code.txt");
    folder_put(boxes->arena, copy.to, "main.txt", "changed\n");
    assert_ok(copy_update(&copy, boxes->arena, boxes->stop));
    assert_string_equal(folder_get(boxes->arena, copy.to, "main.txt"), "main\n");
    struct stat after = status_of(boxes, copy.to, "src/deep/code.txt");
    assert_memory_equal(&before.st_ctim, &after.st_ctim, sizeof after.st_ctim);
}

static void refuses_a_huge_project_and_obeys_the_stop(void **state) {
    Boxes *boxes = *state;
    ProjectCopy copy = copy_of(boxes);
    const char *huge = folder_put(boxes->arena, boxes->root, "huge.bin", "");
    assert_int_equal(truncate(huge, LARGEST_COPY), 0);
    folder_put(boxes->arena, boxes->root, "first.txt", "x");
    Error *error = copy_update(&copy, boxes->arena, boxes->stop);
    assert_true(error && strstr(error->message, "too large") && strstr(error->message, "huge.bin"));
    stop_cancel(boxes->stop);
    error = copy_update(&copy, boxes->arena, boxes->stop);
    assert_true(error && error->kind == ERROR_STOPPED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        box_test(keeps_times_and_passes_over_oddities),      box_test(links_keep_their_meaning),
        box_test(shares_packages_but_not_the_projects_own),  box_test(updates_only_what_differs),
        box_test(refuses_a_huge_project_and_obeys_the_stop),
    };
    return boxes_run_tests(tests, COUNT_OF(tests));
}
