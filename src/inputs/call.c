#include "inputs/call.h"

Input call_input(Arena *arena, Value call) {
    return (Input){call, value_encode(arena, &call)};
}

bool call_is_map(Input input) {
    return input.value.kind == VALUE_MAP;
}

size_t call_origin(Input input) {
    const Value *origin = value_member(&input.value, STR("origin"));
    return origin && origin->kind == VALUE_INTEGER && origin->integer > 0 ? (size_t)origin->integer
                                                                          : 0;
}

Value call_of_input(Arena *arena, Input input) {
    Value call = {VALUE_MAP};
    if (call_is_map(input)) {
        array_each (member, &input.value.items)
            if (!str_is(member->key, "origin"))
                array_push(arena, &call.items, *member);
        return call;
    }
    Value arguments = input.value;
    if (arguments.kind != VALUE_LIST)
        arguments = value_list((Values){arena_copy(arena, &input.value, sizeof(Value)), 1, 1});
    value_put(arena, &call, "arguments", arguments);
    return call;
}

Values call_arguments(const Value *call) {
    const Value *list = call->kind == VALUE_MAP ? value_member(call, STR("arguments")) : call;
    return list && list->kind == VALUE_LIST ? list->items : (Values){0};
}
