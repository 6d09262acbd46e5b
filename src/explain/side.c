#include "explain/side.h"

#include "os/file.h"
#include "run/exception.h"
#include "text/secret.h"

#include <string.h>

static Str replaced(Arena *arena, Str text, const char *old, const char *new) {
    Buffer out = {.arena = arena};
    for (size_t at; (at = str_find(text, str_of(old))) != STR_NOT_FOUND;) {
        buffer_add(&out, str_slice(text, 0, at));
        buffer_add_string(&out, new);
        text = str_from(text, at + strlen(old));
    }
    buffer_add(&out, text);
    return buffer_str(&out);
}

// Each version runs in folders of its own, whose names are no difference. Secrets are masked.
static Str without_box(Arena *arena, const Session *session, const Box *box, Str text) {
    if (!box_confinement(box).overlay)
        text = replaced(arena, text, box_tree(box), session_config(session)->root);
    return secret_mask_output(arena,
                              replaced(arena, text, path_folder(arena, box_shelf(box)), "$TMP"));
}

static Side stuck_side(Arena *arena, const Outcome *outcome) {
    if (outcome->ending != ENDING_SIGNAL)
        return (Side){SIDE_HANGS, STR("hangs"), STR("hangs")};
    Str manner = str_of(format(arena, "crashes (%s)", strsignal(outcome->code)));
    return (Side){SIDE_CRASHES, manner, manner};
}

// The further lines of a function that gives no result say what else it did.
static Side function_side(Arena *arena, const Session *session, Str output) {
    output = str_trim(output);
    if (str_starts_with(output, STR("raises ")))
        return (Side){SIDE_RAISES, output, output};
    Str shown =
        str_starts_with(output, STR("null\n")) ? str_from(output, strlen("null\n")) : output;
    return (Side){SIDE_RETURNS, replaced(arena, shown, "\n", ", "), STR("returns"),
                  suite_essence(session_suite(session), arena, output)};
}

static Side program_side(Arena *arena, const Session *session, Str output, int status,
                         Str exception) {
    Str essence = comparer_essence(session_suite(session)->comparer, arena, output);
    Str shown = text_without_newline(essence);
    // Where bytes count, a final newline is shown when it is missing.
    if (session_config(session)->compare == COMPARE_EXACT && shown.size &&
        shown.size == essence.size)
        shown = str_of(format(arena, "%.*s (no newline)", STR_ARG(shown)));
    if (status == 0 || session_suite(session)->reader.takes_any_status)
        return (Side){SIDE_RETURNS, shown, STR("returns"), essence};
    Str manner = str_of(exception.size ? format(arena, "raises %.*s", STR_ARG(exception))
                                       : format(arena, "exit %d", status));
    return (Side){SIDE_RAISES,
                  shown.size ? str_of(format(arena, "%.*s, %s", STR_ARG(shown), manner.data))
                             : manner,
                  manner, essence};
}

static void extend(Arena *arena, Side *side, const char *label, Str text) {
    Buffer result = {.arena = arena};
    Buffer shown = {.arena = arena};
    buffer_add(&result, side->result);
    buffer_format(&result, "\n%s\n", label);
    buffer_add(&result, text);
    buffer_format(&shown, "%.*s%s%s", STR_ARG(side->shown), side->shown.size ? ", " : "", label);
    if (text.size)
        buffer_format(&shown, " %s",
                      datum_json(arena, &(Datum){DATUM_TEXT, .text = str_trim(text)}).data);
    side->result = buffer_str(&result);
    side->shown = buffer_str(&shown);
}

Side side_of(Arena *arena, const Session *session, const Box *box, Observed observed,
             const Outcome *outcome) {
    if (outcome->ending != ENDING_EXIT)
        return stuck_side(arena, outcome);
    Str output = without_box(arena, session, box, outcome->output);
    Exception exception = exception_of(arena, outcome);
    Side side = session_config(session)->function_name && outcome->code == 0
                    ? function_side(arena, session, output)
                    : program_side(arena, session, output, outcome->code, exception.type);
    if (observed.errors && exception.complaint.size)
        extend(arena, &side, "stderr", without_box(arena, session, box, exception.complaint));
    array_each (written, &outcome->writes)
        extend(arena, &side,
               format(arena, "%s %s", written->bytes.data ? "writes" : "removes", written->path),
               without_box(arena, session, box, written->bytes));
    return side;
}
