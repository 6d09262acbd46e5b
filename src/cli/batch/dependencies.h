// The files that some code may depend on, as far as its text shows: those that it includes, imports
// or names in a string, and so on from those. In doubt a file counts.
#pragma once

#include "base/map.h"

// Start one as `{arena, root}`.
typedef struct {
    Arena *arena;
    const char *root;
    Strings files;   // in the order found: absolute, with no links
    Strings folders; // in which names are looked up, besides the root and the file's own
    Map seen;
    size_t read; // of the files
} BatchDependencies;

// Adds a file, or the files of a folder but installed packages, build products and hidden folders.
void dependencies_add(BatchDependencies *found, const char *path);
// Adds the files that a command line or CFLAGS names, and its -I folders. Takes NULL.
void dependencies_add_words(BatchDependencies *found, const char *line);
// Looks names up in the folders of a variable such as PYTHONPATH too. Takes NULL.
void dependencies_add_search_path(BatchDependencies *found, const char *list);
// Adds all that the files so far mention.
void dependencies_follow(BatchDependencies *found);
