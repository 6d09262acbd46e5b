#include "oracle/subject.h"

#include "inputs/call.h"

Error *subject_probe(Arena *arena, const Target *target, Input input, Probe *probe) {
    const Config *config = target->config;
    Buffer given = {.arena = arena};
    if (!value_is_plain(&input.value) ||
        (call_is_map(input) && call_of_input(arena, input).items.count > 1))
        return error_new(arena, ERROR_INPUT, "",
                         "the subject takes only positional arguments that JSON can hold");
    if (call_is_map(input))
        input = input_of_arguments(arena, call_arguments(&input.value));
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
