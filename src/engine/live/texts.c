#include "engine/live/texts.h"

#include "lang/language.h"
#include "os/file.h"
#include "project/changeset.h"
#include "project/sources.h"

#include <string.h>

enum { LARGEST_DOCUMENT = 2 << 20, MOST_UNIT_BYTES = 96 << 20 };

static DocumentState *new_state(LiveDocument *document, Str bytes, bool is_edit) {
    Arena *arena = arena_new();
    DocumentState *state = NEW(arena, DocumentState);
    Source source = {document->path, bytes.data ? str_copy(arena, bytes) : bytes};
    *state =
        (DocumentState){arena, is_edit ? outline_again(arena, &document->memory,
                                                       document->now->outline.source.bytes, source)
                                       : outline_of(arena, source)};
    return state;
}

static void forget_unit(DocumentState *state) {
    arena_free(state->unit_arena);
    state->unit_arena = NULL;
    state->unit = NULL;
}

static void replace_state(LiveDocument *document, DocumentState **slot, DocumentState *state) {
    DocumentState *old = *slot;
    *slot = state;
    if (old && old != document->now && old != document->selected && old != document->good) {
        forget_unit(old);
        arena_free(old->arena);
    }
}

void document_advance(LiveDocument *document, DocumentState **state) {
    replace_state(document, state, document->now);
}

static Str read_disk(const LiveTexts *texts, Arena *arena, const char *path) {
    Str bytes;
    const char *absolute = path_join(arena, texts->target->config->root, path);
    return file_read(arena, absolute, SOURCE_SIZE_LIMIT, &bytes) ? (Str){0} : bytes;
}

LiveDocument *texts_add(LiveTexts *texts, const char *path) {
    LiveDocument *document = NEW(texts->arena, LiveDocument);
    *document = (LiveDocument){str_terminated(texts->arena, str_of(path)), texts->documents.count};
    Arena *scratch = arena_new();
    document->now = document->selected = document->good =
        new_state(document, read_disk(texts, scratch, path), false);
    arena_free(scratch);
    array_push(texts->arena, &texts->documents, document);
    map_put(texts->arena, &texts->by_path, str_of(path), document);
    return document;
}

static bool is_document(const LiveTexts *texts, const char *path, uint64_t size) {
    return language_of(path) && size <= LARGEST_DOCUMENT &&
           snapshot_covers(SNAPSHOT_AUTHORED, path) &&
           !sources_is_setting(texts->target->config, path);
}

static bool is_new_document(const LiveTexts *texts, const Source *buffer) {
    return !map_get(&texts->by_path, str_of(buffer->path)) && buffer->bytes.size &&
           !snapshot_file(&texts->snapshot, buffer->path) &&
           is_document(texts, buffer->path, buffer->bytes.size);
}

// The files that changed on disk since the last snapshot.
static Strings take_snapshot(LiveTexts *texts, Arena *arena) {
    Arena *own = arena_new();
    Snapshot snapshot = snapshot_of_project(own, texts->target->config, texts->target->editable);
    Strings changed = snapshot_changes(arena, &texts->snapshot, &snapshot);
    arena_free(texts->snapshot_arena);
    texts->snapshot_arena = own;
    texts->snapshot = snapshot;
    return changed;
}

static void update_document(LiveTexts *texts, Arena *arena, LiveDocument *document,
                            const Source *buffer) {
    Str disk = read_disk(texts, arena, document->path);
    Str bytes = buffer ? buffer->bytes : disk;
    document->is_buffer = buffer != NULL;
    document->is_unsaved = !disk.data || !str_equal(bytes, disk);
    if (!document->now->outline.source.bytes.data ||
        !str_equal(bytes, document->now->outline.source.bytes)) {
        replace_state(document, &document->now, new_state(document, bytes, true));
        document->is_overlaid = true;
    }
}

static void update_documents(LiveTexts *texts, Arena *arena, Sources buffers, Strings written) {
    Map is_written = {0};
    array_each (path, &written)
        map_add(arena, &is_written, str_of(*path));
    array_each (each, &texts->documents) {
        LiveDocument *document = *each;
        const Source *buffer = overlay_find(buffers, document->path);
        bool was_written = map_get(&is_written, str_of(document->path)) != NULL;
        // An overlay does not follow what happens below it.
        document->is_overlaid |= was_written;
        if (buffer || was_written || document->is_buffer || document->is_unsaved)
            update_document(texts, arena, document, buffer);
    }
}

