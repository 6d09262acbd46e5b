#include "inspect.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    WORD = sizeof(uint64_t),
    LARGEST_BLOCK = 1 << 20,
    LARGEST_STACK = 64 << 20,
    SHADOW_OF_FREED = 0xfd,
};

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the sanitizer's names
extern const char *__asan_region_is_poisoned(const void *start, size_t size) __attribute__((weak));
extern void __asan_get_shadow_mapping(size_t *scale, size_t *offset) __attribute__((weak));
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void darn_memory_open(Memory *memory) {
    *memory = (Memory){mmap(NULL, SCRATCH_SIZE, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)};
    if (memory->start == MAP_FAILED)
        _exit(1);
    madvise(memory->start, SCRATCH_SIZE, MADV_NOHUGEPAGE);
}

void darn_memory_close(Memory *memory) {
    munmap(memory->start, SCRATCH_SIZE);
}

void darn_memory_forget(Memory *memory) {
    memset(memory->readable, 0, sizeof memory->readable);
}

void *darn_reserve(Memory *memory, size_t size) {
    enum { ALIGNMENT = 16 };
    char *start = memory->start + memory->used;
    if (size > SCRATCH_SIZE - memory->used)
        _exit(1);
    memory->used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return start;
}

void *darn_scratch(Memory *memory, size_t size) {
    return memset(darn_reserve(memory, size), 0, size);
}

bool darn_has_sanitizer(void) {
    return __asan_region_is_poisoned != NULL;
}

// The kernel reads the mask before it finds that the request makes no sense.
static bool is_mapped(Memory *memory, uintptr_t address) {
    uintptr_t page = address / PAGE * PAGE;
    uintptr_t *known = &memory->readable[address / PAGE % KNOWN_PAGES];
    if (page && *known != page && syscall(SYS_rt_sigprocmask, -1L, page, NULL, (size_t)WORD) != 0 &&
        errno == EINVAL)
        *known = page;
    return page && *known == page;
}

size_t darn_readable(Memory *memory, const char *address, size_t most) {
    size_t size = 0;
    while (size < most && is_mapped(memory, (uintptr_t)address + size)) {
        size_t part = PAGE - ((uintptr_t)address + size) % PAGE;
        part = part < most - size ? part : most - size;
        const char *end =
            darn_has_sanitizer() ? __asan_region_is_poisoned(address + size, part) : NULL;
        if (end)
            return (size_t)(end - address);
        size += part;
    }
    return size;
}

size_t darn_block_size(Memory *memory, const char *address) {
    if (!darn_has_sanitizer() || !is_mapped(memory, (uintptr_t)address) ||
        !__asan_region_is_poisoned(address - 1, 1))
        return 0;
    size_t size = darn_readable(memory, address, LARGEST_BLOCK);
    return size < LARGEST_BLOCK && __asan_region_is_poisoned(address + size, 1) ? size : 0;
}

// glibc, as run/project/checks.c tunes it, fills a block that is freed and may link it into a list.
static bool looks_freed(Memory *memory, const char *address) {
    enum { HEADER = 2 * WORD };
    const char *links[2];
    if ((uintptr_t)address % HEADER || darn_readable(memory, address, HEADER) < HEADER)
        return false;
    memcpy((void *)links, address, sizeof links);
    const char *chunk = address - HEADER;
    return memcmp(address, "\xa5\xa5\xa5\xa5\xa5\xa5\xa5\xa5", WORD) == 0 ||
           (darn_readable(memory, links[1], HEADER + WORD) == HEADER + WORD &&
            memcmp(links[1] + HEADER, (const void *)&chunk, WORD) == 0);
}

bool darn_is_freed(Memory *memory, const char *address) {
    size_t scale;
    size_t offset;
    // A program has glibc's malloc where only a library of it has the sanitizer.
    bool is_freed = looks_freed(memory, address) && !darn_is_on_stack(address) &&
                    !darn_block_size(memory, address);
    if (is_freed || !__asan_get_shadow_mapping)
        return is_freed;
    __asan_get_shadow_mapping(&scale, &offset);
    uintptr_t shadow = ((uintptr_t)address >> scale) + offset;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return is_mapped(memory, shadow) && *(const unsigned char *)shadow == SHADOW_OF_FREED;
}

// The kernel tries to write there.
bool darn_is_writable(char *address) {
    volatile uint64_t *word = (uint64_t *)(address - (uintptr_t)address % WORD);
    uint64_t saved = *word;
    if (syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, word, (size_t)WORD) != 0)
        return false;
    *word = saved;
    return true;
}

bool darn_is_on_stack(const char *address) {
    return getauxval(AT_RANDOM) - (uintptr_t)address < LARGEST_STACK;
}

// A program that is not position-independent lies low, with its heap after it.
static bool may_be_address(uint64_t word) {
    static uint64_t program;
    enum { LOW_PROGRAM_SIZE = 64 << 20 };
    program = program ? program : getauxval(AT_PHDR);
    return (word >> 46 && !(word >> 48)) || word - program < LOW_PROGRAM_SIZE;
}

bool darn_holds_address(Memory *memory, const char *bytes, size_t size) {
    for (size_t at = -(uintptr_t)bytes % WORD; at + WORD <= size; at += WORD) {
        uint64_t word = *(const uint64_t *)(bytes + at);
        if (word >> 32 && may_be_address(word) && is_mapped(memory, word))
            return true;
    }
    return false;
}

uint64_t darn_hash(uint64_t hash, const char *bytes, size_t size) {
    for (size_t at = 0; at < size; at += WORD) {
        uint64_t word = 0;
        bool is_whole = at + WORD <= size;
        if (is_whole)
            __builtin_memcpy(&word, bytes + at, WORD);
        for (size_t i = at; !is_whole && i < size; i++)
            word = word << 8 | (unsigned char)bytes[i];
        bool is_address = is_whole && may_be_address(word);
        hash = (hash + (is_address ? UINT64_MAX : word) + 1) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}
