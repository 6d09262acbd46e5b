// The unsaved buffers, as another thread reports them.
#pragma once

#include "text/source.h"

#include <pthread.h>

typedef struct {
    const char *path;
    Str bytes;
} OpenFile;

typedef Array(OpenFile) OpenFiles;

typedef struct {
    pthread_mutex_t lock;
    struct Letter *letters;
} Inbox;

void inbox_open(Inbox *inbox);
void inbox_close(Inbox *inbox);

// Replaces the buffer of that absolute path; with NULL bytes, drops it.
void inbox_put(Inbox *inbox, OpenFile file);
// Copies of the buffers beneath `root`, with paths relative to it.
OpenFiles inbox_read(Inbox *inbox, Arena *arena, const char *root);
