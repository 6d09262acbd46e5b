// package.json and its like, and the packages that Node would find.
#pragma once

#include "base/str.h"

typedef struct {
    const char *name, *text; // the text is "" unless the value is a string
} ManifestMember;

typedef Array(ManifestMember) ManifestMembers;

// The members of the object under `key` in a JSON file, which may have comments. A list gives its
// items, or their "path", as nameless members, and so does a lone string. Empty when the file, or
// the key, is missing or malformed.
ManifestMembers manifest_members(Arena *arena, const char *path, const char *key);
// Every value at any depth under one of `keys`, which has spaces between them, in the file's order.
// Its name is the keys and indexes that lead to it, joined by `separator`. Its text is "" for null
// and false.
ManifestMembers manifest_leaves(Arena *arena, const char *path, const char *keys, char separator);
// As manifest_members, for the package.json in `folder`.
ManifestMembers package_members(Arena *arena, const char *folder, const char *key);
// The text under a key of that file, such as "version"; NULL when it has none.
const char *package_field(Arena *arena, const char *folder, const char *key);

// The real folder of the package that code in `folder` gets under `name`, or NULL.
const char *package_find(Arena *arena, const char *folder, const char *name);
// The nearest folder at or above `folder` with a package.json, or NULL. Looks no higher than the
// top of a repository.
const char *package_nearest(Arena *arena, const char *folder);
// The text of a script of the package in `folder`, or NULL.
const char *package_script(Arena *arena, const char *folder, const char *name);
// Whether the package in `folder` names another among its dependencies, or those for development.
bool package_depends_on(Arena *arena, const char *folder, const char *name);
// Whether Yarn's Plug'n'Play gives code in `folder` its packages, in place of node_modules.
bool package_has_pnp(Arena *arena, const char *folder);
// The major version of the package in that folder; 0 when it is unknown.
long package_major_version(Arena *arena, const char *package);
