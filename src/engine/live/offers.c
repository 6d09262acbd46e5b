#include "engine/live/focus.h"
#include "engine/live/session.h"
#include "text/diff.h"

static const Document *document_at(const Run *run, const char *path) {
    return map_get(&run->project->texts.by_path, str_of(path));
}

LiveFix offer_of(Run *run, Patch patch, double cost) {
    Arena *arena = run->project->offer_arena;
    LiveFix fix = {++run->live->fixes_made, patch, .cost = cost};
    array_each (file, &patch.files)
        array_push(arena, &fix.edits,
                   (LiveEdit){{file->path, document_at(run, file->path)->version, file->before},
                              focus_splices(arena, file->before, file->after)});
    return fix;
}

void run_tell_fixes(Run *run) {
    const LiveListener *listener = &run->request->listener;
    LiveStats *stats = &run->result->stats;
    const LiveFixes *fixes = &run->result->fixes;
    if (fixes->count && fixes->items[0].patch.still_failing.count == 0 &&
        stats->first_fix_seconds < 0)
        stats->first_fix_seconds = clock_now() - run->started;
    if (fixes->count && fixes->items[0].is_confirmed && stats->confirmed_seconds < 0)
        stats->confirmed_seconds = clock_now() - run->started;
    if (listener->on_fixes)
        listener->on_fixes(listener->context, fixes);
}

static bool move_edit(Arena *arena, const LiveEdit *edit, const ChangedFile *file, LiveEdit *moved,
                      Str *after) {
    Splices shifts = focus_splices(arena, edit->text.bytes, moved->text.bytes);
    array_each (splice, &edit->splices) {
        Splice shifted = *splice;
        array_each (shift, &shifts) {
            if (shift->span.start >= splice->span.end && shift->span.end > splice->span.start)
                break;
            if (shift->span.end > splice->span.start)
                return false;
            uint32_t growth = (uint32_t)shift->text.size - (shift->span.end - shift->span.start);
            shifted.span = (Span){shifted.span.start + growth, shifted.span.end + growth};
        }
        array_push(arena, &moved->splices, shifted);
    }
    if (!splices_apply(arena, moved->text.bytes, moved->splices, after))
        return false;
    Outline was = outline_of(arena, (Source){file->path, file->after});
    Outline is = outline_of(arena, (Source){file->path, *after});
    return outline_changes(arena, &was, &is).count == 0;
}

static bool move_fix(Run *run, LiveFix *fix) {
    Arena *arena = run->arena;
    LiveFix old = *fix;
    Buffer diff = {.arena = arena};
    fix->edits.count = fix->edits.capacity = fix->patch.files.count = fix->patch.files.capacity = 0;
    for (size_t i = 0; i < old.edits.count; i++) {
        LiveEdit edit = {document_text(document_at(run, old.edits.items[i].text.path))};
        ChangedFile file = {edit.text.path, edit.text.bytes};
        if (!move_edit(arena, &old.edits.items[i], &old.patch.files.items[i], &edit, &file.after))
            return false;
        diff_write(&diff, file.path, file.before, file.after);
        array_push(arena, &fix->edits, edit);
        array_push(arena, &fix->patch.files, file);
        if (i == 0)
            fix->patch.line =
                text_line_number(file.before, (uint32_t)str_common_prefix(file.before, file.after));
    }
    fix->patch.diff = buffer_str(&diff);
    return true;
}

bool run_move_offers(Run *run) {
    LiveFixes fixes = {0};
    array_each (offer, &run->project->offers) {
        array_push(run->arena, &fixes, *offer);
        if (!move_fix(run, &array_last(&fixes)))
            return false;
    }
    run->result->fixes = fixes;
    return true;
}
