#include "text/encoding.h"

enum {
    HIGH_SURROGATE = 0xD800,
    LOW_SURROGATE = 0xDC00,
    AFTER_SURROGATES = 0xE000,
    REPLACEMENT = 0xFFFD,
    FIRST_ASTRAL = 0x10000,
    LAST_CODE = 0x10FFFF,
};

static bool is_surrogate(uint32_t code) {
    return code >= HIGH_SURROGATE && code < AFTER_SURROGATES;
}

size_t utf8_decode(Str bytes, uint32_t *code) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, FIRST_ASTRAL};
    if (bytes.size == 0)
        return 0;
    uint8_t first = (uint8_t)bytes.data[0];
    *code = first;
    if (first < 0x80)
        return 1;
    size_t size = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    if (first < 0xC0 || first >= 0xF8 || size > bytes.size)
        return 0;
    *code = first & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        uint8_t next = (uint8_t)bytes.data[i];
        if ((next & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (next & 0x3FU);
    }
    return *code < smallest[size] || *code > LAST_CODE || is_surrogate(*code) ? 0 : size;
}

void utf8_encode(Buffer *out, uint32_t code) {
    static const uint32_t lead[] = {0, 0xC0, 0xE0, 0xF0};
    unsigned following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < FIRST_ASTRAL ? 2 : 3;
    buffer_add_byte(out, (char)(lead[following] | code >> (6 * following)));
    while (following--)
        buffer_add_byte(out, (char)(0x80 | (code >> (6 * following) & 0x3F)));
}

bool utf8_is_valid(Str bytes) {
    uint32_t code;
    for (size_t size; (size = utf8_decode(bytes, &code));)
        bytes = str_from(bytes, size);
    return bytes.size == 0;
}

Str encoding_without_mark(Str bytes) {
    return str_starts_with(bytes, STR("\xEF\xBB\xBF")) ? str_from(bytes, 3) : bytes;
}

static uint32_t unit_at(Str bytes, size_t at, bool big_endian) {
    uint32_t first = (uint8_t)bytes.data[at];
    uint32_t second = (uint8_t)bytes.data[at + 1];
    return big_endian ? first << 8 | second : second << 8 | first;
}

Str encoding_from_utf16(Arena *arena, Str bytes) {
    bool big_endian = str_starts_with(bytes, STR("\xFE\xFF"));
    if (bytes.size % 2 || !(big_endian || str_starts_with(bytes, STR("\xFF\xFE"))))
        return bytes;
    Buffer out = {.arena = arena};
    for (size_t at = 2; at < bytes.size; at += 2) {
        uint32_t code = unit_at(bytes, at, big_endian);
        uint32_t next = at + 2 < bytes.size ? unit_at(bytes, at + 2, big_endian) : 0;
        if ((code & ~0x3FFU) == HIGH_SURROGATE && (next & ~0x3FFU) == LOW_SURROGATE) {
            code = FIRST_ASTRAL + ((code & 0x3FF) << 10 | (next & 0x3FF));
            at += 2;
        }
        utf8_encode(&out, is_surrogate(code) ? REPLACEMENT : code);
    }
    return buffer_str(&out);
}

Str encoding_from_latin1(Arena *arena, Str bytes) {
    if (utf8_is_valid(bytes))
        return bytes;
    Buffer out = {.arena = arena};
    for (size_t at = 0; at < bytes.size; at++)
        utf8_encode(&out, (uint8_t)bytes.data[at]);
    return buffer_str(&out);
}

Str encoding_with_lf(Arena *arena, Str bytes) {
    if (!str_contains(bytes, STR("\r\n")))
        return bytes;
    char *out = arena_alloc(arena, bytes.size, 1);
    size_t size = 0;
    for (size_t at = 0; at < bytes.size; at++)
        if (bytes.data[at] != '\r' || at + 1 == bytes.size || bytes.data[at + 1] != '\n')
            out[size++] = bytes.data[at];
    return (Str){out, size};
}

Str encoding_as_text(Arena *arena, Str bytes) {
    Str text = encoding_without_mark(encoding_from_utf16(arena, bytes));
    return encoding_with_lf(arena, encoding_from_latin1(arena, text));
}

const char *encoding_base64(Arena *arena, Str bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    Buffer out = {.arena = arena};
    for (size_t at = 0; at < bytes.size; at += 3) {
        size_t size = MIN(bytes.size - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < size ? (uint8_t)bytes.data[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            buffer_add(&out, i <= size ? (Str){&digits[group >> (18 - 6 * i) & 63], 1} : STR("="));
    }
    return buffer_str(&out).data;
}
