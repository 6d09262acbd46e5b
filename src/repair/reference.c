#include "repair/reference.h"

#include "os/file.h"

// It takes the place of the subject's first file. One outside the project stands alone.
static Config config_for(Arena *arena, const Config *subject) {
    const char *inside = path_beneath(subject->root, subject->reference);
    const char *path = inside ? inside : path_name(subject->reference);
    Config config = {inside ? subject->root : path_folder(arena, subject->reference),
                     .function_file = subject->function_name ? path : NULL,
                     .function_name = subject->function_name,
                     .compare = subject->compare,
                     .extract = subject->extract,
                     .timeout = subject->timeout,
                     .grammar = subject->grammar};
    if (!subject->function_name)
        array_push(arena, &config.programs, path);
    for (size_t i = 1; inside && i < subject->programs.count; i++)
        array_push(arena, &config.programs, subject->programs.items[i]);
    return config;
}

Error *reference_open(Arena *arena, const Config *subject, uint64_t seed, Stop *stop,
                      Reference *reference) {
    *reference = (Reference){config_for(arena, subject)};
    Lab *lab = &reference->lab;
    Error *error = lab_open(arena, &reference->config, 1, seed, stop, lab);
    if (!error)
        error = program_load(arena, &lab->target, 1, &reference->program);
    if (!error)
        error = specimen_open(arena, lab, lab->lanes, (Sources){0}, reference->program.units,
                              &reference->specimen);
    if (error && error->kind != ERROR_STOPPED)
        error->message = format(arena, "in the reference, %s", error->message);
    return error;
}

void reference_close(Reference *reference) {
    lab_close(&reference->lab);
    program_close(&reference->program);
    *reference = (Reference){0};
}
