// Whether tests load a build of the sources, as far as their imports show.
#pragma once

#include "run/node/framework.h"

// A package whose built files are loaded.
typedef struct {
    const char *folder; // absolute
    const char *file;   // one of those files, relative to the root; it need not exist
    bool is_incidental; // most imports are of its sources, as when one test checks a bundle
} BuiltPackage;

typedef struct {
    Array(BuiltPackage) built; // each after those that it depends on
    const char *outside;       // the folder of a linked package outside the root, or NULL
} Imports;

// Follows the imports of the tests through the project's own files, and through links in
// node_modules that lead back into it.
Imports imports_follow(Arena *arena, const Config *config, const TestScript *script);
// The file that an import of an absolute `path` gets, or NULL.
const char *imports_find_file(Arena *arena, const char *path);
