#include "text/spelling.h"

#include <ctype.h>

enum { LONGEST_WORD = 64, SHORTEST_PREFIX = 3 };

static Str lower_case(Arena *arena, Str word) {
    Buffer lower = {.arena = arena};
    for (size_t at = 0; at < word.size; at++)
        buffer_add_byte(&lower, (char)tolower((unsigned char)word.data[at]));
    return buffer_str(&lower);
}

static bool has_two_letters_swapped(Str typed, Str word) {
    size_t at = str_common_prefix(typed, word);
    return typed.size == word.size && at + 2 + str_common_suffix(typed, word) == word.size &&
           typed.data[at] == word.data[at + 1] && typed.data[at + 1] == word.data[at];
}

const char *spelling_nearest(Arena *arena, Str typed, const char *words) {
    if (typed.size > LONGEST_WORD)
        return NULL;
    typed = lower_case(arena, typed);
    Str nearest = {0};
    size_t least = SIZE_MAX;
    Str rest = str_of(words);
    for (Str word; str_next(&rest, ' ', &word);) {
        size_t distance =
            has_two_letters_swapped(typed, word) ? 1 : str_distance(arena, typed, word);
        bool close = distance <= MAX(1, word.size / 3) ||
                     (typed.size >= SHORTEST_PREFIX && str_starts_with(word, typed));
        if (close && distance < least) {
            nearest = word;
            least = distance;
        }
    }
    return nearest.size ? str_terminated(arena, nearest) : NULL;
}
