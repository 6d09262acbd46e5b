// The parts of a change. Comments, layout, documentation, tests and cases are no parts.
#pragma once

#include "lang/outline/outline.h"
#include "project/changeset.h"
#include "project/config.h"

// A changed file of the project's own code, which is there in the new version.
typedef struct {
    const char *path;
    Outline before, after; // `before` has no definitions for a new file
    DefinitionChanges changes;
} CodeChange;

typedef struct {
    const Config *config;
    FileChanges changes;
    Sources new_files;
    Sources *sources; // all the code of the new version, once parts_files_with has read it
    Array(CodeChange) code;
    Strings files; // the other parts, as in "rates.json", "old.py (deleted)" or "the link a"
} ChangeParts;

ChangeParts parts_of(Arena *arena, const Config *config, const Changeset *changeset);

// The functions of a file that both versions have, and that changed or name a value of that file
// that did; as they are in the new version.
typedef Array(const Definition *) ChangeDefinitions;
ChangeDefinitions parts_functions(Arena *arena, const CodeChange *code);

// As in "fee (shop.py:3)".
const char *part_place(Arena *arena, const Outline *outline, const Definition *definition);

// The files of the project's own code that hold a text in the new version.
Sources parts_files_with(Arena *arena, const ChangeParts *parts, Str text);
