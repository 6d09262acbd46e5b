// package.json and its like, and the packages that Node would find.
#pragma once

#include "base/str.h"

typedef struct {
    const char *name, *text; // the text is "" unless the value is a string
} Member;

typedef Array(Member) Members;

// The members of the object under `key` in a JSON file, which may have comments. A list gives its
// items, or their "path", as nameless members, and so does a lone string. Empty when the file, or
// the key, is missing or malformed.
Members manifest_members(Arena *arena, const char *path, const char *key);
// The text of one member, or NULL.
const char *members_get(Members members, const char *name);

// The real folder of the package that code in `folder` gets under `name`, or NULL.
const char *package_find(Arena *arena, const char *folder, const char *name);
// 0 when it is unknown.
long package_major_version(Arena *arena, const char *package);
