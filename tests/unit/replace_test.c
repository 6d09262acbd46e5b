#include "os/file.h"
#include "os/replace.h"
#include "support/darn.h"
#include "support/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char *at(void **state, const char *name) {
    return path_join(test_arena(), *state, name);
}

static FileReplacement old_file(void **state, const char *name) {
    return (FileReplacement){folder_put(test_arena(), *state, name, "old"), STR("old"),
                             STR("newer")};
}

static void keeps_modes_owners_links_and_attributes(void **state) {
    FileReplacement files[] = {old_file(state, "plain"), old_file(state, "linked")};
    assert_int_equal(symlink("plain", at(state, "soft")), 0);
    assert_int_equal(link(files[1].path, at(state, "hard")), 0);
    bool has_attribute = setxattr(files[0].path, "user.tag", "red", 3, 0) == 0;
    uid_t owner = geteuid() == 0 ? NOBODY : geteuid();
    assert_int_equal(chown(files[0].path, owner, (gid_t)-1), 0);
    assert_int_equal(chmod(files[0].path, 0551), 0);
    files[0].path = at(state, "soft");
    assert_ok(files_replace(test_arena(), files, COUNT_OF(files)));
    struct stat status;
    assert_int_equal(lstat(at(state, "plain"), &status), 0);
    assert_int_equal(status.st_mode, S_IFREG | 0551);
    assert_int_equal(status.st_uid, owner);
    assert_int_equal(getxattr(at(state, "plain"), "user.tag", NULL, 0) == 3, has_attribute);
    assert_string_equal(folder_get(test_arena(), *state, "plain"), "newer");
    assert_string_equal(folder_get(test_arena(), *state, "hard"), "newer");
    Strings names;
    assert_ok(folder_list(test_arena(), *state, &names));
    assert_int_equal(names.count, 4);
}

static void one_changed_file_stops_all(void **state) {
    FileReplacement files[] = {old_file(state, "a"), old_file(state, "b")};
    const char *changes[] = {"odd", "older"};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        folder_put(test_arena(), *state, "b", changes[i]);
        const char *before = project_contents(*state);
        assert_error(files_replace(test_arena(), files, 2), ERROR_INPUT, "b has changed", "again");
        assert_string_equal(project_contents(*state), before);
    }
}

// The second file does not fit, whether it is drafted or written in place.
static bool survives_a_full_disk(void **state, bool is_linked) {
    enum { LARGE = 256 << 10 };
    Arena *arena = test_arena();
    if (!machine_mount_tmpfs(*state, "size=64k"))
        return false;
    FileReplacement files[] = {old_file(state, "a"), old_file(state, "b")};
    files[1].after = (Str){NEW_ARRAY(arena, char, LARGE), LARGE};
    if (is_linked && (link(files[0].path, at(state, "c")) || link(files[1].path, at(state, "d"))))
        return false;
    const char *before = project_contents(*state);
    const Error *errors[] = {files_replace(arena, files, 2),
                             file_save(arena, files[1].path, files[1].after),
                             file_save(arena, at(state, "new"), files[1].after)};
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (!errors[i] || !strstr(errors[i]->message, strerror(ENOSPC)))
            return false;
    return strcmp(project_contents(*state), before) == 0;
}

static void a_full_disk_changes_nothing(void **state) {
    for (int is_linked = 0; is_linked < 2; is_linked++) {
        pid_t child = fork();
        if (child == 0)
            _exit(!survives_a_full_disk(state, is_linked));
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
    }
}

static void a_kill_does_not_stop_it_halfway(void **state) {
    FileReplacement files[40];
    for (size_t i = 0; i < COUNT_OF(files); i++)
        files[i] = old_file(state, format(test_arena(), "%zu", i));
    int events = inotify_init1(IN_CLOEXEC);
    assert_true(inotify_add_watch(events, *state, IN_CREATE) >= 0);
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    pid_t child = fork();
    if (child == 0)
        _exit(setpgid(0, 0) != 0 || files_replace(test_arena(), files, COUNT_OF(files)));
    assert_true(child > 0);
    char event[4096];
    assert_true(read(events, event, sizeof event) > 0);
    close(events);
    kill(-child, SIGKILL);
    while (wait(NULL) > 0)
        continue;
    Strings names;
    assert_ok(folder_list(test_arena(), *state, &names));
    assert_int_equal(names.count, COUNT_OF(files));
    array_each (name, &names)
        assert_string_equal(folder_get(test_arena(), *state, *name), "newer");
}

static void saving_writes_through_links_and_pipes(void **state) {
    old_file(state, "file");
    assert_int_equal(symlink("file", at(state, "soft")), 0);
    assert_ok(file_save(test_arena(), at(state, "soft"), STR("saved")));
    assert_string_equal(folder_get(test_arena(), *state, "file"), "saved");
    assert_int_equal(mkfifo(at(state, "pipe"), 0600), 0);
    int reader = open(at(state, "pipe"), O_RDONLY | O_NONBLOCK);
    assert_ok(file_save(test_arena(), at(state, "pipe"), STR("saved")));
    char bytes[8];
    assert_int_equal(read(reader, bytes, sizeof bytes), 5);
    close(reader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(keeps_modes_owners_links_and_attributes),
        test_in_folder(one_changed_file_stops_all),
        test_in_folder(a_full_disk_changes_nothing),
        test_in_folder(a_kill_does_not_stop_it_halfway),
        test_in_folder(saving_writes_through_links_and_pipes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
