// What follows when the user settles a dilemma.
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

void engine_forget_rivals(FixResult *result) {
    result->dilemmas = (Dilemmas){0};
    for (size_t i = 0; i < result->patches.count; i++) {
        Appraisal *appraisal = &result->patches.items[i].appraisal;
        appraisal->rank = appraisal->group = i + 1;
        appraisal->difference = NULL;
    }
}
