// Calls of npm, Yarn and pnpm, and of the tools that run a script in each package of a workspace.
#pragma once

#include "text/words.h"

typedef struct {
    Words command;       // from the name of the script or the program on; may be empty
    Words arguments;     // that a script gets
    const char *folder;  // where it looks for the package
    bool is_for_members; // it runs the script in packages of the workspace
    Strs filters;        // their names or paths; empty for all
} ManagerCall;

bool manager_is_called(Word word);
ManagerCall manager_read(Arena *arena, const char *folder, Words words);
// The folders of the packages that a call for members chooses.
Strings manager_members(Arena *arena, const ManagerCall *call);

// The folders of the packages of the workspace whose root is `folder`, sorted.
Strings manager_workspace(Arena *arena, const char *folder);
