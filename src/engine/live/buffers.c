// The unsaved buffers, as another thread reports them.
#include "engine/live/private.h"

#include "os/file.h"

#include <string.h>

typedef struct BufferEntry {
    Arena *arena; // that holds it
    Source file;
    struct BufferEntry *next;
} BufferEntry;

static void remove_entry(BufferEntry **link) {
    BufferEntry *entry = *link;
    *link = entry->next;
    arena_free(entry->arena);
}

void live_close_buffers(Live *live) {
    while (live->buffers)
        remove_entry(&live->buffers);
    pthread_mutex_destroy(&live->lock);
}

// Replaces the buffer of that absolute path; with NULL bytes, drops it.
static void put_buffer(Live *live, Source file) {
    pthread_mutex_lock(&live->lock);
    BufferEntry **link = &live->buffers;
    while (*link && strcmp((*link)->file.path, file.path) != 0)
        link = &(*link)->next;
    if (*link)
        remove_entry(link);
    if (file.bytes.data) {
        Arena *arena = arena_new();
        BufferEntry *entry = NEW(arena, BufferEntry);
        file.path = str_terminated(arena, str_of(file.path));
        file.bytes = str_copy(arena, file.bytes);
        *entry = (BufferEntry){arena, file, *link};
        *link = entry;
    }
    pthread_mutex_unlock(&live->lock);
}

void live_set_buffer(Live *live, const char *path, Str bytes) {
    put_buffer(live, (Source){path, bytes.data ? bytes : STR("")});
}

void live_drop_buffer(Live *live, const char *path) {
    put_buffer(live, (Source){path});
}

Sources live_read_buffers(Live *live, Arena *arena, const char *root) {
    Sources files = {0};
    pthread_mutex_lock(&live->lock);
    for (const BufferEntry *entry = live->buffers; entry; entry = entry->next) {
        // An editor may know the project by a path with links, and the file need not exist.
        const char *path = path_beneath(root, path_resolve_start(arena, entry->file.path));
        if (path)
            array_push(
                arena, &files,
                (Source){str_terminated(arena, str_of(path)), str_copy(arena, entry->file.bytes)});
    }
    pthread_mutex_unlock(&live->lock);
    return files;
}
