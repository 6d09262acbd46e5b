// Git repositories for tests. A failure fails the test.
#pragma once

#include "support/darn.h"

// Runs git in a folder, whatever the user's own configuration is.
#define git_in(folder, ...) repository_run(folder, WORDS(__VA_ARGS__))
void repository_run(const char *folder, Strings arguments);
// Commits every file, and first makes the folder a repository with the branch `main` if it is none.
void repository_commit(const char *folder);
// `files` are pairs of a path and a text for folder_put_version. Commits their old versions, and
// leaves the new ones in the working tree.
void repository_change(const char *folder, Strings files);