void texts_open(LiveTexts *texts, const Target *target, Sources buffers) {
    *texts = (LiveTexts){arena_new(), target};
    Arena *scratch = arena_new();
    take_snapshot(texts, scratch);
    array_each (path, &target->editable)
        if (!map_get(&texts->by_path, str_of(*path)))
            texts_add(texts, *path)->is_editable = true;
    array_each (file, &texts->snapshot.entries)
        if (file->facts.is_regular && !map_get(&texts->by_path, str_of(file->path)) &&
            is_document(texts, file->path, file->facts.size))
            texts_add(texts, file->path);
    array_each (buffer, &buffers)
        if (is_new_document(texts, buffer))
            texts_add(texts, buffer->path);
    update_documents(texts, scratch, buffers, (Strings){0});
    arena_free(scratch);
}

void texts_close(LiveTexts *texts) {
    array_each (each, &texts->documents) {
        LiveDocument *document = *each;
        outline_forget(&document->memory);
        replace_state(document, &document->good, NULL);
        replace_state(document, &document->selected, NULL);
        replace_state(document, &document->now, NULL);
    }
    arena_free(texts->arena);
    arena_free(texts->snapshot_arena);
    *texts = (LiveTexts){0};
}

// Code that reads a file names it, or its folder.
bool texts_depends_on(const LiveTexts *texts, Arena *arena, const char *path) {
    if (sources_is_setting(texts->target->config, path))
        return true;
    Str name = str_of(path_name(path));
    bool is_imported = strcmp(path_extension(path), ".json") == 0;
    name.size -= is_imported ? strlen(".json") : 0;
    bool is_prose = path_has_extension(path, ".md .rst .adoc");
    Str folder =
        strchr(path, '/') && !is_prose ? str_of(path_name(path_folder(arena, path))) : name;
    array_each (document, &texts->documents) {
        Str text = (*document)->now->outline.source.bytes;
        if (str_contains(text, name) || str_contains(text, folder))
            return true;
    }
    return false;
}

bool texts_update(LiveTexts *texts, Arena *arena, Sources buffers) {
    Strings written = take_snapshot(texts, arena);
    array_each (path, &written) {
        const SnapshotEntry *file = snapshot_file(&texts->snapshot, *path);
        bool is_known = map_get(&texts->by_path, str_of(*path)) != NULL;
        if (is_known ? !file
                     : (file && is_document(texts, *path, file->facts.size)) ||
                           texts_depends_on(texts, arena, *path))
            return false;
    }
    array_each (buffer, &buffers)
        if (is_new_document(texts, buffer))
            return false;
    update_documents(texts, arena, buffers, written);
    return true;
}

Sources texts_overlay(const LiveTexts *texts, Arena *arena, bool unsaved_only) {
    Sources files = {0};
    array_each (document, &texts->documents)
        if (unsaved_only ? (*document)->is_unsaved : (*document)->is_overlaid)
            array_push(arena, &files, (*document)->now->outline.source);
    return files;
}

void texts_trim(LiveTexts *texts, bool is_stale) {
    size_t size = 0;
    array_each (document, &texts->documents)
        size += (*document)->now->unit_arena ? arena_size((*document)->now->unit_arena) : 0;
    array_each (document, &texts->documents)
        if (is_stale || (size > MOST_UNIT_BYTES && !(*document)->is_overlaid))
            forget_unit((*document)->now);
}

const Unit *texts_unit(const LiveTexts *texts, DocumentState *state) {
    const Target *target = texts->target;
    Source source = state->outline.source;
    if (state->unit_arena || !source.bytes.data)
        return state->unit;
    state->unit_arena = arena_new();
    if (target_parse(state->unit_arena, target, source, target->unsaved, &state->unit))
        state->unit = NULL;
    return state->unit;
}

bool document_is_compiled(const LiveDocument *document) {
    return language_is_linked(document->path);
}
