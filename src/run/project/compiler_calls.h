// The calls of the compiler that a build made, and the flags that follow from them.
#pragma once

#include "base/map.h"

typedef struct {
    int status;
    const char *folder;
    Strings arguments;
} Compile;

typedef Array(Compile) Compiles;

// Splits a log into its entries, each a list of strings that an empty one ends.
typedef Array(Strings) LogEntries;
LogEntries log_entries(Arena *arena, Str log);

// The calls in the shim's log.
Compiles compiles_from_log(Arena *arena, Str log);
// Appends the calls in a compile_commands.json. One that cannot be read adds none.
void compiles_from_database(Arena *arena, const char *path, Compiles *compiles);

#define COMPILED_EXTENSIONS ".c .cc .cpp .cxx"

// The absolute paths of the files with these extensions that the call compiles, and of what it
// writes, or NULL.
Strings compile_sources(Arena *arena, const Compile *compile, const char *extensions);
const char *compile_output(Arena *arena, const Compile *compile);

// Where a build ran, and where darn itself can see what it saw.
typedef struct {
    const char *tree;      // the project, as the build named it
    const char *root;      // the user's files
    const char *generated; // the headers that the build wrote
} CompileView;

// The flags that bear on parsing a file as C, with every path made absolute.
Strings compile_flags(Arena *arena, const Compile *compile, const CompileView *view);
