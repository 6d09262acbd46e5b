#include "sandbox/permits.h"

#include "sandbox/bounds.h"

#include <unistd.h>

Permits permits_with_defaults(Permits permits) {
    uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    if (permits.memory == 0)
        permits.memory = (size_t)MIN(machine / 2, DEFAULT_MEMORY);
    if (permits.disk == 0)
        permits.disk = DEFAULT_DISK;
    if (permits.processes == 0)
        permits.processes = DEFAULT_PROCESSES;
    return permits;
}

const char *size_text(Arena *arena, size_t bytes) {
    return bytes % (1U << 30) ? format(arena, "%zu MB", bytes >> 20)
                              : format(arena, "%zu GB", bytes >> 30);
}
