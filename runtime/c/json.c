// Writing JSON, with no help from the program's heap or streams.
#include "codec.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { JSON_CAPACITY = 8 << 20 };

Json darn_json_open(Memory *memory) {
    return (Json){darn_reserve(memory, JSON_CAPACITY), 0, JSON_CAPACITY};
}

// The encoder's bounds keep far below the capacity.
static void add_byte(Json *json, char byte) {
    if (json->size + 1 >= json->capacity)
        _exit(1);
    json->text[json->size++] = byte;
}

void darn_json_add(Json *json, const char *text) {
    while (*text)
        add_byte(json, *text++);
}

void darn_json_format(Json *json, const char *pattern, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(text, sizeof text, pattern, arguments);
    va_end(arguments);
    darn_json_add(json, text);
}

static void add_hex(Json *json, unsigned char byte) {
    add_byte(json, "0123456789abcdef"[byte / 16]);
    add_byte(json, "0123456789abcdef"[byte % 16]);
}

// darn reads the bytes above 127 as they are, whether or not they are UTF-8.
void darn_json_text(Json *json, const char *text, size_t size) {
    add_byte(json, '"');
    for (size_t i = 0; i < size; i++) {
        if ((unsigned char)text[i] < ' ') {
            darn_json_add(json, "\\u00");
            add_hex(json, (unsigned char)text[i]);
            continue;
        }
        if (text[i] == '"' || text[i] == '\\')
            add_byte(json, '\\');
        add_byte(json, text[i]);
    }
    add_byte(json, '"');
}

void darn_json_hex(Json *json, const char *bytes, size_t size) {
    add_byte(json, '"');
    for (size_t i = 0; i < size; i++)
        add_hex(json, (unsigned char)bytes[i]);
    add_byte(json, '"');
}

// Long division by halves, which needs nothing of the compiler's library.
void darn_json_integer(Json *json, Wide integer, bool is_unsigned) {
    __extension__ typedef unsigned __int128 Magnitude;
    bool is_negative = integer < 0 && !is_unsigned;
    Magnitude rest = is_negative ? -(Magnitude)integer : (Magnitude)integer;
    char digits[48] = "";
    char *at = digits + sizeof digits - 1;
    do {
        uint64_t high = (uint64_t)(rest >> 64);
        uint64_t middle = high % 10 << 32 | (uint32_t)(rest >> 32);
        uint64_t low = middle % 10 << 32 | (uint32_t)rest;
        *--at = (char)('0' + low % 10);
        rest = (Magnitude)(high / 10) << 64 | middle / 10 << 32 | low / 10;
    } while (rest);
    darn_json_add(json, is_negative ? "-" : "");
    darn_json_add(json, at);
}

// With the fewest digits that mean the same float, so that 0.1f is 0.1.
void darn_json_real(Json *json, double real, bool is_float, bool has_point) {
    enum { FLOAT_DIGITS = 9, DOUBLE_DIGITS = 17 };
    if (!isfinite(real)) {
        darn_json_add(json, isnan(real) ? "NaN" : real < 0 ? "-Infinity" : "Infinity");
        return;
    }
    char text[32];
    for (int digits = is_float ? 1 : DOUBLE_DIGITS;; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (digits >= FLOAT_DIGITS || (double)strtof(text, NULL) == real)
            break;
    }
    char *comma = strchr(text, ','); // of the program's locale
    if (comma)
        *comma = '.';
    darn_json_add(json, text);
    darn_json_add(json, strpbrk(text, ".e") || !has_point ? "" : ".0");
}
