// Every source file of the project, tests too, as the editor and the disk have it.
#pragma once

#include "engine/live.h"
#include "lang/outline/outline.h"
#include "project/snapshot.h"
#include "run/runner.h"

// One state of a file.
typedef struct {
    Arena *arena;
    Outline outline;
    Arena *unit_arena; // NULL until it is parsed in full
    const Unit *unit;  // NULL when that fails
} DocumentState;

// One file. Its three states are often the same.
typedef struct {
    const char *path;
    size_t index;
    DocumentState *now;
    DocumentState *selected; // for which the tests that are due were chosen
    DocumentState *good;     // the last that broke no test
    OutlineMemory memory;
    bool is_editable;
    bool is_buffer;       // an editor has it open
    bool is_overlaid;     // it has differed from the file that the boxes were mounted over
    bool is_unsaved;      // it differs from the disk
    bool needs_discovery; // its tests may not be those that are known
} LiveDocument;

typedef struct {
    Arena *arena;
    const Target *target;
    Array(LiveDocument *) documents;
    Map by_path;
    Arena *snapshot_arena;
    Snapshot snapshot;
} LiveTexts;

void texts_open(LiveTexts *texts, const Target *target, Sources buffers);
// Takes a zeroed one.
void texts_close(LiveTexts *texts);

// Brings each document's `now` up to date. False when the project has changed in another way, and
// must be opened again.
bool texts_update(LiveTexts *texts, Arena *arena, Sources buffers);
// Adds a file that the project does not have.
LiveDocument *texts_add(LiveTexts *texts, const char *path);
// Whether a change to a file that is no document can make a difference to a test.
bool texts_depends_on(const LiveTexts *texts, Arena *arena, const char *path);
// What the boxes must hold in place of the files below them.
Sources texts_overlay(const LiveTexts *texts, Arena *arena, bool unsaved_only);
// Frees what was parsed in full, when that has grown large or `is_stale`.
void texts_trim(LiveTexts *texts, bool is_stale);

// Makes `*state`, which is the document's `selected` or `good`, its `now`.
void document_advance(LiveDocument *document, DocumentState **state);
// NULL when it cannot be parsed.
const Unit *texts_unit(const LiveTexts *texts, DocumentState *state);
// Whether none of its code runs while it loads, and all of it is linked together.
bool document_is_compiled(const LiveDocument *document);
