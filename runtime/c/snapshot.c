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
    MAX_BYTES = 1 << 20,   // beyond this, copying costs as much as a fork
    WARM_STACK = 16 << 10, // kept mapped, and cleared by hand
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
    Region cold_stack;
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
    snapshot->cold_stack = (Region){bottom, (size_t)(warm - bottom)};
    madvise(bottom, snapshot->cold_stack.size, MADV_DONTNEED);
    return add_region(snapshot, warm, end);
}

// NOLINTBEGIN(performance-no-int-to-ptr): the addresses come as text
static bool add_regions(DarnSnapshot *snapshot, char *stack) {
    char *maps = snapshot->bytes;
    size_t size = 0;
    int file = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    for (ssize_t got; (got = read(file, maps + size, MAX_BYTES - 1 - size)) > 0;)
        size += (size_t)got;
    close(file);
    for (char *line = maps, *next; (next = strchr(line, '\n')); line = next + 1) {
        char *start = (char *)strtoul(line, &line, 16);
        char *end = (char *)strtoul(line + 1, &line, 16);
        if (line[2] != 'w' || line[4] != 'p')
            continue;
        bool is_stack = start <= stack && stack < end;
        if (!(is_stack ? add_stack(snapshot, stack, end) : add_region(snapshot, start, end)))
            return false;
    }
    return snapshot->cold_stack.size > 0;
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
    madvise(snapshot->cold_stack.start, snapshot->cold_stack.size, MADV_DONTNEED);
    const char *from = snapshot->bytes;
    for (size_t i = 0; i < snapshot->region_count; i++) {
        memcpy(snapshot->regions[i].start, from, snapshot->regions[i].size);
        from += snapshot->regions[i].size;
    }
    return mapped_pages(snapshot->statm) == snapshot->pages;
}
