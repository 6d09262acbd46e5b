#include "os/file.h"
#include "sandbox/obstacle.h"
#include "support/boxes.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void put(Boxes *boxes, const char *path, const char *text) {
    assert_ok(box_put(boxes->box, boxes->arena, path, str_of(text)));
}

static void assert_untouched(Boxes *boxes) {
    Arena *arena = boxes->arena;
    assert_string_equal(folder_get(arena, boxes->root, "main.txt"), "main\n");
    assert_string_equal(folder_get(arena, boxes->root, "src/deep/code.txt"), "code\n");
    assert_string_equal(folder_get(arena, boxes->outside, "precious.txt"), "precious\n");
    assert_null(folder_get(arena, boxes->root, "new"));
    assert_null(folder_get(arena, boxes->outside, "new"));
}

static void commands_change_only_their_own_tree(void **state) {
    Boxes *boxes = boxes_open(*state);
    assert_string_equal(
        boxes_output(boxes, "echo x >main.txt; rm -r src; mkdir src; echo y >new; cat *.txt new"),
        "x\ny\n");
    assert_untouched(boxes);
    boxes->box = workspace_box(boxes->workspace, 1);
    assert_string_equal(boxes_output(boxes, "ls; cat main.txt"), "main.txt\nsrc\nmain\n");
}

static void files_outside_are_safe_as_far_as_the_confinement_says(void **state) {
    Boxes *boxes = boxes_open(*state);
    Confinement confinement = box_confinement(boxes->box);
    boxes_run(boxes, "echo x >\"$OUTSIDE/new\"; echo x >\"${DARN_ORIGINAL:?}/main.txt\"; "
                     "ln \"$OUTSIDE/precious.txt\" hard; echo x >hard; "
                     "rm -rf \"${OUTSIDE:?}/precious.txt\" \"${DARN_ORIGINAL:?}/src\"");
    if (confinement.landlock_abi > 0 || confinement.pid_namespace)
        assert_untouched(boxes);
    else
        assert_non_null(folder_get(boxes->arena, boxes->outside, "new"));
}

static void an_overlay_has_a_private_tmp(void **state) {
    Boxes *boxes = boxes_open(*state);
    char path[] = "/tmp/darn-test-XXXXXX";
    close(mkstemp(path));
    Finished finished = boxes_run(boxes, format(boxes->arena, "echo x >%s", path));
    const char *real = folder_get(boxes->arena, "/", path);
    unlink(path);
    Confinement confinement = box_confinement(boxes->box);
    bool confined = confinement.landlock_abi > 0 || confinement.pid_namespace;
    bool covered = confinement.overlay && !obstacle_mount(boxes->arena, "/tmp");
    assert_string_equal(real, confined ? "" : "x\n");
    assert_int_equal(finished.code == 0, covered || !confined);
    assert_int_equal(box_was_written(boxes->box), covered);
}

static void only_namespaces_protect_modes(void **state) {
    Boxes *boxes = boxes_open(*state);
    boxes_run(boxes, "chmod 711 \"${OUTSIDE:?}/precious.txt\"");
    bool changed = access(path_join(boxes->arena, boxes->outside, "precious.txt"), X_OK) == 0;
    assert_int_equal(changed, !box_confinement(boxes->box).pid_namespace);
}

static void each_box_writes_its_own_shelf_and_reads_all(void **state) {
    Boxes *boxes = boxes_open(*state);
    const char *first = box_shelf(boxes->box);
    boxes_output(boxes,
                 "printf '#!/bin/sh\\necho built' >\"$SHELF/tool\"; chmod +x \"$SHELF/tool\"");
    assert_ok(box_reset(boxes->box, boxes->arena));
    folder_put(boxes->arena, first, "note", "from darn\n");
    boxes->box = workspace_box(boxes->workspace, 1);
    const char *script =
        format(boxes->arena, "cd '%s' && ./tool && cat note && { touch new || true; }", first);
    assert_string_equal(boxes_output(boxes, script), "built\nfrom darn\n");
    Confinement confinement = box_confinement(boxes->box);
    assert_int_equal(folder_get(boxes->arena, first, "new") == NULL,
                     confinement.landlock_abi > 0 || confinement.pid_namespace);
}

static void puts_last_until_restored(void **state) {
    Boxes *boxes = *state;
    chmod(path_join(boxes->arena, boxes->root, "src/deep/code.txt"), 0551);
    boxes_open(boxes);
    put(boxes, "src/deep/code.txt", "first\n");
    put(boxes, "src/deep/code.txt", "second\n");
    put(boxes, "new/er/file", "");
    assert_ok(box_delete(boxes->box, boxes->arena, "main.txt"));
    assert_ok(box_delete(boxes->box, boxes->arena, "never/was"));
    const char *look = "ls; cat src/deep/code.txt; stat -c %a src/deep/code.txt";
    assert_string_equal(boxes_output(boxes, look), "new\nsrc\nsecond\n551\n");
    assert_untouched(boxes);
    assert_ok(box_reset(boxes->box, boxes->arena));
    assert_string_equal(boxes_output(boxes, look), "new\nsrc\nsecond\n551\n");
    assert_ok(box_restore(boxes->box, boxes->arena));
    assert_string_equal(boxes_output(boxes, look), "main.txt\nsrc\ncode\n551\n");
    assert_ok(box_reset(boxes->box, boxes->arena));
    assert_string_equal(boxes_output(boxes, look), "main.txt\nsrc\ncode\n551\n");
}

