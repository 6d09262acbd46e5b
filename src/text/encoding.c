#include "text/encoding.h"

#include <nettle/base64.h>
#include <uniconv.h>

static bool declares_utf16(Str bytes) {
    return bytes.size % 2 == 0 &&
           (str_starts_with(bytes, STR("\xFF\xFE")) || str_starts_with(bytes, STR("\xFE\xFF")));
}

// The library would drop a last character that is cut short, so it also gets a final NUL.
Str encoding_to_utf8(Arena *arena, Str bytes) {
    bool is_utf16 = declares_utf16(bytes);
    Buffer ended = {.arena = arena};
    buffer_add(&ended, bytes);
    buffer_add_bytes(&ended, "\0", is_utf16 ? 2 : 1);
    size_t size = 0;
    uint8_t *text = u8_conv_from_encoding(is_utf16 ? "UTF-16" : "autodetect_utf8", iconveh_error,
                                          ended.data, ended.size, NULL, NULL, &size);
    Str result = text ? str_copy(arena, (Str){(const char *)text, size - 1}) : bytes;
    free(text);
    return result;
}

Str encoding_from_utf16(Arena *arena, Str bytes) {
    return declares_utf16(bytes) ? encoding_to_utf8(arena, bytes) : bytes;
}

Str encoding_without_mark(Str bytes) {
    return str_starts_with(bytes, STR("\xEF\xBB\xBF")) ? str_from(bytes, 3) : bytes;
}

Str encoding_with_lf(Arena *arena, Str bytes) {
    return str_contains(bytes, STR("\r\n")) ? str_replace(arena, bytes, STR("\r\n"), STR("\n"))
                                            : bytes;
}

Str encoding_as_text(Arena *arena, Str bytes) {
    return encoding_with_lf(arena, encoding_to_utf8(arena, encoding_without_mark(bytes)));
}

const char *encoding_base64(Arena *arena, Str bytes) {
    char *digits = NEW_ARRAY(arena, char, BASE64_ENCODE_RAW_LENGTH(bytes.size) + 1);
    if (bytes.size)
        base64_encode_raw(digits, bytes.size, (const uint8_t *)bytes.data);
    return digits;
}
