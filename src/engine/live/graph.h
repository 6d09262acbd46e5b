// What can be said of the program without running it: which file imports which, and which
// definition names which. Both err on the side of more.
#pragma once

#include "engine/live/texts.h"

typedef struct {
    LiveDocument *document;
    const Definition *definition;
} GraphDefinition;

typedef Array(GraphDefinition) GraphDefinitions;

// Start one as `LiveGraph graph = {arena, texts}`. Each part is worked out when it is first needed.
typedef struct {
    Arena *arena;
    const LiveTexts *texts;
    Map modules;        // of Indexes, by each ending of a path without its extension
    Indexes *importers; // by document
    bool *imports_some; // by document
    bool **dependents;  // by imported document, then by importer
    Map mentions;       // of GraphDefinitions, by name
    Map aliases;        // of Strs, by name
} LiveGraph;

// The document whose path is or ends in `path`, with or without its extension; or NULL.
LiveDocument *graph_find(LiveGraph *graph, const char *path);
// Whether `importer` is `imported`, or imports it through any number of others.
bool graph_imports(LiveGraph *graph, const LiveDocument *importer, const LiveDocument *imported);
// Whether it imports any other document.
bool graph_imports_some(LiveGraph *graph, const LiveDocument *importer);
// The definitions that may name this one, under its own name or another.
GraphDefinitions graph_users(LiveGraph *graph, GraphDefinition place);
// Whether a function names a definition in a part that runs where the function is defined.
bool graph_names_outwardly(LiveGraph *graph, GraphDefinition function, GraphDefinition named);
