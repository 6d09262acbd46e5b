// What a command finds around the project, and which of its attempts there count as denied.
#include "os/file.h"
#include "support/boxes.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *make_home(Boxes *boxes) {
    const char *home = path_join(boxes->arena, boxes->folder, "home");
    folder_put(boxes->arena, home, ".prefs", "light\n");
    folder_put(boxes->arena, home, ".config/tool/settings", "mine\n");
    setenv("HOME", home, 1);
    return home;
}

static Denials denied_to(Boxes *boxes, const char *script) {
    Denials denials = {0};
    box_listen(boxes->box);
    boxes_run(boxes, script);
    box_take_denials(boxes->box, boxes->arena, &denials);
    return denials;
}

static void home_is_read_and_written_in_private(void **state) {
    Boxes *boxes = *state;
    const char *home = make_home(boxes);
    boxes_open(boxes);
    const char *look = "cat ~/.prefs ~/.config/tool/settings; ls ~/.config";
    assert_string_equal(boxes_output(boxes, look), "light\nmine\ntool\n");
    assert_false(box_was_written(boxes->box));
    assert_int_equal(denied_to(boxes, "echo dark >~/.prefs; mkdir ~/.config/new").count, 0);
    assert_string_equal(boxes_output(boxes, look), "dark\nmine\nnew\ntool\n");
    assert_true(box_was_written(boxes->box));
    assert_string_equal(folder_get(boxes->arena, home, ".prefs"), "light\n");
    assert_false(file_exists(path_join(boxes->arena, home, ".config/new")));
    assert_ok(box_reset(boxes->box, boxes->arena));
    assert_string_equal(boxes_output(boxes, look), "light\nmine\ntool\n");
}

static void an_xdg_folder_is_private_too(void **state) {
    Boxes *boxes = *state;
    setenv("XDG_CACHE_HOME", boxes->outside, 1);
    boxes_open(boxes);
    const char *seen = boxes_output(boxes, "cd \"$XDG_CACHE_HOME\" && echo new >a && cat a p*");
    unsetenv("XDG_CACHE_HOME");
    assert_string_equal(seen, "new\nprecious\n");
    assert_null(folder_get(boxes->arena, boxes->outside, "a"));
}

static void linked_packages_are_private_in_an_overlay(void **state) {
    Boxes *boxes = *state;
    Arena *arena = boxes->arena;
    assert_int_equal(symlink(boxes->outside, path_join(arena, boxes->root, "node_modules")), 0);
    Denials denials = denied_to(boxes_open(boxes), "mkdir node_modules/.cache");
    assert_int_equal(denials.count, !box_confinement(boxes->box).overlay);
    assert_false(file_exists(path_join(arena, boxes->outside, ".cache")));
}

static void an_allowed_folder_in_home_is_really_written(void **state) {
    Boxes *boxes = *state;
    const char *home = make_home(boxes);
    array_push(boxes->arena, &boxes->permits.writes, path_join(boxes->arena, home, ".config"));
    boxes_output(boxes_open(boxes), "echo kept >~/.config/new");
    assert_string_equal(folder_get(boxes->arena, home, ".config/new"), "kept\n");
}

static void what_is_hidden_stays_so(void **state) {
    Boxes *boxes = *state;
    const char *home = make_home(boxes);
    array_push(boxes->arena, &boxes->permits.hidden, path_join(boxes->arena, home, ".prefs"));
    array_push(boxes->arena, &boxes->permits.hidden, boxes->outside);
    Finished finished =
        boxes_run(boxes_open(boxes), "cat ~/.prefs ../outside/precious.txt ~/.config/tool/*");
    assert_string_equal(finished.output.data, "mine\n");
}

static void what_lies_beside_the_project_is_read(void **state) {
    Boxes *boxes = *state;
    Arena *arena = boxes->arena;
    folder_put(arena, boxes->root, ".git/refs/heads/main", "1234\n");
    assert_ok(folder_make(arena, path_join(arena, boxes->folder, "node_modules/@us")));
    assert_int_equal(symlink(boxes->root, path_join(arena, boxes->folder, "node_modules/@us/it")),
                     0);
    boxes_open(boxes);
    assert_ok(box_put(boxes->box, arena, "main.txt", STR("edited\n")));
    assert_string_equal(boxes_output(boxes, "cat ../outside/precious.txt .git/refs/heads/main "
                                            "../node_modules/@us/it/main.txt"),
                        "precious\n1234\nedited\n");
    boxes_run(boxes, "echo lost >../outside/precious.txt; rm -rf ../outside/ .git/refs/");
    assert_string_equal(folder_get(arena, boxes->outside, "precious.txt"), "precious\n");
    assert_string_equal(folder_get(arena, boxes->root, ".git/refs/heads/main"), "1234\n");
}

static void a_move_that_only_the_box_prevents_is_denied(void **state) {
    Boxes *boxes = boxes_open(*state);
    Denials denials = denied_to(boxes, "touch $TMPDIR/a && ln $TMPDIR/a b");
    bool is_linked = boxes_run(boxes, "test -e b").code == 0;
    assert_int_equal(denials.count, !is_linked);
    array_each (denial, &denials)
        assert_int_equal(denial->kind, DENIAL_MOVE);
}

static void a_refused_write_is_known_without_a_message(void **state) {
    Boxes *boxes = *state;
    // An overlay covers /tmp, and with it the test's folder, unless sockets there are allowed.
    array_push(boxes->arena, &boxes->permits.sockets, "/tmp");
    boxes_open(boxes);
    const char *precious = path_join(boxes->arena, boxes->outside, "precious.txt");
    const struct {
        const char *script, *place;
    } writes[] = {{"echo >>\"$OUTSIDE/precious.txt\"", precious},
                  {"cd \"$OUTSIDE\" && echo >new", boxes->outside},
                  {"mkdir \"$OUTSIDE/new/\"", boxes->outside},
                  {"rm -f \"$OUTSIDE/precious.txt\"", boxes->outside},
                  {"ln -s main.txt \"$OUTSIDE/link\"", boxes->outside}};
    for (size_t i = 0; i < COUNT_OF(writes); i++) {
        Denials denials = denied_to(boxes, writes[i].script);
        assert_int_equal(denials.count, 1);
        assert_int_equal(denials.items[0].kind, DENIAL_WRITE);
        assert_string_equal(denials.items[0].place, writes[i].place);
    }
    // These succeed, or fail outside the box too.
    Denials denials = denied_to(boxes, "echo >new >/dev/null >/dev/stderr >$TMPDIR/a; "
                                       "mkdir -p \"$OUTSIDE\"; rm -f \"$OUTSIDE/none\"; "
                                       "echo >\"$OUTSIDE/none/file\"");
    assert_int_equal(denials.count, 0);
    chmod(precious, S_IRUSR);
    assert_int_equal(denied_to(boxes, writes[0].script).count, geteuid() == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        box_test(home_is_read_and_written_in_private),
        box_test(an_xdg_folder_is_private_too),
        box_test(linked_packages_are_private_in_an_overlay),
        box_test(an_allowed_folder_in_home_is_really_written),
        box_test(what_is_hidden_stays_so),
        box_test(what_lies_beside_the_project_is_read),
        box_test(a_move_that_only_the_box_prevents_is_denied),
        box_test(a_refused_write_is_known_without_a_message),
    };
    return boxes_run_tests(tests, COUNT_OF(tests));
}
