// Finds the rows of an earlier run that still hold.
#include "cli/batch/path.h"

#include "base/map.h"
#include "os/file.h"

typedef struct {
    ResultsLocation location;
    uint64_t stamp;
} Earlier;

typedef struct {
    Arena *arena;
    const BatchPlan *plan;
    Map by_path; // of Earlier
} Resumption;

static Error *consider(void *context, Json *row, const BatchTag *tag, ResultsLocation location) {
    const Resumption *resumption = context;
    const BatchPlan *plan = resumption->plan;
    Arena *arena = resumption->arena;
    const char *remedy = "name another file after --output, or remove this one to start afresh";
    const char *path = json_get_text(row, "path");
    Earlier *earlier = map_get(&resumption->by_path, str_of(path));
    // Any other error may have been the machine's, or the command line's.
    if (json_is(row, "status", "error") && !json_get_first(row, "compile_errors"))
        return NULL;
    if (tag->flags != plan->tag.flags)
        return error_new(arena, ERROR_INPUT, remedy,
                         "%s holds results that were made with other flags, CC or CFLAGS",
                         location.file->path);
    if (!earlier && file_exists(path_join(arena, plan->options.flags.folder, path)))
        return error_new(arena, ERROR_INPUT, remedy,
                         "%s holds a result for %s, which is not among the PATHs%s",
                         location.file->path, path, plan->tag.shards > 1 ? " of this shard" : "");
    bool has_more_time =
        json_get_flag(row, "cut_short") && plan->tag.seconds > tag->seconds + 0.001;
    if (earlier)
        *earlier = has_more_time ? (Earlier){0} : (Earlier){location, tag->stamp};
    return NULL;
}

Error *resume_find(Arena *arena, const BatchPlan *plan, const LineFile *file, Indexes numbers,
                   ResultsLocation *locations) {
    const char **paths = plan->options.operands.items;
    Resumption resumption = {arena_new(), plan};
    array_each (number, &numbers)
        map_put(resumption.arena, &resumption.by_path, str_of(paths[*number - 1]),
                NEW(resumption.arena, Earlier));
    Error *error = error_copy(arena, results_visit(arena, file, consider, &resumption));
    for (size_t i = 0; !error && i < numbers.count; i++) {
        const Earlier *earlier = map_get(&resumption.by_path, str_of(paths[numbers.items[i] - 1]));
        if (earlier->location.file && earlier->stamp == batch_path_stamp(plan, numbers.items[i]))
            locations[i] = earlier->location;
    }
    arena_free(resumption.arena);
    return error;
}
