// The descriptors of a held process. All that is written, to whatever file, counts as printed, and
// each call reads from where the test had got to.
#include "calling.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_DESCRIPTORS = 256,
    LARGEST_COPY = 1 << 20,
    SHOWN_BYTES = 4000,
    WRITER_MILLISECONDS = 200, // for one that feeds stdin to finish
};

// A file that calls read.
typedef struct {
    int descriptor;
    off_t offset, size;
    bool is_written; // too, so each call gets a copy
} ReadFile;

struct Streams {
    int printed, errors;
    ReadFile files[MOST_DESCRIPTORS];
    size_t count;
};

// Above all that are replaced.
static int new_file(void) {
    int file = memfd_create("stream", MFD_CLOEXEC);
    int moved = fcntl(file, F_DUPFD_CLOEXEC, MOST_DESCRIPTORS);
    close(file);
    return moved;
}

static void replace(int descriptor, int file) {
    dup2(file, descriptor);
    close(file);
}

static void take_copy(const ReadFile *file) {
    int copy = new_file();
    sendfile(copy, file->descriptor, &(off_t){0}, (size_t)file->size);
    lseek(copy, file->offset, SEEK_SET);
    replace(file->descriptor, copy);
}

// One that is too large to copy gets an offset of its own.
static void make_private(const ReadFile *file) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file->descriptor);
    if (file->size <= LARGEST_COPY) {
        take_copy(file);
        return;
    }
    replace(file->descriptor, open(path, O_RDONLY | O_CLOEXEC));
    lseek(file->descriptor, file->offset, SEEK_SET);
}

void darn_streams_drain_input(void) {
    struct stat facts;
    if (fstat(STDIN_FILENO, &facts) != 0 || !S_ISFIFO(facts.st_mode))
        return;
    int copy = new_file();
    char bytes[4096];
    for (ssize_t got, size = 0; size < LARGEST_COPY; size += got)
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, WRITER_MILLISECONDS) <= 0 ||
            (got = read(STDIN_FILENO, bytes, sizeof bytes)) <= 0 ||
            write(copy, bytes, (size_t)got) < 0)
            break;
    lseek(copy, 0, SEEK_SET);
    replace(STDIN_FILENO, copy);
}

// The worker's own are files in memory.
static bool is_in_memory(int descriptor) {
    return fcntl(descriptor, F_GET_SEALS) >= 0 && fcntl(descriptor, F_GETFD) & FD_CLOEXEC;
}

// Says whether what is written to it should count as printed.
static bool detach(Streams *self, int descriptor, int nowhere) {
    struct stat facts;
    int mode = fcntl(descriptor, F_GETFL) & O_ACCMODE;
    if (fstat(descriptor, &facts) != 0 || S_ISDIR(facts.st_mode))
        return false;
    bool is_input = descriptor == STDIN_FILENO;
    bool is_output = descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO || mode == O_WRONLY;
    if (is_output || !S_ISREG(facts.st_mode) || (facts.st_nlink == 0 && is_in_memory(descriptor)) ||
        (mode == O_RDWR && facts.st_size > LARGEST_COPY)) {
        dup2(nowhere, descriptor);
        return !is_input && mode != O_RDONLY;
    }
    ReadFile *file = &self->files[self->count++];
    *file = (ReadFile){descriptor, lseek(descriptor, 0, SEEK_CUR), facts.st_size,
                       mode == O_RDWR && !is_input};
    make_private(file);
    return false;
}

Streams *darn_streams_detach(Memory *memory) {
    Streams *self = darn_scratch(memory, sizeof *self);
    bool prints[MOST_DESCRIPTORS];
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int i = 0; i < MOST_DESCRIPTORS; i++)
        prints[i] = i != nowhere && detach(self, i, nowhere);
    close(nowhere);
    fflush(NULL);
    self->printed = new_file();
    self->errors = new_file();
    for (int i = 0; i < MOST_DESCRIPTORS; i++)
        if (prints[i])
            dup2(i == STDERR_FILENO ? self->errors : self->printed, i);
    for (ReadFile *file = self->files; file < self->files + self->count; file++) {
        file->offset = lseek(file->descriptor, 0, SEEK_CUR);
        file->size = lseek(file->descriptor, 0, SEEK_END);
    }
    darn_output = self->printed;
    return self;
}

static void empty(int file) {
    if (lseek(file, 0, SEEK_END) > 0 && ftruncate(file, 0) == 0)
        lseek(file, 0, SEEK_SET);
}

void darn_streams_renew(Streams *streams) {
    empty(streams->printed);
    empty(streams->errors);
    for (const ReadFile *file = streams->files; file < streams->files + streams->count; file++)
        if (file->is_written)
            take_copy(file);
        else
            lseek(file->descriptor, file->offset, SEEK_SET);
}

// As in "list.c:12:5: runtime error: ". An interpreter has the same words for its own scripts.
static bool has_sanitizer_report(const char *text, size_t size) {
    static const char words[] = ": runtime error: ";
    const char *end = text + size;
    for (const char *at = text; (at = memmem(at, (size_t)(end - at), words, strlen(words))); at++) {
        const char *place = at;
        while (place > text && (place[-1] == ':' || (place[-1] >= '0' && place[-1] <= '9')))
            place--;
        if (place < at && place - text >= 2 && place[-2] == '.' &&
            (place[-1] == 'c' || place[-1] == 'h'))
            return true;
    }
    return false;
}

// The rest of a long text still counts, through its hash.
static void report(Memory *memory, Json *json, const char *key, int file) {
    enum { MOST_READ = 16 << 20, NOTE_SIZE = 64 };
    if (lseek(file, 0, SEEK_END) <= 0)
        return;
    char *text = darn_reserve(memory, MOST_READ);
    ssize_t got = pread(file, text, MOST_READ, 0);
    size_t size = got > 0 ? (size_t)got : 0;
    if (has_sanitizer_report(text, size))
        darn_fault("has undefined behaviour");
    if (size > SHOWN_BYTES)
        size = SHOWN_BYTES + (size_t)snprintf(text + SHOWN_BYTES, NOTE_SIZE,
                                              "... (%zu bytes, hash %08x)", size,
                                              (unsigned)darn_hash(0, text, size));
    darn_json_format(json, "\"%s\":", key);
    darn_json_text(json, text, size);
    darn_json_add(json, ",");
}

void darn_streams_report(const Streams *streams, Memory *memory, Json *json) {
    fflush(NULL);
    for (const ReadFile *file = streams->files; file < streams->files + streams->count; file++)
        if (file->is_written && lseek(file->descriptor, 0, SEEK_END) > file->size)
            sendfile(streams->printed, file->descriptor, &(off_t){file->size}, LARGEST_COPY);
    report(memory, json, "printed", streams->printed);
    report(memory, json, "errors", streams->errors);
}
