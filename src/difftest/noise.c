#include "difftest/noise.h"

#include "lang/literal.h"
#include "text/align.h"

#include <ctype.h>
#include <string.h>

// So long a word is known by its length alone, where nothing comes before it on its line.
enum { LONG_WORD = 8, CONTEXT_WORDS = 4, ADDRESS_DIGITS = 12 };

static bool is_in_word(char byte) {
    return isalnum((unsigned char)byte) || (byte && strchr(":.-_+/", byte));
}

// Each other byte is a word of its own.
static Strs words_of(Arena *arena, Str text) {
    Strs words = {0};
    for (size_t at = 0, end; at < text.size; at = end) {
        for (end = at + 1;
             end < text.size && is_in_word(text.data[at]) && is_in_word(text.data[end]);)
            end++;
        array_push(arena, &words, str_slice(text, at, end));
    }
    return words;
}

// Marks the words of `before` that changed; one more entry stands for its end. An insertion marks
// the word that follows it.
static bool *changed_words(Arena *arena, Strs before, Strs after) {
    bool *changed = NEW_ARRAY(arena, bool, before.count + 1);
    // Where as many words stand in both, aligning them could pair two times that happen to be
    // equal.
    if (before.count == after.count) {
        for (size_t i = 0; i < before.count; i++)
            changed[i] = !str_equal(before.items[i], after.items[i]);
        return changed;
    }
    LineChanges changes = align_lines(arena, before, after);
    array_each (change, &changes)
        for (size_t i = change->old_start; i < MAX(change->old_end, change->old_start + 1); i++)
            changed[i] = true;
    return changed;
}

// Two runs may agree on one time by chance while others of its form vary.
static bool looks_alike(Str a, Str b) {
    for (size_t i = 0; a.size == b.size && i < a.size; i++)
        if (a.data[i] != b.data[i] &&
            !(isdigit((unsigned char)a.data[i]) && isdigit((unsigned char)b.data[i])))
            return false;
    return a.size == b.size && a.size >= LONG_WORD;
}

// Whether `old` and `new` differ only where `old` and `again` differ too.
static bool is_covered_by_noise(Arena *arena, Str old, Str again, Str new) {
    if (str_equal(old, again) || str_equal(again, new))
        return str_equal(again, new);
    Strs words = words_of(arena, old);
    const bool *varies = changed_words(arena, words, words_of(arena, again));
    const bool *differs = changed_words(arena, words, words_of(arena, new));
    for (size_t i = 0; i <= words.count; i++) {
        bool is_covered = !differs[i] || varies[i];
        for (size_t j = 0; !is_covered && i < words.count && j < words.count; j++)
            is_covered = varies[j] && looks_alike(words.items[i], words.items[j]);
        if (!is_covered)
            return false;
    }
    return true;
}

NoiseVerdict noise_judge(Arena *arena, const Behaviour *old, const Behaviour *again,
                         const Behaviour *new) {
    if (!str_equal(again->termination, old->termination))
        return NOISE_UNSTEADY;
    return str_equal(old->termination, new->termination) &&
                   is_covered_by_noise(arena, old->output, again->output, new->output)
               ? NOISE_SAME
               : NOISE_DIFFERS;
}

bool noise_may_be_process(const Behaviour *old, const Behaviour *new) {
    size_t start = str_common_prefix(old->output, new->output);
    Str around = str_head(str_from(old->output, start - MIN(start, 1)), 4);
    return text_has_digit(around) && old->output.size > 4 &&
           str_equal(old->termination, new->termination);
}

bool noise_may_be_address(const Behaviour *old, const Behaviour *new) {
    Str text = old->output;
    size_t start = str_common_prefix(text, new->output);
    size_t end = start;
    while (start && isxdigit((unsigned char)text.data[start - 1]))
        start--;
    while (end < text.size && isxdigit((unsigned char)text.data[end]))
        end++;
    return end - start >= ADDRESS_DIGITS && (start == 0 || text.data[start - 1] != '.');
}

// The few words before one on its line, without their digits. Empty when that says too little.
static Str place_of(Arena *arena, Strs words, size_t index) {
    Buffer place = {.arena = arena};
    bool has_letter = false;
    for (size_t i = index;
         i-- > index - MIN(index, CONTEXT_WORDS) && words.items[i].data[0] != '\n';) {
        Str word = words.items[i];
        bool has_digit = text_has_digit(word);
        buffer_add(&place, has_digit ? STR("0") : word);
        has_letter = !has_digit && isalpha((unsigned char)word.data[0]);
        if (has_letter)
            break;
    }
    if (has_letter)
        return buffer_str(&place);
    buffer_format(&place, "\n%zu", words.items[index].size);
    return words.items[index].size >= LONG_WORD ? buffer_str(&place) : STR("");
}

void noise_learn(Arena *arena, NoiseMasks *masks, Str first, Str second) {
    Strs words = words_of(arena, first);
    const bool *varies = changed_words(arena, words, words_of(arena, second));
    for (size_t i = 0; i < words.count; i++) {
        Str place =
            varies[i] && is_in_word(words.items[i].data[0]) ? place_of(arena, words, i) : STR("");
        if (place.size)
            map_add(arena, &masks->places, place);
    }
}

Str noise_apply(const NoiseMasks *masks, Arena *arena, Str output) {
    if (masks->places.count == 0)
        return output;
    Strs words = words_of(arena, output);
    Buffer masked = {.arena = arena};
    for (size_t i = 0; i < words.count; i++) {
        bool is_masked = is_in_word(words.items[i].data[0]) &&
                         map_get(&masks->places, place_of(arena, words, i));
        buffer_add(&masked, is_masked ? STR("*") : words.items[i]);
    }
    return buffer_str(&masked);
}
