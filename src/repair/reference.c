#include "repair/reference.h"

#include "oracle/answers.h"

Error *reference_open(Arena *arena, const Config *subject, uint64_t seed, Stop *stop,
                      Reference *reference) {
    *reference = (Reference){answers_config(arena, subject)};
    Error *error = session_open(
        arena, &(SessionOptions){&reference->config, seed, stop, .lanes = 1}, &reference->session);
    const Session *session = reference->session;
    if (!error)
        error = program_load(arena, session_target(session), 1, &reference->program);
    if (!error)
        error = specimen_open(arena, session, session_lane(session, 0), (Sources){0},
                              reference->program.units, &reference->specimen);
    return answers_blame(arena, error);
}

void reference_close(Reference *reference) {
    session_close(reference->session);
    program_close(&reference->program);
    *reference = (Reference){0};
}
