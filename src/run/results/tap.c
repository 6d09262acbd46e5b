#include "run/results/tap.h"

#include <ctype.h>
#include <string.h>

static Str after_digits(Str text) {
    while (text.size && isdigit((unsigned char)text.data[0]))
        text = str_from(text, 1);
    return text;
}

static bool has_directive(Str line, const char *word) {
    for (Str before; str_next(&line, '#', &before);)
        if (str_starts_in_any_case(str_trim(line), word))
            return true;
    return false;
}

static bool starts_with_word(Str line, Str word) {
    return str_starts_with(line, word) &&
           (line.size == word.size || isspace((unsigned char)line.data[word.size]));
}

static void keep_first(Str *first, Str line) {
    if (first->size == 0)
        *first = line;
}

static bool read_plan(Arena *arena, Str line, Tap *tap) {
    Str number = line;
    if (!str_skip(&number, "1.."))
        return false;
    Str rest = after_digits(number);
    if (rest.size == number.size || (str_trim(rest).size && str_trim(rest).data[0] != '#'))
        return false;
    tap->plans++;
    tap->planned += strtoul(str_terminated(arena, number), NULL, 10);
    return true;
}

bool tap_read_line(Arena *arena, Str line, Tap *tap) {
    bool is_ok = starts_with_word(line, STR("ok"));
    if (str_starts_with(line, STR("Bail out!"))) {
        keep_first(&tap->bail_out, line);
        return true;
    }
    if (!is_ok && !starts_with_word(line, STR("not ok")))
        return read_plan(arena, line, tap);
    bool is_skipped = has_directive(line, "skip");
    bool is_to_do = has_directive(line, "todo");
    tap->results++;
    tap->passes += is_ok && !is_skipped && !is_to_do;
    if (is_skipped)
        array_push(arena, &tap->skipped, line);
    if (is_ok ? is_to_do : is_skipped)
        keep_first(&tap->excused_failure, line);
    if (!is_ok && !is_skipped && !is_to_do)
        keep_first(&tap->failure, line);
    return true;
}

Tap tap_read(Arena *arena, Str output) {
    Tap tap = {0};
    for (Str line; str_next(&output, '\n', &line);)
        tap_read_line(arena, line, &tap);
    return tap;
}

Str tap_after_ok(Str line) {
    return str_trim(str_from(line, str_find(line, STR("ok")) + strlen("ok")));
}

Str tap_after_number(Str line) {
    return str_trim(after_digits(tap_after_ok(line)));
}

Str tap_name(Str line) {
    line = str_before(line, "#");
    Str name = tap_after_number(line);
    str_skip(&name, "- ");
    return name.size ? name : tap_after_ok(line);
}
