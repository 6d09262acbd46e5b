#include "run/results/printed_diff.h"

#include <ctype.h>
#include <string.h>

enum { MOST_DIGITS = 9 };

static bool take_number(Str *rest, size_t *number) {
    size_t size = 0;
    for (*number = 0; size < MIN(rest->size, MOST_DIGITS) && isdigit((uint8_t)rest->data[size]);)
        *number = *number * 10 + (size_t)(rest->data[size++] - '0');
    *rest = str_from(*rest, size);
    return size > 0;
}

// "3,4" is two lines in the plain format and four in the unified one.
static bool take_range(Str *rest, bool is_unified, size_t *lines) {
    size_t first;
    size_t second;
    *lines = 1;
    if (!take_number(rest, &first))
        return false;
    if (!str_skip(rest, ","))
        return true;
    bool is_number = take_number(rest, &second);
    *lines = is_unified ? second : second - first + 1;
    return is_number && (is_unified || second >= first);
}

typedef struct {
    Str indent;
    bool is_unified;
    size_t lines[2]; // that are still to come
} Hunk;

// "@@ -1,2 +1,3 @@" or "1,2c1"
static bool read_heading(Str line, Hunk *hunk) {
    size_t at = 0;
    while (at < line.size && line.data[at] && strchr(" \t#", line.data[at]))
        at++;
    Str rest = str_from(line, at);
    *hunk = (Hunk){str_head(line, at), str_skip(&rest, "@@ -")};
    if (!take_range(&rest, hunk->is_unified, &hunk->lines[0]) || rest.size == 0)
        return false;
    if (hunk->is_unified)
        return str_skip(&rest, " +") && take_range(&rest, true, &hunk->lines[1]) &&
               str_skip(&rest, " @@");
    char action = *rest.data;
    rest = str_from(rest, 1);
    if (!take_range(&rest, false, &hunk->lines[1]) || rest.size)
        return false;
    hunk->lines[0] *= action != 'a';
    hunk->lines[1] *= action != 'd';
    return action == 'a' || action == 'c' || action == 'd';
}

static bool take_line(Arena *arena, Hunk *hunk, Str line, PrintedDiff *diff) {
    line = str_from(line, str_common_prefix(line, hunk->indent));
    if (str_starts_with(line, STR("\\ ")) || (!hunk->is_unified && str_is(line, "---")))
        return true;
    const char *signs = hunk->is_unified ? "-+" : "<>";
    int sign = line.size ? *line.data : ' ';
    bool is_context = hunk->is_unified && sign == ' ';
    for (size_t side = 0; side < 2; side++)
        if ((is_context || sign == signs[side]) && hunk->lines[side]-- == 0)
            return false;
    Str text = str_trim(str_from(line, MIN(line.size, 1)));
    if (text.size)
        array_push(arena, is_context ? &diff->context : &diff->sides[sign == signs[1]], text);
    return is_context || sign == signs[0] || sign == signs[1];
}

bool printed_diff_take(Arena *arena, Str *rest, PrintedDiff *diff) {
    *diff = (PrintedDiff){0};
    Str end = *rest;
    Hunk hunk;
    for (Str ahead = end, line; str_next(&ahead, '\n', &line); end = ahead) {
        if (end.data != rest->data && str_contains(line, STR("\\ No newline")))
            continue;
        if (!read_heading(line, &hunk))
            break;
        while (hunk.lines[0] || hunk.lines[1])
            if (!str_next(&ahead, '\n', &line) || !take_line(arena, &hunk, line, diff))
                return false;
    }
    bool is_taken = end.size != rest->size;
    *rest = end;
    return is_taken;
}
