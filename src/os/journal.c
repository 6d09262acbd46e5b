#include "os/journal.h"

#include "os/descriptor.h"
#include "os/file.h"

#include <fcntl.h>

Error *journal_open(Arena *arena, const char *path, Journal *journal) {
    // A pipe that nobody reads then fails, where it would hold up the caller.
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600);
    if (descriptor < 0)
        return file_error(arena, "write", path);
    *journal = (Journal){path, descriptor};
    return NULL;
}

void journal_close(Journal *journal) {
    if (journal->path)
        descriptor_close(&journal->descriptor);
    journal->path = NULL;
}

Error *journal_append(Arena *arena, const Journal *journal, Str bytes) {
    return descriptor_write(journal->descriptor, bytes) ? NULL
                                                        : file_error(arena, "write", journal->path);
}
