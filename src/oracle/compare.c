#include "oracle/compare.h"

#include "text/encoding.h"
#include "text/regex.h"

// How many bytes of two outputs are aligned, from their first difference.
enum { DISTANCE_WINDOW = 128 };

struct Comparer {
    CompareMode mode;
    Regex *extract;
};

static void close_regex(void *regex) {
    regex_close(regex);
}

Error *comparer_open(Arena *arena, CompareMode mode, const char *extract, Comparer **comparer) {
    Regex *regex = NULL;
    if (extract)
        TRY(regex_open(arena, "`extract`", extract, &regex));
    arena_own(arena, regex, close_regex);
    *comparer = NEW(arena, Comparer);
    **comparer = (Comparer){mode, regex};
    return NULL;
}

static bool is_padding(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static bool has_padded_line(Str text) {
    for (Str line; str_next(&text, '\n', &line);)
        if (line.size && is_padding(line.data[line.size - 1]))
            return true;
    return false;
}

static Str trimmed_lines(Arena *arena, Str text) {
    while (text.size && (is_padding(text.data[text.size - 1]) || text.data[text.size - 1] == '\n'))
        text.size--;
    if (!has_padded_line(text))
        return text;
    char *out = arena_alloc(arena, text.size + 1, 1);
    size_t size = 0;
    for (size_t at = 0; at < text.size; at++) {
        while (text.data[at] == '\n' && size && is_padding(out[size - 1]))
            size--;
        out[size++] = text.data[at];
    }
    return (Str){out, size};
}

static Str spaced_tokens(Arena *arena, Str text) {
    text = str_trim(text);
    char *out = arena_alloc(arena, text.size + 1, 1);
    size_t size = 0;
    for (size_t at = 0; at < text.size; at++) {
        char byte = text.data[at];
        if (byte != ' ' && (byte < '\t' || byte > '\r'))
            out[size++] = byte;
        else if (out[size - 1] != ' ')
            out[size++] = ' ';
    }
    return (Str){out, size};
}

static Str captures(const Regex *regex, Arena *arena, Str text) {
    Buffer out = {.arena = arena};
    if (!regex_capture_all(regex, text, &out)) {
        // What was captured so far must not pass for the whole, so only the same text will match.
        out.size = 0;
        buffer_add_string(&out, "(`extract` takes too long on this output)\n");
        buffer_add(&out, text);
    }
    return buffer_str(&out);
}

Str comparer_normalise(const Comparer *comparer, Arena *arena, Str output) {
    if (comparer->mode == COMPARE_EXACT)
        return comparer->extract ? captures(comparer->extract, arena, output) : output;
    output = encoding_without_mark(output);
    if (comparer->extract)
        return captures(comparer->extract, arena, encoding_with_lf(arena, output));
    return comparer->mode == COMPARE_LINES ? trimmed_lines(arena, output)
                                           : spaced_tokens(arena, output);
}

double comparer_distance(Arena *arena, Str expected, Str actual) {
    size_t longest = MAX(expected.size, actual.size);
    size_t prefix = str_common_prefix(expected, actual);
    Str a = str_from(expected, prefix);
    Str b = str_from(actual, prefix);
    size_t suffix = str_common_suffix(a, b);
    a.size -= suffix;
    b.size -= suffix;
    if (a.size == 0 && b.size == 0)
        return 0;
    size_t shorter = MIN(a.size, b.size);
    size_t longer = MAX(a.size, b.size);
    if (longer <= DISTANCE_WINDOW)
        return (double)str_distance(arena, a, b) / (double)longest;
    // The window stands for all of the shorter text, and what the longer has beyond that is wrong.
    size_t window = MIN(shorter, DISTANCE_WINDOW);
    size_t edits = str_distance(arena, str_slice(a, 0, window), str_slice(b, 0, window));
    double wrong = window ? (double)edits * (double)shorter / (double)window : 0;
    return (wrong + (double)(longer - shorter)) / (double)longest;
}
