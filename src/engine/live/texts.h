// Every source file of the project, tests too, as the editor and the disk have it.
#pragma once

#include "engine/live.h"
#include "engine/live/inbox.h"
#include "lang/outline.h"
#include "project/snapshot.h"
#include "run/runner.h"

// One state of a file.
typedef struct {
    Arena *arena;
    Outline outline;
    Arena *unit_arena; // NULL until it is parsed in full
    const Unit *unit;  // NULL when that fails
} Draft;

// The three drafts are often the same.
typedef struct {
    const char *path;
    size_t index;
    Draft *now;
    Draft *selected; // for which the tests that are due were chosen
    Draft *good;     // the last that broke no test
    OutlineMemory memory;
    bool is_editable;
    bool is_buffer;       // an editor has it open
    bool is_laid;         // it has differed from the file that the boxes were mounted over
    bool is_unsaved;      // it differs from the disk
    bool needs_discovery; // its tests may not be those that are known
} Document;

typedef struct {
    Arena *arena;
    const Target *target;
    Array(Document *) documents;
    Map by_path;
    Arena *snapshot_arena;
    Snapshot snapshot;
} Texts;

// Close it even when it was never opened, if it is zeroed.
void texts_open(Texts *texts, const Target *target, OpenFiles buffers);
void texts_close(Texts *texts);

// Brings each document's `now` up to date. False when the project has changed in another way, and
// must be opened again.
bool texts_update(Texts *texts, Arena *arena, OpenFiles buffers);
// Adds a file that the project does not have.
Document *texts_add(Texts *texts, const char *path);
// Whether a change to a file that is no document can make a difference to a test.
bool texts_depends_on(const Texts *texts, Arena *arena, const char *path);
// What the boxes must hold in place of the files below them.
Sources texts_overlay(const Texts *texts, Arena *arena, bool unsaved_only);
// Frees what was parsed in full, when that has grown large or `is_stale`.
void texts_trim(Texts *texts, bool is_stale);

// Makes `*draft`, which is the document's `selected` or `good`, its `now`.
void document_advance(Document *document, Draft **draft);
// NULL when it cannot be parsed.
const Unit *texts_unit(const Texts *texts, Draft *draft);
// Whether none of its code runs while it loads, and all of it is linked together.
bool document_is_compiled(const Document *document);
