#include "run/exception.h"

#include "lang/language.h"
#include "lang/messages.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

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

// The language whose traceback ends the lines, or NULL.
static const Language *find_traceback(Strs lines, MessageTraceback *traceback) {
    array_each (language, &languages)
        if ((*language)->messages->find_traceback &&
            (*language)->messages->find_traceback(lines, traceback))
            return *language;
    return NULL;
}

Exception exception_of(Arena *arena, const Outcome *outcome) {
    Strs lines = outcome->ending == ENDING_EXIT && outcome->code != 0
                     ? text_lines(arena, outcome->errors)
                     : (Strs){0};
    MessageTraceback traceback;
    const Language *language = find_traceback(lines, &traceback);
    if (!language)
        return (Exception){.complaint = outcome->errors};
    assert(traceback.name < lines.count);
    Buffer complaint = {.arena = arena};
    for (size_t i = 0; i < traceback.start; i++)
        buffer_add(&complaint, lines.items[i]);
    buffer_add(&complaint, lines.items[traceback.name]);
    return (Exception){type_in(lines.items[traceback.name]), buffer_str(&complaint), language};
}

void exception_set(Arena *arena, Str class_name, Outcome *outcome) {
    outcome->exception = class_name;
    outcome->output = str_of(format(arena, "raises %.*s\n", STR_ARG(class_name)));
    outcome->code = 0;
}

// A function that itself exits with that status has printed nothing.
void exception_take_reported(Arena *arena, Outcome *outcome) {
    if (outcome->ending != ENDING_EXIT || outcome->code != WIRE_RAISED_STATUS)
        return;
    Strs lines = text_lines(arena, outcome->output);
    if (lines.count)
        exception_set(arena, str_trim(array_last(&lines)), outcome);
}

bool exception_stops_loading(Arena *arena, const Config *config, const Outcome *outcome) {
    Exception exception = exception_of(arena, outcome);
    if (config->function_name)
        return exception.language ||
               (outcome->ending == ENDING_EXIT && outcome->code == EXCEPTION_CANNOT_CALL);
    return exception.language &&
           exception.language->messages->stops_loading(exception.type, outcome->errors);
}
