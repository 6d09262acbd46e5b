// How another file gets at what a file names.
#pragma once

#include "lang/js/js.h"

typedef struct {
    const char *local;  // the name to give it
    const char *name;   // of the export; "" for all of a CommonJS module; NULL when it has none
    const char *module; // a path from the project's root that starts with ".", or a package
} JsExport;

// The export that a dotted `place` of the unit's top level starts with. `*place` becomes the same
// place in a file that imports that. What the unit itself imports comes from its own module.
JsExport js_export_of(Arena *arena, const Unit *unit, const char **place);
// Whether the file has `import` or `export` statements.
bool js_is_module(const Unit *unit);
// The statement that imports it, given how to name its module.
const char *js_import_code(Arena *arena, JsExport export, const char *specifier, bool is_module);
