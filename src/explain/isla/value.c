#include "explain/isla/value.h"

#include "base/value.h"
#include "explain/isla/regular.h"
#include "text/encoding.h"

#include <ctype.h>

enum { LAST_CODE = 0x2FFFF };

static const IslaInteger largest = (IslaInteger)10000000000000000000U * 1000000000000000000U;

static IslaInteger saturated(IslaInteger number) {
    return MAX(-largest, MIN(number, largest));
}

bool integer_read(Str text, IslaInteger *number) {
    text = str_trim(text);
    bool is_negative = str_starts_with(text, STR("-"));
    size_t start = is_negative || str_starts_with(text, STR("+"));
    size_t at = start;
    *number = 0;
    for (; at < text.size && isdigit((uint8_t)text.data[at]); at++)
        *number = saturated(*number * 10 + (text.data[at] - '0'));
    *number = is_negative ? -*number : *number;
    if (at == text.size)
        return at > start;
    Value value;
    double real;
    if (!value_parse_number(text, &value) || !value_number(&value, &real))
        return false;
    *number = (IslaInteger)MAX(-(double)largest, MIN(real, (double)largest));
    return true;
}

Str integer_write(Arena *arena, IslaInteger number) {
    char digits[48];
    size_t at = sizeof digits;
    for (IslaInteger rest = number < 0 ? -number : number; rest || at == sizeof digits; rest /= 10)
        digits[--at] = (char)('0' + rest % 10);
    if (number < 0)
        digits[--at] = '-';
    return str_copy(arena, (Str){digits + at, sizeof digits - at});
}

bool integer_is_huge(IslaInteger number) {
    return number == largest || number == -largest;
}

bool integer_apply(IslaOperation operation, IslaInteger a, IslaInteger b, IslaInteger *result) {
    bool has_huge = integer_is_huge(a) || integer_is_huge(b);
    if (operation == IS_DIV || operation == IS_MOD) {
        if (!b || has_huge)
            return false;
        IslaInteger remainder = a % b + (a % b >= 0 ? 0 : b < 0 ? -b : b);
        *result = operation == IS_MOD ? remainder : (a - remainder) / b;
    } else if (operation != IS_MULTIPLY) {
        b = operation == IS_ADD ? b : -b;
        if (has_huge && a == -b)
            return false;
        *result = !has_huge ? a + b : integer_is_huge(a) ? a : b;
    } else if (__builtin_mul_overflow(a, b, result)) {
        *result = (a < 0) == (b < 0) ? largest : -largest;
    }
    *result = saturated(*result);
    return true;
}

size_t string_length(Str text) {
    size_t length = 0;
    for (; text.size; length++)
        character_next(&text);
    return length;
}

static Str without_first(Str text, IslaInteger count) {
    for (; count > 0 && text.size; count--)
        character_next(&text);
    return text;
}

Str string_part(Str text, IslaInteger start, IslaInteger length) {
    Str rest = without_first(text, start);
    return str_slice(rest, 0, start < 0 ? 0 : rest.size - without_first(rest, length).size);
}

IslaInteger string_index(Str text, Str part, IslaInteger from) {
    if (from < 0 || from > (IslaInteger)string_length(text))
        return -1;
    Str rest = without_first(text, from);
    size_t at = part.size ? str_find(rest, part) : 0;
    return at == STR_NOT_FOUND ? -1 : from + (IslaInteger)string_length(str_slice(rest, 0, at));
}

Str string_replace(Arena *arena, Str text, Str old, Str new, bool is_everywhere) {
    if (is_everywhere)
        return old.size ? str_replace(arena, text, old, new) : text;
    size_t at = old.size ? str_find(text, old) : 0;
    return at == STR_NOT_FOUND ? text : str_splice(arena, text, at, at + old.size, new);
}

IslaInteger string_code(Str text) {
    return string_length(text) == 1 ? (IslaInteger)character_next(&text) : -1;
}

Str string_of_code(Arena *arena, IslaInteger code) {
    Buffer out = {.arena = arena};
    if (code >= 0 && code <= LAST_CODE)
        utf8_encode(&out, (uint32_t)code);
    return buffer_str(&out);
}

int string_order(Str a, Str b) {
    size_t same = str_common_prefix(a, b);
    if (same == a.size || same == b.size)
        return ORDER(a.size, b.size);
    return ORDER((uint8_t)a.data[same], (uint8_t)b.data[same]);
}
