// A trial that shares the server's memory needs no new page tables and takes no page faults, which
// are most of the cost of a fork. Afterwards, the memory is put back from a copy.
#include "runtime.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_REGIONS = 64,
    MAX_MAPPINGS = 512,
    MAX_BYTES = 1 << 20,     // beyond this, copying costs as much as a fork
    LEAST_ZEROS = 256 << 10, // that are dropped rather than copied
    MOST_ZEROS = 64 << 20,   // in a mapping that is searched for them
    WARM_STACK = 16 << 10,   // kept mapped, and cleared by hand
    MAX_STACK = 64 << 20,
    STACK_MARGIN = 16 << 10,
};

typedef struct {
    char *start;
    size_t size;
} Region;

struct DarnSnapshot {
    Region regions[MAX_REGIONS];
    size_t region_count, size;
    Region
        dropped[MAX_REGIONS]; // all zeros, which the kernel gives anew; the first is of the stack
    size_t dropped_count;
    Region gaps[MAX_MAPPINGS]; // between the mappings
    size_t gap_count;
    long heap_end;
    int statm;
    long pages;
    char bytes[MAX_BYTES];
};

void *darn_map_shared(size_t size) {
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        _exit(1);
    return memory;
}

static long mapped_pages(int statm) {
    char text[32] = "";
    return pread(statm, text, sizeof text - 1, 0) > 0 ? strtol(text, NULL, 10) : -1;
}

// NOLINTNEXTLINE(readability-non-const-parameter): restoring writes through `start`
static bool add_region(DarnSnapshot *snapshot, char *start, const char *end) {
    size_t size = (size_t)(end - start);
    if (snapshot->region_count == MAX_REGIONS || size > MAX_BYTES - snapshot->size)
        return false;
    snapshot->regions[snapshot->region_count++] = (Region){start, size};
    snapshot->size += size;
    return true;
}

// Grows the stack's mapping to its limit now, so that deep recursion does not change the size of
// the address space later.
static bool add_stack(DarnSnapshot *snapshot, char *live, char *end) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur > MAX_STACK)
        return false;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *bottom = end - limit.rlim_cur / page * page;
    // madvise rounds up to whole pages, and must not reach the warm part.
    char *warm = live - WARM_STACK - (uintptr_t)(live - WARM_STACK) % page;
    // A system call fails, where a plain write would crash, if the stack cannot grow that far.
    if (warm < bottom + STACK_MARGIN || syscall(SYS_getcwd, bottom, page) < 0)
        return false;
    snapshot->dropped[0] = (Region){bottom, (size_t)(warm - bottom)};
    madvise(bottom, snapshot->dropped[0].size, MADV_DONTNEED);
    return add_region(snapshot, warm, end);
}

// Large static arrays are still empty, and a trial touches little of them.
static bool add_anonymous(DarnSnapshot *snapshot, char *start, char *end) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *kept = start;
    for (char *zeros = start, *at = start; end - start <= MOST_ZEROS && at <= end; at += page) {
        if (at < end && *at == 0 && memcmp(at, at + 1, page - 1) == 0)
            continue;
        size_t size = (size_t)(at - zeros);
        if (size >= LEAST_ZEROS && snapshot->dropped_count < MAX_REGIONS) {
            if (!add_region(snapshot, kept, zeros))
                return false;
            madvise(zeros, size, MADV_NOHUGEPAGE);
            madvise(zeros, size, MADV_DONTNEED);
            snapshot->dropped[snapshot->dropped_count++] = (Region){zeros, size};
            kept = at;
        }
        zeros = at + page;
    }
    return add_region(snapshot, kept, end);
}

// NOLINTNEXTLINE(readability-non-const-parameter): restoring unmaps `start`
static void add_gap(DarnSnapshot *snapshot, char *start, const char *end) {
    if (start < end && snapshot->gap_count < MAX_MAPPINGS)
        snapshot->gaps[snapshot->gap_count++] = (Region){start, (size_t)(end - start)};
}

// NOLINTBEGIN(performance-no-int-to-ptr): the addresses come as text
static bool add_regions(DarnSnapshot *snapshot, char *stack) {
    char *maps = snapshot->bytes;
    size_t size = 0;
    int file = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    for (ssize_t got; (got = read(file, maps + size, MAX_BYTES - 1 - size)) > 0;)
        size += (size_t)got;
    close(file);
    char *mapped = NULL; // the end of the last mapping
    snapshot->dropped_count = 1;
    for (char *line = maps, *next; (next = strchr(line, '\n')); line = next + 1) {
        char *start = (char *)strtoul(line, &line, 16);
        char *end = (char *)strtoul(line + 1, &line, 16);
        bool is_stack = start <= stack && stack < end;
        bool is_anonymous = !memchr(line, '/', (size_t)(next - line));
        if (line[2] == 'w' && line[4] == 'p' &&
            !(is_stack       ? add_stack(snapshot, stack, end)
              : is_anonymous ? add_anonymous(snapshot, start, end)
                             : add_region(snapshot, start, end)))
            return false;
        add_gap(snapshot, mapped, is_stack ? snapshot->dropped[0].start : start);
        mapped = end;
    }
    return snapshot->dropped[0].size > 0;
}
// NOLINTEND(performance-no-int-to-ptr)

DarnSnapshot *darn_snapshot_take(char *stack) {
    DarnSnapshot *snapshot = darn_map_shared(sizeof *snapshot);
    snapshot->statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (snapshot->statm < 0 || !add_regions(snapshot, stack))
        return NULL;
    // With all of malloc's memory in the heap, moving the heap's end back frees it.
    mallopt(M_MMAP_MAX, 0);
    snapshot->heap_end = syscall(SYS_brk, 0);
    snapshot->pages = mapped_pages(snapshot->statm);
    char *to = snapshot->bytes;
    for (size_t i = 0; i < snapshot->region_count; i++)
        to = mempcpy(to, snapshot->regions[i].start, snapshot->regions[i].size);
    return snapshot;
}

bool darn_snapshot_restore(const DarnSnapshot *snapshot) {
    syscall(SYS_brk, snapshot->heap_end);
    for (size_t i = 0; i < snapshot->dropped_count; i++)
        madvise(snapshot->dropped[i].start, snapshot->dropped[i].size, MADV_DONTNEED);
    const char *from = snapshot->bytes;
    for (size_t i = 0; i < snapshot->region_count; i++) {
        memcpy(snapshot->regions[i].start, from, snapshot->regions[i].size);
        from += snapshot->regions[i].size;
    }
    if (mapped_pages(snapshot->statm) == snapshot->pages)
        return true;
    // Such as a thread's stack, a locale or a library. Nothing that has been put back knows of it.
    for (size_t i = 0; i < snapshot->gap_count; i++)
        munmap(snapshot->gaps[i].start, snapshot->gaps[i].size);
    return mapped_pages(snapshot->statm) == snapshot->pages;
}