static void puts_and_restores_are_newer_than_products(void **state) {
    Boxes *boxes = boxes_open(*state);
    const char *rebuild = "find main.txt -newer product; touch product";
    boxes_output(boxes, "touch product");
    put(boxes, "main.txt", "edit\n");
    assert_string_equal(boxes_output(boxes, rebuild), "main.txt\n");
    assert_ok(box_restore(boxes->box, boxes->arena));
    assert_string_equal(boxes_output(boxes, rebuild), "main.txt\n");
}

static void a_put_replaces_a_link(void **state) {
    Boxes *boxes = *state;
    const char *precious = path_join(boxes->arena, boxes->outside, "precious.txt");
    assert_int_equal(symlink(precious, path_join(boxes->arena, boxes->root, "link")), 0);
    boxes_open(boxes);
    put(boxes, "link", "put\n");
    assert_string_equal(boxes_output(boxes, "cat link"), "put\n");
    assert_ok(box_restore(boxes->box, boxes->arena));
    assert_string_equal(boxes_output(boxes, "test -L link && cat link"), "precious\n");
    assert_untouched(boxes);
}

static void a_put_never_leaves_the_tree(void **state) {
    Boxes *boxes = boxes_open(*state);
    boxes_output(boxes, "ln -s \"$OUTSIDE\" out");
    const char *paths[] = {"out/precious.txt",
                           "out/new",
                           "../outside/precious.txt",
                           path_join(boxes->arena, boxes->outside, "precious.txt"),
                           "src",
                           "src/..",
                           ""};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_non_null(box_put(boxes->box, boxes->arena, paths[i], STR("x")));
        assert_non_null(box_delete(boxes->box, boxes->arena, paths[i]));
    }
    assert_untouched(boxes);
}

static void notices_each_kind_of_write(void **state) {
    Boxes *boxes = boxes_open(*state);
    put(boxes, "src/deep/code.txt", "put\n");
    const char *writes[] = {"echo PUT 1<>src/deep/code.txt",
                            "echo x >>main.txt",
                            "echo y 1<>main.txt",
                            "mkdir -p a/b; echo 1 >a/b/c",
                            "echo 2 >a/b/c",
                            "mv a/b/c a/b/d",
                            "chmod +x main.txt",
                            "rm main.txt",
                            "echo 1 >\"$TMPDIR/t\"",
                            "echo 2 >\"$TMPDIR/t\""};
    for (size_t i = 0; i < COUNT_OF(writes); i++) {
        boxes_output(boxes,
                     "cat src/deep/code.txt >\"$SHELF/log\"; ls -R . \"$TMPDIR\" >/dev/null");
        assert_false(box_was_written(boxes->box));
        boxes_output(boxes, writes[i]);
        if (!box_was_written(boxes->box))
            fail_msg("missed `%s`", writes[i]);
        assert_true(box_was_written(boxes->box));
        box_accept_writes(boxes->box);
    }
}

static void darns_own_changes_neither_count_as_writes_nor_hide_them(void **state) {
    Boxes *boxes = boxes_open(*state);
    put(boxes, "new/file", "put\n");
    assert_ok(box_delete(boxes->box, boxes->arena, "main.txt"));
    assert_ok(box_restore(boxes->box, boxes->arena));
    assert_false(box_was_written(boxes->box));
    boxes_output(boxes, "touch made");
    put(boxes, "main.txt", "put\n");
    assert_true(box_was_written(boxes->box));
    assert_ok(box_reset(boxes->box, boxes->arena));
    assert_false(box_was_written(boxes->box));
    boxes_output(boxes, "echo PUT 1<>main.txt");
    assert_true(box_was_written(boxes->box));
}

static void reset_discards_what_commands_wrote(void **state) {
    Boxes *boxes = boxes_open(*state);
    const char *look = "find . \"$TMPDIR\" -printf '%p %y %m\\n' | sort; cat main.txt src/*/*";
    const char *before = boxes_output(boxes, look);
    const char *damage[] = {
        "echo MAIN >main.txt; touch new \"$TMPDIR/new\"",
        "rm main.txt; mkdir -p main.txt/locked/in; chmod 0 main.txt/locked src/deep",
        "rm -r src; ln -s \"$OUTSIDE\" src",
    };
    for (size_t i = 0; i < COUNT_OF(damage); i++) {
        boxes_output(boxes, damage[i]);
        box_accept_writes(boxes->box);
        assert_ok(box_reset(boxes->box, boxes->arena));
        assert_string_equal(boxes_output(boxes, look), before);
    }
    assert_untouched(boxes);
}

static void reset_shows_what_the_user_has_saved_since(void **state) {
    Boxes *boxes = boxes_open(*state);
    assert_string_equal(boxes_output(boxes, "cat main.txt"), "main\n");
    folder_put(boxes->arena, boxes->root, "main.txt", "saved\n");
    assert_ok(box_reset(boxes->box, boxes->arena));
    assert_string_equal(boxes_output(boxes, "cat main.txt"), "saved\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        box_test(commands_change_only_their_own_tree),
        box_test(files_outside_are_safe_as_far_as_the_confinement_says),
        box_test(an_overlay_has_a_private_tmp),
        box_test(only_namespaces_protect_modes),
        box_test(each_box_writes_its_own_shelf_and_reads_all),
        box_test(puts_last_until_restored),
        box_test(puts_and_restores_are_newer_than_products),
        box_test(a_put_replaces_a_link),
        box_test(a_put_never_leaves_the_tree),
        box_test(notices_each_kind_of_write),
        box_test(darns_own_changes_neither_count_as_writes_nor_hide_them),
        box_test(reset_discards_what_commands_wrote),
        box_test(reset_shows_what_the_user_has_saved_since),
    };
    return boxes_run_tests(tests, COUNT_OF(tests));
}
