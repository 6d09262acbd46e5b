#include "engine/engine.h"
#include "os/file.h"
#include "os/replace.h"

Error *engine_apply(Arena *arena, const Config *config, const Patch *patch) {
    FileReplacement *replacements = NEW_ARRAY(arena, FileReplacement, patch->files.count);
    for (size_t i = 0; i < patch->files.count; i++) {
        const ChangedFile *file = &patch->files.items[i];
        replacements[i] = (FileReplacement){path_join(arena, config->root, file->path),
                                            file->before, file->after};
    }
    return files_replace(arena, replacements, patch->files.count);
}
