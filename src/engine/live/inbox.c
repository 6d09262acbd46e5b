#include "engine/live/inbox.h"

#include "os/file.h"

#include <string.h>

typedef struct Letter {
    Arena *arena; // that holds it
    OpenFile file;
    struct Letter *next;
} Letter;

void inbox_open(Inbox *inbox) {
    *inbox = (Inbox){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static void remove_letter(Letter **link) {
    Letter *letter = *link;
    *link = letter->next;
    arena_free(letter->arena);
}

void inbox_close(Inbox *inbox) {
    while (inbox->letters)
        remove_letter(&inbox->letters);
    pthread_mutex_destroy(&inbox->lock);
}

void inbox_put(Inbox *inbox, OpenFile file) {
    pthread_mutex_lock(&inbox->lock);
    Letter **link = &inbox->letters;
    while (*link && strcmp((*link)->file.path, file.path) != 0)
        link = &(*link)->next;
    if (*link)
        remove_letter(link);
    if (file.bytes.data) {
        Arena *arena = arena_new();
        Letter *letter = NEW(arena, Letter);
        file.path = str_terminated(arena, str_of(file.path));
        file.bytes = str_copy(arena, file.bytes);
        *letter = (Letter){arena, file, *link};
        *link = letter;
    }
    pthread_mutex_unlock(&inbox->lock);
}

// An editor may know the project by a path with links, and the file need not exist.
static const char *real_path(Arena *arena, const char *path) {
    const char *real;
    if (!path_resolve(arena, path, &real))
        return real;
    if (path[0] != '/' || !*path_name(path))
        return path;
    return path_join(arena, real_path(arena, path_folder(arena, path)), path_name(path));
}

OpenFiles inbox_read(Inbox *inbox, Arena *arena, const char *root) {
    OpenFiles files = {0};
    pthread_mutex_lock(&inbox->lock);
    for (const Letter *letter = inbox->letters; letter; letter = letter->next) {
        const char *path = path_beneath(root, real_path(arena, letter->file.path));
        if (path)
            array_push(arena, &files,
                       (OpenFile){str_terminated(arena, str_of(path)),
                                  str_copy(arena, letter->file.bytes)});
    }
    pthread_mutex_unlock(&inbox->lock);
    return files;
}
