// What can be said of the program without running it: which file imports which, and which
// definition names which. Both err on the side of more.
#pragma once

#include "engine/live/texts.h"

typedef struct {
    Document *document;
    const Definition *definition;
} Declared;

typedef Array(Declared) DeclaredList;

// Start one as `Graph graph = {arena, texts}`. Each part is worked out when it is first needed.
typedef struct {
    Arena *arena;
    const Texts *texts;
    Map modules;        // of Indexes, by each ending of a path without its extension
    Indexes *importers; // by document
    bool *imports_some; // likewise
    bool **dependents;  // likewise
    Map mentions;       // of DeclaredList, by name
    Map aliases;        // of Strs, by name
} Graph;

// The document whose path is or ends in `path`, with or without its extension; or NULL.
Document *graph_find(Graph *graph, const char *path);
// Whether `importer` is `imported`, or imports it through any number of others.
bool graph_imports(Graph *graph, const Document *importer, const Document *imported);
// Whether it imports any other document.
bool graph_imports_some(Graph *graph, const Document *importer);
// The definitions that may name this one, under its own name or another.
DeclaredList graph_users(Graph *graph, Declared place);
