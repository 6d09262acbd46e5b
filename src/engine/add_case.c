#include "engine/engine.h"
#include "os/file.h"
#include "os/replace.h"

Error *engine_add_case(Arena *arena, const Config *config, Str input, Str output,
                       const char **name) {
    const char *stem = NULL;
    for (size_t number = 1; !stem || file_exists(format(arena, "%s.in", stem)) ||
                            file_exists(format(arena, "%s.out", stem));
         number++) {
        *name = format(arena, "chosen-%zu", number);
        stem = path_join(arena, config->cases, *name);
    }
    TRY(file_save(arena, format(arena, "%s.out", stem), output));
    Error *error = file_save(arena, format(arena, "%s.in", stem), input);
    if (error)
        file_remove(format(arena, "%s.out", stem));
    return error;
}
