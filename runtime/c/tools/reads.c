// Preloaded into a build that may be cached. It lists every path that the build looks at, whether
// anything is there or not, with the programs that it runs and their libraries.
#include "../reads.h"
#include "../interpose.h"
#include "../names.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_COLLISIONS = 256, MOST_SEGMENTS = 32 };

// Another library's constructor may run before this one's.
static Reads *the_reads(void) {
    static Reads *reads;
    const char *path = reads ? NULL : getenv(READS_VARIABLE);
    int file = path ? open_directly(path, O_RDWR | O_CREAT) : -1;
    if (file < 0)
        return reads;
    void *mapped = ftruncate(file, sizeof *reads) == 0
                       ? mmap(NULL, sizeof *reads, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    close(file);
    return reads = mapped == MAP_FAILED ? NULL : mapped;
}

static void give_up(void) {
    if (the_reads())
        the_reads()->is_partial = true;
}

static bool is_new(Reads *reads, const char *entry) {
    uint64_t hash = 14695981039346656037U;
    for (; *entry; entry++)
        hash = (hash ^ (unsigned char)*entry) * 1099511628211U;
    for (uint64_t i = 0; i < MOST_COLLISIONS; i++) {
        uint64_t found = __sync_val_compare_and_swap(
            &reads->seen[((hash >> 32) + hash + i) % READS_SLOTS], 0, hash);
        if (found == 0 || found == hash)
            return found == 0;
    }
    give_up();
    return false;
}

// Nothing can be preloaded into a program that names no loader.
static bool is_static(const char *path) {
    ElfW(Ehdr) header = {0};
    ElfW(Phdr) segments[MOST_SEGMENTS] = {0};
    int file = open_directly(path, O_RDONLY | O_NONBLOCK);
    if (file < 0)
        return false;
    bool is_elf = pread(file, &header, sizeof header, 0) > 0 &&
                  memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                  pread(file, segments, sizeof segments, (off_t)header.e_phoff) > 0;
    close(file);
    for (size_t i = 0; i < MOST_SEGMENTS && i < header.e_phnum; i++)
        if (segments[i].p_type == PT_INTERP)
            return false;
    return is_elf;
}

static void append(Reads *reads, const char *entry) {
    size_t size = strlen(entry) + 1;
    uint64_t at = __sync_fetch_and_add(&reads->used, size);
    if (at + size > READS_TEXT || (*entry == READ_RUNS && is_static(entry + 1)))
        give_up();
    else
        memcpy(reads->text + at, entry, size);
}

// The shim unsets its variable for the compiler.
static void note(ReadKind kind, int folder, const char *path) {
    int saved = errno;
    Reads *reads = path && *path && strlen(path) < PATH_MAX ? the_reads() : NULL;
    char entry[2 * PATH_MAX + 1];
    entry[0] = (char)(kind == READ_OPENS && !getenv(SHIM_VARIABLE) ? READ_COMPILES : kind);
    entry[1] = '\0';
    if (reads && (*path == '/' || name_folder(folder, entry + 1))) {
        memcpy(entry + strlen(entry), path, strlen(path) + 1);
        if (is_new(reads, entry))
            append(reads, entry);
    }
    errno = saved;
}

// Notes `name` in each folder of a list such as PATH.
static void note_each(ReadKind kind, const char *folders, const char *name) {
    while (folders) {
        char path[PATH_MAX];
        int size = (int)strcspn(folders, ":");
        snprintf(path, sizeof path, "%.*s/%s", size ? size : 1, size ? folders : ".", name);
        note(kind, AT_FDCWD, path);
        folders = folders[size] ? folders + size + 1 : NULL;
    }
}

static void note_start(const char *program, bool searches, char **environment) {
    int found = 0;
    for (char **setting = environment; setting && *setting; setting++)
        found += strncmp(*setting, READS_VARIABLE "=", sizeof READS_VARIABLE) == 0 ||
                 (strncmp(*setting, "LD_PRELOAD=", strlen("LD_PRELOAD=")) == 0 &&
                  strstr(*setting, "/reads.so"));
    if (found < 2)
        give_up();
    if (searches && !strchr(program, '/'))
        note_each(READ_RUNS, getenv("PATH"), program);
    else
        note(READ_RUNS, AT_FDCWD, program);
}

static int note_library(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size, (void)context;
    if (strchr(library->dlpi_name, '/'))
        note(READ_LOOKS, AT_FDCWD, library->dlpi_name);
    return 0;
}

// At the end too, for the libraries that were opened since.
__attribute__((constructor, destructor)) static void note_program(void) {
    int saved = errno;
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        note(READ_LOOKS, AT_FDCWD, program);
    note(READ_LOOKS, AT_FDCWD, "/etc/ld.so.cache");
    note_each(READ_OPENS, getenv("LD_LIBRARY_PATH"), ".");
    dl_iterate_phdr(note_library, NULL);
    errno = saved;
}

WATCH_BOTH(open, note(READ_OPENS, AT_FDCWD, a))
WATCH_BOTH(openat, note(READ_OPENS, NUMBER(a), b))
WATCH_BOTH(fopen, note(READ_OPENS, AT_FDCWD, a))
WATCH_BOTH(freopen, note(READ_OPENS, AT_FDCWD, a))
WATCH_BOTH(scandir, note(READ_OPENS, AT_FDCWD, a))
WATCH(opendir, note(READ_OPENS, AT_FDCWD, a))
WATCH(__open_2, note(READ_OPENS, AT_FDCWD, a))
WATCH(__open64_2, note(READ_OPENS, AT_FDCWD, a))
WATCH(__openat_2, note(READ_OPENS, NUMBER(a), b))
WATCH(__openat64_2, note(READ_OPENS, NUMBER(a), b))
WATCH_BOTH(stat, note(READ_LOOKS, AT_FDCWD, a))
WATCH_BOTH(lstat, note(READ_LOOKS, AT_FDCWD, a))
WATCH_BOTH(fstatat, note(READ_LOOKS, NUMBER(a), b))
WATCH_BOTH(__xstat, note(READ_LOOKS, AT_FDCWD, b))
WATCH_BOTH(__lxstat, note(READ_LOOKS, AT_FDCWD, b))
WATCH_BOTH(__fxstatat, note(READ_LOOKS, NUMBER(b), c))
WATCH(statx, note(READ_LOOKS, NUMBER(a), b))
WATCH(access, note(READ_LOOKS, AT_FDCWD, a))
WATCH(eaccess, note(READ_LOOKS, AT_FDCWD, a))
WATCH(euidaccess, note(READ_LOOKS, AT_FDCWD, a))
WATCH(faccessat, note(READ_LOOKS, NUMBER(a), b))
WATCH(execve, note_start(a, false, c))
WATCH(execv, note_start(a, false, environ))
WATCH(execvp, note_start(a, true, environ))
WATCH(execvpe, note_start(a, true, c))
WATCH(posix_spawn, note_start(b, false, f))
WATCH(posix_spawnp, note_start(b, true, f))
