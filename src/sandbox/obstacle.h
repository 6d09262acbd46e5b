// What keeps an overlay from showing a folder faithfully, or from taking darn's changes.
#pragma once

#include "base/str.h"

// The path of a mount below `folder`, which an overlay would hide, or NULL.
const char *obstacle_mount(Arena *arena, const char *folder);
// Why an overlay in a user namespace could not change these files of the project, or NULL.
const char *obstacle_ownership(Arena *arena, const char *root, Strings editable);
