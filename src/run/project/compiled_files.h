// The ways in which a build compiles each C file: by itself, or within others that include it.
#pragma once

#include "base/map.h"
#include "lang/compilation.h"

// What is known of the files that were compiled and of those that they include. Start it zeroed.
typedef struct {
    const char *root;
    Strings sources; // the files that were compiled, relative to the root
    Map files;       // by path
    Map names;       // of those, without their folders
    Map calls;       // those that have been added
} CompiledFiles;

// Adds one call of a C or C++ compiler on a file beneath `root`, and follows its #include lines.
void compiled_add(Arena *arena, CompiledFiles *compiled, const char *path, Strings flags);

// Whether `source` includes `path`, also by way of other files.
bool compiled_includes(const CompiledFiles *compiled, const char *source, const char *path);
// The sources that are the file or include it, perhaps more than once.
Strings compiled_users(Arena *arena, const CompiledFiles *compiled, const char *path);
// Whether a file of this name, in any folder, is compiled or included.
bool compiled_has_name(const CompiledFiles *compiled, const char *name);
// Whether the file is one of `sources`.
bool compiled_is_source(const CompiledFiles *compiled, const char *path);

// The first few ways to compile a file that differ in a macro that it may depend on. A file that
// nothing was seen to compile or include gets the flags of the source nearest to it. Safe on any
// thread.
Compilations compiled_ways(Arena *arena, const CompiledFiles *compiled, const char *path);
