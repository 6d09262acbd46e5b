#include "report/csv.h"

#include "report/printable.h"

#include <string.h>

#define FIRST_COLUMNS "path,status,tests_passed,tests_total,compile_errors,"

// A spreadsheet would run text that starts like a formula, even in quotes, but not after an
// apostrophe. The quotes are for those that also split at semicolons.
static void add_text(Buffer *record, Str text) {
    const char *shown = printable_lines(record->arena, text);
    char first = shown[strspn(shown, " \t\n")];
    if (*shown) {
        buffer_add_string(record, first && strchr("=+-@", first) ? "\"'" : "\"");
        buffer_add(record, str_replace(record->arena, str_of(shown), STR("\""), STR("\"\"")));
        buffer_add_byte(record, '"');
    }
    buffer_add_byte(record, ',');
}

static void add_number(Buffer *record, double number, int decimals) {
    if (number >= 0)
        buffer_format(record, "%.*f", decimals, number);
    buffer_add_byte(record, ',');
}

static Str hint_lines(Arena *arena, Json *row) {
    Buffer lines = {.arena = arena};
    Jsons hints = json_get_items(row, "hints");
    array_each (hint, &hints)
        buffer_format(&lines, "%s%.*s:%lld: %.*s", lines.size ? "\n" : "",
                      STR_ARG(json_get_bytes(*hint, "file")),
                      (long long)json_get_integer(*hint, "line", 0),
                      STR_ARG(json_get_bytes(*hint, "kind")));
    return buffer_str(&lines);
}

Str csv_heading(void) {
    return STR(FIRST_COLUMNS "file,line,fix,evidence,hints,suggested_extract,"
                             "seconds,error\r\n");
}

Str csv_row(Arena *arena, Json *row) {
    Buffer record = {.arena = arena};
    Json *patch = json_get_first(row, "patches");
    Json *place = patch ? patch : json_get_first(row, "hints");
    Str message = json_get_bytes(row, "error.message");
    Error error = {.message = str_terminated(arena, message)};
    add_text(&record, json_get_bytes(row, "path"));
    add_text(&record, json_get_bytes(row, "status"));
    add_number(&record, json_get_number(row, "tests_passed", -1), 0);
    add_number(&record, json_get_number(row, "tests_total", -1), 0);
    add_text(&record,
             str_of(strings_join(arena, json_get_texts(arena, row, "compile_errors"), "\n")));
    add_text(&record, json_get_bytes(place, "file"));
    add_number(&record, json_get_number(place, "line", -1), 0);
    add_text(&record, json_get_bytes(patch, "summary"));
    add_text(&record, json_get_bytes(patch, "evidence.label"));
    add_text(&record, hint_lines(arena, row));
    add_text(&record, json_get_bytes(row, "suggested_extract.pattern"));
    add_number(&record, json_get_number(row, "stats.seconds", -1), 3);
    add_text(&record, str_of(error_headline(arena, &error)));
    record.size--;
    buffer_add_string(&record, "\r\n");
    return buffer_str(&record);
}

bool csv_is_heading(Str line) {
    return str_starts_with(line, STR(FIRST_COLUMNS));
}
