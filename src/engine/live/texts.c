#include "engine/live/texts.h"

#include "lang/language.h"
#include "os/file.h"
#include "project/sources.h"

#include <string.h>

enum { LARGEST_DOCUMENT = 2 << 20, MOST_UNIT_BYTES = 96 << 20 };

static Draft *new_draft(Document *document, Str bytes, bool is_edit) {
    Arena *arena = arena_new();
    Draft *draft = NEW(arena, Draft);
    Source source = {document->path, bytes.data ? str_copy(arena, bytes) : bytes};
    *draft = (Draft){arena, is_edit ? outline_again(arena, &document->memory,
                                                    document->now->outline.source.bytes, source)
                                    : outline_of(arena, source)};
    return draft;
}

static void forget_unit(Draft *draft) {
    if (draft->unit_arena)
        arena_free(draft->unit_arena);
    draft->unit_arena = NULL;
    draft->unit = NULL;
}

static void replace_draft(Document *document, Draft **slot, Draft *draft) {
    Draft *old = *slot;
    *slot = draft;
    if (old && old != document->now && old != document->selected && old != document->good) {
        forget_unit(old);
        arena_free(old->arena);
    }
}

void document_advance(Document *document, Draft **draft) {
    replace_draft(document, draft, document->now);
}

static Str read_disk(const Texts *texts, Arena *arena, const char *path) {
    Str bytes;
    const char *absolute = path_join(arena, texts->target->config->root, path);
    return file_read(arena, absolute, SOURCE_SIZE_LIMIT, &bytes) ? (Str){0} : bytes;
}

Document *texts_add(Texts *texts, const char *path) {
    Document *document = NEW(texts->arena, Document);
    *document = (Document){str_terminated(texts->arena, str_of(path)), texts->documents.count};
    Arena *scratch = arena_new();
    document->now = document->selected = document->good =
        new_draft(document, read_disk(texts, scratch, path), false);
    arena_free(scratch);
    array_push(texts->arena, &texts->documents, document);
    map_put(texts->arena, &texts->by_path, str_of(path), document);
    return document;
}

static bool is_document(const Texts *texts, const char *path, uint64_t size) {
    return language_of(path) && size <= LARGEST_DOCUMENT &&
           snapshot_covers(SNAPSHOT_AUTHORED, path) &&
           !sources_is_setting(texts->target->config, path);
}

static bool is_new_document(const Texts *texts, const OpenFile *buffer) {
    return !map_get(&texts->by_path, str_of(buffer->path)) && buffer->bytes.size &&
           !snapshot_file(&texts->snapshot, buffer->path) &&
           is_document(texts, buffer->path, buffer->bytes.size);
}

// The files that changed on disk since the last snapshot.
static Strings take_snapshot(Texts *texts, Arena *arena) {
    Arena *own = arena_new();
    Snapshot snapshot = snapshot_of_project(own, texts->target->config, texts->target->editable);
    Strings changed = snapshot_changes(arena, &texts->snapshot, &snapshot);
    if (texts->snapshot_arena)
        arena_free(texts->snapshot_arena);
    texts->snapshot_arena = own;
    texts->snapshot = snapshot;
    return changed;
}

static void update_document(Texts *texts, Arena *arena, Document *document,
                            const OpenFile *buffer) {
    Str disk = read_disk(texts, arena, document->path);
    Str bytes = buffer ? buffer->bytes : disk;
    document->is_buffer = buffer != NULL;
    document->is_unsaved = !disk.data || !str_equal(bytes, disk);
    if (!document->now->outline.source.bytes.data ||
        !str_equal(bytes, document->now->outline.source.bytes)) {
        replace_draft(document, &document->now, new_draft(document, bytes, true));
        document->is_laid = true;
    }
}

static void update_documents(Texts *texts, Arena *arena, OpenFiles buffers, Strings written) {
    Map by_path = {0};
    array_each (buffer, &buffers)
        map_put(arena, &by_path, str_of(buffer->path), buffer);
    Map is_written = {0};
    array_each (path, &written)
        map_add(arena, &is_written, str_of(*path));
    array_each (each, &texts->documents) {
        Document *document = *each;
        const OpenFile *buffer = map_get(&by_path, str_of(document->path));
        bool was_written = map_get(&is_written, str_of(document->path)) != NULL;
        // An overlay does not follow what happens below it.
        document->is_laid |= was_written;
        if (buffer || was_written || document->is_buffer || document->is_unsaved)
            update_document(texts, arena, document, buffer);
    }
}

void texts_open(Texts *texts, const Target *target, OpenFiles buffers) {
    *texts = (Texts){arena_new(), target};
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

void texts_close(Texts *texts) {
    array_each (each, &texts->documents) {
        Document *document = *each;
        outline_forget(&document->memory);
        replace_draft(document, &document->good, NULL);
        replace_draft(document, &document->selected, NULL);
        replace_draft(document, &document->now, NULL);
    }
    if (texts->arena) {
        arena_free(texts->arena);
        arena_free(texts->snapshot_arena);
    }
    *texts = (Texts){0};
}

// Code that reads a file names it, or its folder.
bool texts_depends_on(const Texts *texts, Arena *arena, const char *path) {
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

bool texts_update(Texts *texts, Arena *arena, OpenFiles buffers) {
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

Sources texts_overlay(const Texts *texts, Arena *arena, bool unsaved_only) {
    Sources files = {0};
    array_each (document, &texts->documents)
        if (unsaved_only ? (*document)->is_unsaved : (*document)->is_laid)
            array_push(arena, &files, (*document)->now->outline.source);
    return files;
}

void texts_trim(Texts *texts, bool is_stale) {
    size_t size = 0;
    array_each (document, &texts->documents)
        size += (*document)->now->unit_arena ? arena_size((*document)->now->unit_arena) : 0;
    array_each (document, &texts->documents)
        if (is_stale || (size > MOST_UNIT_BYTES && !(*document)->is_laid))
            forget_unit((*document)->now);
}

const Unit *texts_unit(const Texts *texts, Draft *draft) {
    const Target *target = texts->target;
    Source source = draft->outline.source;
    if (draft->unit_arena || !source.bytes.data)
        return draft->unit;
    draft->unit_arena = arena_new();
    if (target_parse(draft->unit_arena, target, source, target->unsaved, &draft->unit))
        draft->unit = NULL;
    return draft->unit;
}

bool document_is_compiled(const Document *document) {
    return language_is_linked(document->path);
}
