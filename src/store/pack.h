// Numbers and texts as the bytes of an entry. Any bytes are safe to read.
#pragma once

#include "base/str.h"

// A small number takes few bytes.
void pack_number(Buffer *out, uint64_t number);
void pack_bytes(Buffer *out, Str bytes);
// Takes NULL.
void pack_string(Buffer *out, const char *string);

// Start one as `Unpacker in = {bytes}`. What is read from it points into those bytes.
typedef struct {
    Str rest;
    bool has_failed; // something was not as expected; all that is read is then zero or empty
} Unpacker;

uint64_t unpack_number(Unpacker *in);
// Fails unless the number is less than `limit`.
size_t unpack_below(Unpacker *in, size_t limit);
// How many items follow. Fails when fewer bytes do.
size_t unpack_count(Unpacker *in);
// A NUL follows them.
Str unpack_bytes(Unpacker *in);
const char *unpack_string(Unpacker *in);
