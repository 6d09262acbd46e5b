#include "engine/engine.h"
#include "os/file.h"
#include "run/runner.h"

Error *engine_apply(Arena *arena, const Config *config, const Patch *patch) {
    array_each (file, &patch->files) {
        Str now;
        TRY(file_read(arena, path_join(arena, config->root, file->path), SOURCE_SIZE_LIMIT, &now));
        if (!str_equal(now, file->before))
            return error_new(arena, ERROR_INPUT, "run darn fix again",
                             "%s has changed since the search began, so nothing was applied",
                             file->path);
    }
    for (size_t done = 0; done < patch->files.count; done++) {
        const ChangedFile *file = &patch->files.items[done];
        Error *error = file_replace(arena, path_join(arena, config->root, file->path), file->before,
                                    file->after);
        while (error && done-- > 0) {
            file = &patch->files.items[done];
            if (file_replace(arena, path_join(arena, config->root, file->path), file->after,
                             file->before))
                error->message = format(arena, "%s; %s stays patched", error->message, file->path);
        }
        TRY(error);
    }
    return NULL;
}
