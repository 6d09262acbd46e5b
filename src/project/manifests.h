// The files that show where a project begins. Each list has single spaces between its names.
#pragma once

#include "base/str.h"

extern const char config_names[], python_manifests[], c_manifests[];
// The build files in which a new test has to be listed.
extern const char manifests_with_tests[];
// Glob patterns for the manifests in which a line that starts with # is a comment.
extern const char manifests_with_hash_comments[];
// Glob patterns for the settings of linters and formatters.
extern const char manifests_of_linters[];

// The path of the first of `names` that is in `folder`, or NULL.
const char *manifests_find(Arena *arena, const char *folder, const char *names);
// Whether all that lies beneath the folder is not one project, and may be other people's.
bool manifests_is_shared(Arena *arena, const char *folder);
// The folders that may be the root of `path`, the nearest first. With no `limit` they end at a
// repository.
Strings manifests_folders_above(Arena *arena, const char *path, const char *limit);

// Whether the folder has a manifest of any of darn's languages.
bool manifests_has_any(Arena *arena, const char *folder);
// The root of the project that `folder` seems to be only a part of, or NULL.
const char *manifests_enclosing(Arena *arena, const char *folder);
// The first few projects one or two levels beneath `folder`, relative to it.
Strings manifests_beneath(Arena *arena, const char *folder);
