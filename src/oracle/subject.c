#include "oracle/subject.h"

#include "base/datum.h"

Error *subject_probe(Arena *arena, const Target *target, Str input, Probe *probe) {
    const Config *config = target->config;
    Buffer given = {.arena = arena};
    if (config->function_name && config->grammar)
        datum_write(&given,
                    &(Datum){DATUM_LIST, .items = {&(Datum){DATUM_TEXT, .text = input}, 1}});
    else
        buffer_add(&given, input);
    if (!config->function_name && !target->takes_bare_text)
        buffer_add_byte(&given, '\n');
    *probe = (Probe){str_terminated(arena, input), buffer_str(&given)};
    return target->runner->translate ? target->runner->translate(arena, target, probe) : NULL;
}
