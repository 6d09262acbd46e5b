// Looking at the program's memory through pointers that may be wild, and the runtime's own memory
// for that, which leaves the program's heap alone.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { KNOWN_PAGES = 64, SCRATCH_SIZE = 64 << 20 };

// What it has learnt of the program's mappings must be forgotten once the program has run on.
typedef struct {
    char *start; // of SCRATCH_SIZE bytes
    size_t used;
    const char *frame; // of the hooked function: what lies below it on the stack is gone
    uintptr_t readable[KNOWN_PAGES];
} Memory;

void darn_memory_open(Memory *memory);
void darn_memory_close(Memory *memory);
void darn_memory_forget(Memory *memory);
// Both are valid until the memory is closed. The second is zeroed.
void *darn_reserve(Memory *memory, size_t size);
void *darn_scratch(Memory *memory, size_t size);

bool darn_has_sanitizer(void);
// How many of the first `most` bytes can be read.
size_t darn_readable(Memory *memory, const char *address, size_t most);
// The size of the block that starts at the address; 0 unless AddressSanitizer knows it.
size_t darn_block_size(Memory *memory, const char *address);
bool darn_is_freed(Memory *memory, const char *address);
// Only for a readable address, in a process with one thread.
bool darn_is_writable(char *address);
bool darn_is_on_stack(const char *address);
// Whether any aligned word is an address, and so may differ from one build to the next.
bool darn_holds_address(Memory *memory, const char *bytes, size_t size);
// Goes on from `hash`, and takes all addresses for equal.
uint64_t darn_hash(uint64_t hash, const char *bytes, size_t size);
