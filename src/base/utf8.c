#include "base/utf8.h"

#include <unistr.h>

enum { LONGEST_CHARACTER = 4, REPLACEMENT_CHARACTER = 0xFFFD };

size_t utf8_decode(Str bytes, uint32_t *code) {
    int size = bytes.size ? u8_mbtoucr(code, (const uint8_t *)bytes.data, bytes.size) : 0;
    return (size_t)MAX(size, 0);
}

void utf8_encode(Buffer *out, uint32_t code) {
    uint8_t bytes[LONGEST_CHARACTER];
    int size = u8_uctomb(bytes, code, sizeof bytes);
    if (size < 0)
        size = u8_uctomb(bytes, REPLACEMENT_CHARACTER, sizeof bytes);
    buffer_add_bytes(out, bytes, (size_t)size);
}

bool utf8_is_valid(Str bytes) {
    return bytes.size == 0 || !u8_check((const uint8_t *)bytes.data, bytes.size);
}

bool utf8_is_control(uint32_t code) {
    bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || reorders || code == 0xFEFF;
}

size_t utf8_length(Str text) {
    return u8_mbsnlen((const uint8_t *)text.data, text.size);
}

size_t utf8_column(Str text, size_t offset) {
    size_t start = offset;
    while (start > 0 && text.data[start - 1] != '\n')
        start--;
    return 1 + utf8_length(str_slice(text, start, offset));
}

size_t utf8_round_down(Str text, size_t offset) {
    offset = MIN(offset, text.size);
    uint32_t code;
    for (size_t back = 1; back < LONGEST_CHARACTER && back <= offset; back++)
        if (utf8_decode(str_from(text, offset - back), &code) > back)
            return offset - back;
    return offset;
}

size_t utf8_round_up(Str text, size_t offset) {
    size_t start = utf8_round_down(text, offset);
    uint32_t code;
    return start < offset ? start + utf8_decode(str_from(text, start), &code) : start;
}
