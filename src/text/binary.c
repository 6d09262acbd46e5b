#include "text/binary.h"

#include <string.h>
#include <zlib.h>

enum { GROUP_BYTES = 4, GROUP_DIGITS = 5, BEST_COMPRESSION_RATIO = 1032, UNSTATED_COPY = 1 << 16 };

static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                             "!#$%&()*+-;<=>?@^_`{|}~";

// -1 for what is no digit.
static int digit_value(char digit) {
    const char *found = memchr(digits, digit, sizeof digits - 1);
    return found ? (int)(found - digits) : -1;
}

// The line's first letter counts its bytes, from "A" for 1 to "z" for 52.
bool binary_read_line(Str line, Buffer *packed) {
    int count = line.size ? digit_value(line.data[0]) - digit_value('9') : 0;
    if (count < 1 || count > digit_value('z') - digit_value('9') ||
        line.size != 1 + ((size_t)count + GROUP_BYTES - 1) / GROUP_BYTES * GROUP_DIGITS)
        return false;
    for (size_t at = 1; at < line.size;) {
        uint64_t group = 0;
        for (int i = 0; i < GROUP_DIGITS; i++) {
            int value = digit_value(line.data[at++]);
            group = group * (sizeof digits - 1) + (uint64_t)value;
            if (value < 0 || group > UINT32_MAX)
                return false;
        }
        for (int shift = 24; shift >= 0 && count > 0; shift -= 8, count--)
            buffer_add_byte(packed, (char)(group >> shift));
    }
    return true;
}

static bool take_byte(Str *rest, uint8_t *byte) {
    if (rest->size == 0)
        return false;
    *byte = (uint8_t)rest->data[0];
    *rest = str_from(*rest, 1);
    return true;
}

// Seven bits a byte, the lowest first.
static bool take_size(Str *rest, uint64_t *size) {
    *size = 0;
    uint8_t byte = 0x80;
    for (unsigned shift = 0; byte & 0x80; shift += 7) {
        if (shift > 56 || !take_byte(rest, &byte))
            return false;
        *size |= (uint64_t)(byte & 0x7F) << shift;
    }
    return true;
}

// Each bit of `present` says whether that byte of the number follows, or is 0.
static bool take_sparse(Str *rest, unsigned present, size_t *number) {
    *number = 0;
    for (unsigned shift = 0; present; present >>= 1, shift += 8) {
        uint8_t byte = 0;
        if ((present & 1) && !take_byte(rest, &byte))
            return false;
        *number |= (size_t)byte << shift;
    }
    return true;
}

// An instruction gives a part of the old file, or else the bytes that follow it.
static bool take_piece(Str *rest, Str before, Str *piece) {
    uint8_t code;
    if (!take_byte(rest, &code) || code == 0)
        return false;
    if (code < 0x80) {
        *piece = str_slice(*rest, 0, MIN(code, rest->size));
        *rest = str_from(*rest, piece->size);
        return piece->size == code;
    }
    size_t offset;
    size_t size;
    if (!take_sparse(rest, code & 0xFU, &offset) || !take_sparse(rest, code >> 4 & 7U, &size))
        return false;
    size = size ? size : UNSTATED_COPY;
    if (offset > before.size || size > before.size - offset)
        return false;
    *piece = str_slice(before, offset, offset + size);
    return true;
}

static BinaryResult apply_delta(Arena *arena, Str delta, Str before, Str *after) {
    uint64_t old_size;
    uint64_t new_size;
    if (!take_size(&delta, &old_size) || !take_size(&delta, &new_size))
        return BINARY_DAMAGED;
    if (old_size != before.size)
        return BINARY_OTHER_FILE;
    if (new_size > BINARY_LARGEST)
        return BINARY_TOO_LARGE;
    Buffer out = {.arena = arena};
    for (Str piece; delta.size; buffer_add(&out, piece))
        if (!take_piece(&delta, before, &piece) || piece.size > new_size - out.size)
            return BINARY_DAMAGED;
    *after = buffer_str(&out);
    return out.size == new_size ? BINARY_DONE : BINARY_DAMAGED;
}

BinaryResult binary_apply(Arena *arena, const BinaryHunk *hunk, Str before, Str *after) {
    if (hunk->size > BINARY_LARGEST)
        return BINARY_TOO_LARGE;
    if (hunk->size > hunk->packed.size * BEST_COMPRESSION_RATIO)
        return BINARY_DAMAGED;
    char *bytes = arena_alloc(arena, hunk->size + 1, 1);
    uLongf size = hunk->size + 1;
    if (uncompress((Bytef *)bytes, &size, (const Bytef *)hunk->packed.data, hunk->packed.size) !=
            Z_OK ||
        size != hunk->size)
        return BINARY_DAMAGED;
    *after = (Str){bytes, size};
    return hunk->is_delta ? apply_delta(arena, *after, before, after) : BINARY_DONE;
}
