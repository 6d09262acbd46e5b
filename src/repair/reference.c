#include "repair/reference.h"

#include "oracle/answers.h"

Error *reference_open(Arena *arena, const Config *subject, uint64_t seed, Stop *stop,
                      Reference *reference) {
    *reference = (Reference){answers_config(arena, subject)};
    Lab *lab = &reference->lab;
    Error *error = lab_open(arena, &reference->config, 1, seed, stop, lab);
    if (!error)
        error = program_load(arena, &lab->target, 1, &reference->program);
    if (!error)
        error = specimen_open(arena, lab, lab->lanes, (Sources){0}, reference->program.units,
                              &reference->specimen);
    return answers_blame(arena, error);
}

void reference_close(Reference *reference) {
    lab_close(&reference->lab);
    program_close(&reference->program);
    *reference = (Reference){0};
}
