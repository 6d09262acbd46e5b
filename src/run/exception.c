#include "run/exception.h"

#include <ctype.h>
#include <string.h>

enum { CANNOT_CALL = 125 }; // as in runtime/node/subject.cjs

// The lines of a traceback: where it starts, and the one that names the type.
typedef struct {
    size_t start, name;
} Traceback;

static bool is_caret(Str line) {
    line = str_trim(line);
    return str_starts_with(line, STR("^")) && str_ends_with(line, STR("^"));
}

static bool find_python(Strs lines, Traceback *traceback) {
    traceback->start = traceback->name = lines.count;
    for (size_t i = 0; i < lines.count; i++) {
        Str line = lines.items[i];
        // A script that does not compile has a place, but no traceback.
        if (str_starts_with(line, STR("Traceback (most recent call last):")) ||
            (i == 0 && str_starts_with(line, STR("  File \"")))) {
            traceback->start = MIN(traceback->start, i);
            for (traceback->name = i + 1;
                 traceback->name < lines.count && lines.items[traceback->name].data[0] == ' ';)
                traceback->name++;
        }
    }
    return traceback->name < lines.count;
}

// Node shows the place, the line that threw, a caret, and then what was thrown.
static bool find_node(Strs lines, Traceback *traceback) {
    if (lines.count == 0 || !str_starts_with(array_last(&lines), STR("Node.js v")))
        return false;
    size_t caret = lines.count - 1;
    while (caret > 0 && !is_caret(lines.items[caret]))
        caret--;
    traceback->start = caret - MIN(caret, 2);
    traceback->name = caret + is_caret(lines.items[caret]);
    while (str_trim(lines.items[traceback->name]).size == 0)
        traceback->name++;
    return true;
}

// As in "KeyError" for "pkg.KeyError: 3".
static Str type_in(Str line) {
    size_t start = 0;
    size_t end = 0;
    for (; end < line.size && !strchr(" :\r\n", line.data[end]); end++)
        start = line.data[end] == '.' ? end + 1 : start;
    Str rest = str_from(line, end);
    bool is_type = end > start && !isdigit((unsigned char)line.data[start]) &&
                   (!str_starts_with(rest, STR(" ")) || str_starts_with(rest, STR(" [")));
    return is_type ? str_slice(line, start, end) : STR("a value");
}

Exception exception_of(Arena *arena, const Outcome *outcome) {
    Strs lines = outcome->ending == ENDING_EXIT && outcome->code != 0
                     ? text_lines(arena, outcome->errors)
                     : (Strs){0};
    Traceback traceback;
    if (!find_node(lines, &traceback) && !find_python(lines, &traceback))
        return (Exception){.complaint = outcome->errors};
    Buffer complaint = {.arena = arena};
    for (size_t i = 0; i < traceback.start; i++)
        buffer_add(&complaint, lines.items[i]);
    buffer_add(&complaint, lines.items[traceback.name]);
    return (Exception){type_in(lines.items[traceback.name]), buffer_str(&complaint)};
}

// A SyntaxError may also be about data, as from JSON.parse or eval.
static bool is_about_code(Str errors) {
    static const char *const compilers[] = {"at wrapSafe", "at compileSourceTextModule",
                                            "at internalCompileFunction", "ModuleJob._instantiate",
                                            "moduleStrategy"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++)
        if (str_contains(errors, str_of(compilers[i])))
            return true;
    Str place = {0};
    for (Str line; str_next(&errors, '\n', &line);)
        place = str_starts_with(line, STR("  File \"")) ? line : place;
    return place.size && !str_contains(place, STR("\"<")) && !str_contains(place, STR(", in "));
}

bool exception_stops_loading(Arena *arena, const Config *config, const Outcome *outcome) {
    Str type = exception_of(arena, outcome).type;
    if (config->function_name)
        return type.size || (outcome->ending == ENDING_EXIT && outcome->code == CANNOT_CALL);
    if (str_is_one_of(type, "SyntaxError IndentationError TabError"))
        return is_about_code(outcome->errors);
    return str_is(type, "ModuleNotFoundError") ||
           (type.size && str_contains(outcome->errors, STR("MODULE_NOT_FOUND")));
}
