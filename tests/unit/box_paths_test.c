// Paths that name the user's project or another box must come to name the box's own tree.
#include "os/file.h"
#include "sandbox/redirect.h"
#include "sandbox/relocate.h"
#include "support/boxes.h"
#include "support/expect.h"

static void a_further_box_costs_no_copy_until_it_is_used(void **state) {
    Boxes *boxes = boxes_open(*state);
    boxes->box = workspace_box(boxes->workspace, 1);
    assert_ok(box_restore(boxes->box, boxes->arena));
    assert_false(box_was_written(boxes->box));
    assert_int_equal(file_exists(box_tree(boxes->box)), box_confinement(boxes->box).overlay);
    assert_string_equal(boxes_output(boxes, "cat main.txt"), "main\n");
    assert_false(box_was_written(boxes->box));
    boxes_output(boxes, "! touch \"$OUTSIDE/new\" 2>/dev/null; touch src/deep/new");
    assert_true(box_was_written(boxes->box));
}

static void a_command_from_another_box_runs_in_this_one(void **state) {
    Boxes *boxes = boxes_open(*state);
    Arena *arena = boxes->arena;
    Box *other = workspace_box(boxes->workspace, 1);
    const char *file = path_join(arena, box_tree(boxes->box), "main.txt");
    assert_ok(box_put(other, arena, "main.txt", STR("own\n")));
    Command command = {STRINGS("sh", "-c", "cat main.txt \"$0\" \"$FILE\"", file),
                       STRINGS(format(arena, "FILE=%s", file)), box_tree(boxes->box)};
    Finished finished;
    assert_ok(box_run(other, arena, &command, STR(""), (RunLimits){PATIENCE}, &finished));
    assert_str(finished.output, "own\nown\nown\n");
    assert_string_equal(relocate_inside(other, arena, file), "main.txt");
    assert_null(relocate_inside(other, arena, box_shelf(boxes->box)));
}

static void files_from_another_box_come_to_name_this_one(void **state) {
    Boxes *boxes = boxes_open(*state);
    Arena *arena = boxes->arena;
    const char *from = relocate_origin(boxes->box);
    boxes_output(boxes, "mkdir -p \"out/objects$PWD\"; echo object >\"out/objects$PWD/a.o\";"
                        "printf 'a\\0%s/x\\0%s' \"$PWD\" \"$PWD\" >out/file; chmod 444 out/file;"
                        "touch -d @5 out/file; ln -s \"$PWD/main.txt\" out/link;"
                        "tar -cf \"$SHELF/out.tar\" out");
    setenv("ARCHIVE", path_join(arena, box_shelf(boxes->box), "out.tar"), 1);
    boxes->box = workspace_box(boxes->workspace, 1);
    boxes_output(boxes, "tar -xf \"$ARCHIVE\"; echo own >main.txt");
    bool has_removed = false;
    assert_ok(relocate_files(boxes->box, arena, from, &has_removed));
    assert_false(has_removed);
    assert_string_equal(boxes_output(boxes, "printf 'a\\0%s/x\\0%s' \"$PWD\" \"$PWD\" | cmp - "
                                            "out/file && stat -c '%Y %a' out/file && "
                                            "cat out/link \"out/objects$PWD/a.o\""),
                        "5 444\nown\nobject\n");
}

static void what_names_the_project_names_the_tree(void **state) {
    Boxes *boxes = *state;
    Arena *arena = boxes->arena;
    const char *line = format(arena, "top=%s/main.txt", boxes->root);
    const char *names[] = {"config.mk", "run", "run.in", "data.txt"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        folder_put(arena, boxes->root, names[i], line);
    boxes_open(boxes);
    assert_ok(box_put(boxes->box, arena, "main.txt", STR("own\n")));
    for (int resets = 0; resets < 2; resets++) {
        assert_string_equal(boxes_output(boxes,
                                         "cat \"$PROJECT/main.txt\" \"$(cut -d= -f2 config.mk)\" "
                                         "\"$(cut -d= -f2 run)\" data.txt"),
                            format(arena, "own\nown\nown\n%s", line));
        assert_ok(box_reset(boxes->box, arena));
    }
}

static void a_sync_ends_as_it_would_outside(void **state) {
    Boxes *boxes = boxes_open(*state);
    assert_string_equal(boxes_output(boxes,
                                     "mkfifo pipe; for path in main.txt src pipe /dev/null; do "
                                     "sync $path 2>/dev/null; echo $?; done"),
                        "0\n0\n1\n1\n");
}

static void only_whole_paths_are_redirected(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"/src", "/T"},
        {"a=/src/x:/src -I/src -L\"/src\"", "a=/T/x:/T -I/T -L\"/T\""},
        {"-DDATA=\\\"/src\\\" -Wl,-rpath,/src/lib", "-DDATA=\\\"/T\\\" -Wl,-rpath,/T/lib"},
        {"$(top)/src \"$top\"/src ../src /usr/src /srcs /src-old /src.c"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_same(redirect_text(test_arena(), str_of(rows[i][0]), "/src", "/T"),
                    str_of(rows[i][rows[i][1] != NULL]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        box_test(a_further_box_costs_no_copy_until_it_is_used),
        box_test(a_command_from_another_box_runs_in_this_one),
        box_test(files_from_another_box_come_to_name_this_one),
        box_test(what_names_the_project_names_the_tree),
        box_test(a_sync_ends_as_it_would_outside),
        cmocka_unit_test(only_whole_paths_are_redirected),
    };
    return boxes_run_tests(tests, COUNT_OF(tests));
}
