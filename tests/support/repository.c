#include "support/repository.h"

#include "os/file.h"
#include "text/words.h"

void repository_run(const char *folder, Strings arguments) {
    Strings words = {0};
    words_split(test_arena(), "git -c user.name=Test -c user.email=test@example.invalid", &words);
    array_each (argument, &arguments)
        array_push(test_arena(), &words, *argument);
    assert_status(launch((Launch){folder, words, "GIT_CONFIG_GLOBAL=/dev/null"}), 0);
}

void repository_commit(const char *folder) {
    if (!file_exists(path_join(test_arena(), folder, ".git")))
        git_in(folder, "init", "--quiet", "--initial-branch=main");
    git_in(folder, "add", "--all");
    git_in(folder, "commit", "--quiet", "--allow-empty", "--message=Change");
}

void repository_change(const char *folder, Strings files) {
    for (int is_new = 0; is_new < 2; is_new++) {
        for (size_t i = 0; i < files.count; i += 2)
            folder_put_version(test_arena(), folder, files.items[i], files.items[i + 1], is_new);
        if (!is_new)
            repository_commit(folder);
    }
}
