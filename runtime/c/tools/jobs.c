// Preloaded into a parallel make, whose Makefile may not be safe for that. The order of the jobs
// makes no difference if each file of the project is written by one job, and read by the others
// only once that is done. Anything else is a race; see jobs.h.
#include "../jobs.h"
#include "../interpose.h"
#include "../names.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MOST_COLLISIONS = 256, MOST_LEVELS = 32, SEVERAL_JOBS = 1 };

static JobFile *files;
static char table[PATH_MAX], tree[PATH_MAX];
static bool is_make;
// This process's job is the last, after those that it is a part of. The first is the whole build.
static uint64_t jobs[MOST_LEVELS];
static size_t levels;

static const uint64_t empty_hash = 14695981039346656037U;

static uint64_t hash_more(uint64_t hash, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)text[i]) * 1099511628211U;
    return hash;
}

static uint32_t id_of(uint64_t hash) {
    return (uint32_t)(hash >> 32 ^ hash) | 2;
}

static bool is_own(uint32_t job) {
    for (size_t i = 0; i < levels; i++)
        if (job == id_of(jobs[i]))
            return true;
    return job == 0;
}

static void report_race(void) {
    syscall(SYS_unlinkat, AT_FDCWD, table, 0);
}

static JobFile *file_at(const char *path) {
    uint64_t hash = hash_more(empty_hash, path, strlen(path));
    for (uint64_t i = 0; i < MOST_COLLISIONS; i++) {
        JobFile *file = &files[(id_of(hash) / 4 + i) % JOB_FILES];
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&file->path, &found, hash) || found == hash)
            return file;
    }
    report_race();
    return files;
}

// A reader stands for the jobs that it is a part of. Each side leaves its mark before it looks for
// the other's, so one of two that overlap sees the race.
static void note_read(JobFile *file, uint32_t job) {
    uint32_t known = file->reader;
    while (known != job &&
           !atomic_compare_exchange_weak(&file->reader, &known, is_own(known) ? job : SEVERAL_JOBS))
        continue;
    uint32_t writer = file->writer;
    if (writer != job && !is_own(writer) && kill(file->writing_process, 0) == 0)
        report_race();
}

static void note_write(JobFile *file) {
    file->writing_process = getpid();
    uint32_t earlier = atomic_exchange(&file->writer, id_of(jobs[levels - 1]));
    if (!is_own(earlier) || !(file->is_makefile || is_own(file->reader)))
        report_race();
}

typedef enum { LOOKS, READS, WRITES } Use;

// make looks at a file on behalf of the job that would make it. It includes files that the compiler
// then writes anew, and removes intermediate ones.
static void note_use(const char *path, Use use) {
    JobFile *file = file_at(path);
    uint64_t own = jobs[levels - 1];
    if (!is_make && use == WRITES)
        note_write(file);
    else if (!is_make)
        note_read(file, id_of(own));
    else if (use == LOOKS)
        note_read(file, id_of(hash_more(hash_more(own, JOB_SEPARATOR, 1), path, strlen(path))));
    else if (use == READS)
        file->is_makefile = true;
}

// As make's `abspath` does. The path starts with a slash.
static void remove_dots(char *path) {
    char *end = path;
    for (const char *at = path; *at;) {
        size_t size = 1 + strcspn(at + 1, "/");
        if (size == strlen("/..") && strncmp(at, "/..", size) == 0)
            while (end > path && *--end != '/')
                continue;
        else if (strncmp(at, "/.", size) != 0)
            end = (char *)memmove(end, at, size) + size;
        at += size;
    }
    *end = '\0';
}

// darn's own files are made for jobs to share.
static bool is_in_tree(const char *path) {
    size_t size = strlen(tree);
    return strncmp(path, tree, size) == 0 && path[size] == '/' && !strstr(path, BUILD_FOLDER "/.");
}

static void note(int folder, const char *path, Use use) {
    if (!files || !path || strlen(path) >= PATH_MAX)
        return;
    int saved = errno;
    char whole[2 * PATH_MAX];
    char real[PATH_MAX];
    *whole = '\0';
    if (*path == '/' || name_folder(folder, whole)) {
        memcpy(whole + strlen(whole), path, strlen(path) + 1);
        remove_dots(whole);
    }
    if (is_in_tree(whole)) {
        note_use(whole, use);
        if (use == READS && realpath(whole, real) && strcmp(real, whole) != 0)
            note_use(real, use);
    }
    errno = saved;
}

