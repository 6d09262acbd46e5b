#include "oracle/subject.h"

Error *subject_probe(Arena *arena, const Target *target, Input input, Probe *probe) {
    const Config *config = target->config;
    Buffer given = {.arena = arena};
    if (config->function_name && config->grammar)
        value_write(&given, &(Value){VALUE_LIST, .items = {&input.value, 1}});
    else if (input.value.kind == VALUE_LIST)
        value_write(&given, &input.value);
    else
        buffer_add(&given, input.text);
    if (!config->function_name && !target->takes_bare_text)
        buffer_add_byte(&given, '\n');
    *probe = (Probe){str_terminated(arena, input.text), buffer_str(&given)};
    return target->runner->translate ? target->runner->translate(arena, target, probe) : NULL;
}
