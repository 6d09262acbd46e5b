// The two outputs are cut into words and single marks, and aligned by their longest common
// subsequence.
#include "repair/propose/clues.h"

#include <ctype.h>

enum {
    MAX_TOKENS = 300,
    MAX_DIFFERENCES = 16,
    MAX_LINES = 4,
    CONTEXT_TOKENS = 2,
    LONGEST_TEXT = 160
};

static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || (unsigned char)byte > '~';
}

typedef struct {
    Str text;
    Indexes starts; // the offset of each token, and then the end of the last
    size_t count;
} OutputTokens;

static OutputTokens tokens_of(Arena *arena, Str text) {
    Indexes starts = {0};
    size_t at = 0;
    while (at < text.size && starts.count < MAX_TOKENS) {
        array_push(arena, &starts, at);
        for (bool is_word = is_word_byte(text.data[at++]);
             is_word && at < text.size && is_word_byte(text.data[at]);)
            at++;
    }
    array_push(arena, &starts, at);
    return (OutputTokens){text, starts, starts.count - 1};
}

static Str run_of(const OutputTokens *tokens, size_t from, size_t to) {
    return str_slice(tokens->text, tokens->starts.items[from],
                     tokens->starts.items[MIN(to, tokens->count)]);
}

static void add_difference(Arena *arena, Clues *clues, ClueDifference difference) {
    array_each (known, &clues->differences)
        if (str_equal(known->old, difference.old) && str_equal(known->new, difference.new) &&
            str_equal(known->before, difference.before))
            return;
    if (clues->differences.count < MAX_DIFFERENCES &&
        difference.old.size + difference.new.size <= LONGEST_TEXT)
        array_push(arena, &clues->differences, difference);
}

static void add_missing_lines(Arena *arena, Clues *clues, Str missing) {
    for (Str line; str_next(&missing, '\n', &line) && clues->missing_lines.count < MAX_LINES;)
        if (str_trim(line).size > 0 && line.size <= LONGEST_TEXT &&
            !strs_contain(clues->missing_lines, line))
            array_push(arena, &clues->missing_lines, line);
}

// common[i][j] is the length of the longest common subsequence from tokens i and j on.
static uint16_t *align(Arena *arena, const OutputTokens *actual, const OutputTokens *expected) {
    size_t width = expected->count + 1;
    uint16_t *common = NEW_ARRAY(arena, uint16_t, (actual->count + 1) * width);
    for (size_t i = actual->count; i-- > 0;) {
        for (size_t j = expected->count; j-- > 0;) {
            uint16_t *cell = &common[i * width + j];
            *cell = str_equal(run_of(actual, i, i + 1), run_of(expected, j, j + 1))
                        ? (uint16_t)(cell[width + 1] + 1)
                        : MAX(cell[width], cell[1]);
        }
    }
    return common;
}

static void add_differences(Arena *arena, Clues *clues, const OutputTokens *actual,
                            const OutputTokens *expected) {
    const uint16_t *common = align(arena, actual, expected);
    size_t width = expected->count + 1;
    for (size_t i = 0, j = 0; i < actual->count || j < expected->count; i++, j++) {
        size_t from = i;
        size_t wanted_from = j;
        while ((i < actual->count || j < expected->count) &&
               (i == actual->count || j == expected->count ||
                !str_equal(run_of(actual, i, i + 1), run_of(expected, j, j + 1)))) {
            if (j == expected->count ||
                (i < actual->count && common[(i + 1) * width + j] >= common[i * width + j + 1]))
                i++;
            else
                j++;
        }
        if (i == from && j == wanted_from)
            continue;
        ClueDifference difference = {run_of(actual, from - MIN(from, CONTEXT_TOKENS), from),
                                     run_of(actual, from, i), run_of(expected, wanted_from, j),
                                     run_of(actual, i, i + CONTEXT_TOKENS)};
        add_difference(arena, clues, difference);
        if (str_trim(difference.old).size == 0)
            add_missing_lines(arena, clues, difference.new);
    }
}

void clues_add(Arena *arena, Clues *clues, Str input, Str expected, Str actual) {
    // The expected output may have been saved on Windows.
    expected = str_replace(arena, expected, STR("\r\n"), STR("\n"));
    // The lines that both start with are dropped.
    size_t same = str_common_prefix(expected, actual);
    same -= MIN(same, LONGEST_TEXT);
    while (same > 0 && expected.data[same - 1] != '\n')
        same--;
    expected = str_from(expected, same);
    actual = str_from(actual, same);
    array_push(arena, &clues->inputs, input);
    array_push(arena, &clues->expected, expected);
    OutputTokens printed = tokens_of(arena, str_copy(arena, actual));
    OutputTokens wanted = tokens_of(arena, expected);
    add_differences(arena, clues, &printed, &wanted);
}
