#include "inputs/input.h"

Input input_of_text(Str text) {
    return (Input){value_text(text), text};
}

Input input_of_arguments(Arena *arena, Values arguments) {
    Value list = value_list(arguments);
    return (Input){list, value_encode(arena, &list)};
}

Input input_copy(Arena *arena, Input input) {
    Value value = value_copy(arena, &input.value);
    return (Input){value, value.kind == VALUE_TEXT ? value.text : str_copy(arena, input.text)};
}

Strs inputs_texts(Arena *arena, Inputs inputs) {
    Strs texts = {0};
    array_each (input, &inputs)
        array_push(arena, &texts, input->text);
    return texts;
}