static Use use_by_flags(const void *flags) {
    return (NUMBER(flags) & O_ACCMODE) == O_RDONLY ? READS : WRITES;
}

static Use use_by_mode(const char *mode) {
    return *mode == 'r' && !strchr(mode, '+') ? READS : WRITES;
}

static void take_jobs(const char *text) {
    jobs[levels++] = empty_hash;
    for (size_t size; *text && levels < MOST_LEVELS; text += size, levels++) {
        size = 1 + strcspn(text + 1, JOB_SEPARATOR);
        jobs[levels] = hash_more(jobs[levels - 1], text, size);
    }
}

__attribute__((constructor)) static void start(void) {
    int saved = errno;
    const char *path = getenv(JOBS_VARIABLE);
    const char *root = getenv(WITNESS_TREE_VARIABLE);
    const char *job = getenv(JOB_VARIABLE);
    if (!path || !root)
        return;
    snprintf(table, sizeof table, "%s", path);
    snprintf(tree, sizeof tree, "%s", root);
    int file = open_directly(path, O_RDWR);
    void *mapped =
        mmap(NULL, JOB_FILES * sizeof *files, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED) {
        report_race();
        _exit(1);
    }
    close(file);
    take_jobs(job ? job : "");
    is_make = strcmp(program_invocation_short_name, "make") == 0 ||
              strcmp(program_invocation_short_name, "gmake") == 0;
    files = mapped;
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        note(AT_FDCWD, program, READS);
    errno = saved;
}

WATCH_BOTH(open, note(AT_FDCWD, a, use_by_flags(b)))
WATCH_BOTH(openat, note(NUMBER(a), b, use_by_flags(c)))
WATCH_BOTH(creat, note(AT_FDCWD, a, WRITES))
WATCH_BOTH(fopen, note(AT_FDCWD, a, use_by_mode(b)))
WATCH_BOTH(freopen, note(AT_FDCWD, a, use_by_mode(b)))
WATCH(__open_2, note(AT_FDCWD, a, use_by_flags(b)))
WATCH(__open64_2, note(AT_FDCWD, a, use_by_flags(b)))
WATCH(__openat_2, note(NUMBER(a), b, use_by_flags(c)))
WATCH(__openat64_2, note(NUMBER(a), b, use_by_flags(c)))
WATCH_BOTH(stat, note(AT_FDCWD, a, LOOKS))
WATCH_BOTH(lstat, note(AT_FDCWD, a, LOOKS))
WATCH_BOTH(fstatat, note(NUMBER(a), b, LOOKS))
WATCH_BOTH(__xstat, note(AT_FDCWD, b, LOOKS))
WATCH_BOTH(__lxstat, note(AT_FDCWD, b, LOOKS))
WATCH_BOTH(__fxstatat, note(NUMBER(b), c, LOOKS))
WATCH(statx, note(NUMBER(a), b, LOOKS))
WATCH(access, note(AT_FDCWD, a, LOOKS))
WATCH(faccessat, note(NUMBER(a), b, LOOKS))
WATCH(rename, (note(AT_FDCWD, a, WRITES), note(AT_FDCWD, b, WRITES)))
WATCH(renameat, (note(NUMBER(a), b, WRITES), note(NUMBER(c), d, WRITES)))
WATCH(renameat2, (note(NUMBER(a), b, WRITES), note(NUMBER(c), d, WRITES)))
WATCH(link, (note(AT_FDCWD, a, READS), note(AT_FDCWD, b, WRITES)))
WATCH(linkat, (note(NUMBER(a), b, READS), note(NUMBER(c), d, WRITES)))
WATCH(symlink, note(AT_FDCWD, b, WRITES))
WATCH(symlinkat, note(NUMBER(b), c, WRITES))
WATCH(unlink, note(AT_FDCWD, a, WRITES))
WATCH(unlinkat, note(NUMBER(a), b, WRITES))
WATCH(remove, note(AT_FDCWD, a, WRITES))
