#include "run/node/flags.h"

#include <ctype.h>
#include <string.h>

// Jest and Vitest take --run-in-band for --runInBand.
static Str in_camel_case(Arena *arena, Str flag) {
    Buffer name = {.arena = arena};
    for (size_t i = 0; i < flag.size; i++) {
        bool is_hump = i > 2 && flag.data[i] == '-' && i + 1 < flag.size;
        buffer_add_byte(&name,
                        (char)(is_hump ? toupper((unsigned char)flag.data[++i]) : flag.data[i]));
    }
    return buffer_str(&name);
}

static bool is_listed(Arena *arena, Word word, const char *list) {
    Str name = in_camel_case(arena, (Str){word.text.data, strcspn(word.text.data, "=")});
    Str rest = str_of(list);
    for (Str item; str_next(&rest, ' ', &item);) {
        item = in_camel_case(arena, item);
        if (str_ends_with(item, STR("*")) ? str_starts_with(name, str_slice(item, 0, item.size - 1))
                                          : str_equal(name, item))
            return true;
    }
    return false;
}

// What follows one of these is no subcommand, as in `vitest --mode dev`.
static const char naming_options[] = "--mode --project --dir --root -r -t --testNamePattern";
// Each of these takes all words up to the next flag.
static const char list_options[] = "--reporters --coverageReporters --coveragePathIgnorePatterns";

Words flags_without_dropped(Arena *arena, const NodeFramework *framework, Words words) {
    Words kept = {0};
    for (size_t i = 0; i < words.count; i++) {
        Word word = words.items[i];
        bool is_option = is_listed(arena, word, framework->dropped_options) &&
                         !str_is_one_of(word.text, framework->dropped_flags);
        bool is_name = i > 0 && str_is_one_of(words.items[i - 1].text, naming_options);
        if (is_name || (!is_option && !is_listed(arena, word, framework->dropped_flags))) {
            array_push(arena, &kept, word);
        } else if (is_listed(arena, word, list_options)) {
            while (i + 1 < words.count && !word_is_flag(words.items[i + 1]))
                i++;
        } else if (i + 1 < words.count && !strchr(word.text.data, '=')) {
            Word next = words.items[i + 1];
            bool is_number = strspn(next.text.data, "0123456789") == next.text.size;
            i += is_option ? !word_is_flag(next)
                           : is_number || str_is_one_of(next.text, "true false");
        }
    }
    return kept;
}
