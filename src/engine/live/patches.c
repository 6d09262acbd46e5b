// The patches on offer: telling the listener of them, and keeping them valid as the texts change.
#include "engine/live/private.h"
#include "engine/result/patch.h"
#include "text/diff.h"

void live_tell_patches(LiveRun *run) {
    const EngineListener *listener = &run->request->listener;
    EngineStats *stats = &run->result->stats;
    const Patches *fixes = &run->result->patches;
    if (fixes->count && fixes->items[0].still_failing.count == 0 && stats->first_patch_seconds < 0)
        stats->first_patch_seconds = clock_now() - run->started;
    if (fixes->count && fixes->items[0].is_confirmed && stats->confirmed_seconds < 0)
        stats->confirmed_seconds = clock_now() - run->started;
    if (listener->on_patches)
        listener->on_patches(listener->context, fixes, stats);
}

// Sets `moved->after`, from its `before`.
static bool move_file(Arena *arena, const ChangedFile *file, ChangedFile *moved) {
    Splices shifts = diff_token_splices(arena, file->before, moved->before);
    Splices splices = diff_token_splices(arena, file->before, file->after);
    array_each (splice, &splices) {
        Span span = splice->span;
        array_each (shift, &shifts) {
            if (shift->span.start >= span.end && shift->span.end > span.start)
                break;
            if (shift->span.end > span.start)
                return false;
            uint32_t growth = (uint32_t)shift->text.size - (shift->span.end - shift->span.start);
            splice->span = (Span){splice->span.start + growth, splice->span.end + growth};
        }
    }
    if (!splices_apply(arena, moved->before, splices, &moved->after))
        return false;
    Outline was = outline_of(arena, (Source){file->path, file->after});
    Outline is = outline_of(arena, (Source){file->path, moved->after});
    return outline_changes(arena, &was, &is).count == 0;
}

static bool move_fix(LiveRun *run, Patch *patch) {
    ChangedFiles files = {0};
    array_each (file, &patch->files) {
        const LiveDocument *document = map_get(&run->project->texts.by_path, str_of(file->path));
        ChangedFile moved = {document->path, document->now->outline.source.bytes,
                             .is_buffer = document->is_buffer};
        if (!move_file(run->arena, file, &moved))
            return false;
        array_push(run->arena, &files, moved);
    }
    patch_set_files(run->arena, patch, files);
    return true;
}

bool live_move_patches(LiveRun *run) {
    Patches fixes = {0};
    array_each (offer, &run->project->patches) {
        array_push(run->arena, &fixes, *offer);
        if (!move_fix(run, &array_last(&fixes)))
            return false;
    }
    run->result->patches = fixes;
    return true;
}
