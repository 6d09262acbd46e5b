#include "run/subject_imports.h"

#include "lang/outline/outline.h"
#include "os/file.h"
#include "project/snapshot.h"

static void add_files(Arena *arena, Target *target, Strings paths) {
    array_each (path, &paths) {
        const char *real;
        const char *inside =
            path_resolve(arena, *path, &real) ? NULL : path_beneath(target->config->root, real);
        if (inside && !snapshot_lies_in_packages(inside) &&
            !strings_contain(target->editable, inside))
            array_push(arena, &target->editable, inside);
    }
}

void subject_add_imports(Arena *arena, Target *target, ImportedFiles *files_of) {
    Arena *scratch = arena_new();
    for (size_t i = 0; i < target->editable.count; i++, arena_reset(scratch)) {
        Source source = {path_join(arena, target->config->root, target->editable.items[i])};
        if (file_read(scratch, source.path, SOURCE_SIZE_LIMIT, &source.bytes))
            continue;
        Strs modules = outline_of(scratch, source).imports;
        array_each (module, &modules)
            add_files(arena, target,
                      files_of(scratch, target, source.path, str_terminated(scratch, *module)));
    }
    arena_free(scratch);
}
