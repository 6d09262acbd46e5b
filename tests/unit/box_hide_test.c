#include "os/file.h"
#include "sandbox/obstacle.h"
#include "support/boxes.h"

#include <unistd.h>

static void hide(Boxes *boxes, const char *folder, const char *path) {
    array_push(boxes->arena, &boxes->permits.hidden, path_join(boxes->arena, folder, path));
}

// What each of the files holds, or "-" for one that cannot be read.
static const char *read_all(Boxes *boxes, const char *files) {
    assert_null(obstacle_mount(boxes->arena, path_folder(boxes->arena, boxes->root)));
    return boxes_output(boxes,
                        format(boxes->arena, "for f in %s; do cat \"$f\" || echo -; done", files));
}

static void hides_files_and_folders_outside(void **state) {
    Boxes *boxes = *state;
    folder_put(boxes->arena, boxes->outside, "answers/1.out", "secret\n");
    folder_put(boxes->arena, boxes->outside, "open.txt", "open\n");
    assert_int_equal(symlink("../outside/answers", path_join(boxes->arena, boxes->root, "link")),
                     0);
    hide(boxes, boxes->outside, "answers");
    hide(boxes, boxes->outside, "precious.txt");
    hide(boxes, boxes->outside, "absent");
    boxes_open(boxes);
    for (int again = 0; again < 2; again++) {
        assert_string_equal(read_all(boxes,
                                     "\"$OUTSIDE\"/answers/1.out link/1.out "
                                     "\"$OUTSIDE\"/precious.txt \"$OUTSIDE\"/open.txt main.txt"),
                            "-\n-\n-\nopen\nmain\n");
        assert_ok(box_reset(boxes->box, boxes->arena));
    }
}

static void shows_the_project_and_the_scratch_beneath_a_hidden_folder(void **state) {
    Boxes *boxes = *state;
    hide(boxes, boxes->folder, "");
    boxes_open(boxes);
    for (int again = 0; again < 2; again++) {
        boxes_output(boxes, "echo a >new; echo b >\"$TMPDIR/new\"; echo c >\"$SHELF/new\"");
        assert_string_equal(
            read_all(boxes,
                     "\"$OUTSIDE\"/precious.txt main.txt new \"$TMPDIR\"/new \"$SHELF\"/new"),
            "-\nmain\na\nb\nc\n");
        assert_ok(box_reset(boxes->box, boxes->arena));
    }
}

static void shows_one_file_of_a_hidden_folder_in_the_project(void **state) {
    Boxes *boxes = *state;
    folder_put(boxes->arena, boxes->root, "src/deep/other.txt", "secret\n");
    folder_put(boxes->arena, boxes->root, "tests/1.out", "secret\n");
    hide(boxes, boxes->root, "src");
    hide(boxes, boxes->root, "tests/1.out");
    array_push(boxes->arena, &boxes->permits.shown,
               path_join(boxes->arena, boxes->root, "src/deep/code.txt"));
    boxes_open(boxes);
    assert_ok(box_put(boxes->box, boxes->arena, "src/deep/code.txt", STR("put\n")));
    assert_ok(box_reset(boxes->box, boxes->arena));
    assert_string_equal(
        read_all(boxes, "src/deep/* \"$DARN_ORIGINAL\"/src/deep/other.txt tests/1.out main.txt"),
        "put\n-\n-\nmain\n");
    Confinement confinement = box_confinement(boxes->box);
    assert_int_equal(confinement.overlay, confinement.pid_namespace);
    assert_ok(box_restore(boxes->box, boxes->arena));
    assert_string_equal(read_all(boxes, "src/deep/*"), "code\n");
}

static void hides_the_project_itself(void **state) {
    Boxes *boxes = *state;
    hide(boxes, boxes->root, "");
    array_push(boxes->arena, &boxes->permits.shown, path_join(boxes->arena, boxes->root, "src"));
    boxes_open(boxes);
    assert_string_equal(read_all(boxes, "main.txt \"$DARN_ORIGINAL\"/main.txt src/deep/code.txt"),
                        "-\n-\ncode\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        box_test(hides_files_and_folders_outside),
        box_test(shows_the_project_and_the_scratch_beneath_a_hidden_folder),
        box_test(shows_one_file_of_a_hidden_folder_in_the_project),
        box_test(hides_the_project_itself),
    };
    return boxes_run_tests(tests, COUNT_OF(tests));
}
