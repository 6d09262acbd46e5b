#include "base/value_targets.h"

static void add_targets(Arena *arena, const Value *value, ValueTargets *targets) {
    if (value->id && value->kind != VALUE_REFERENCE)
        map_put(arena, &targets->by_id, KEY_OF(value->id), value);
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        add_targets(arena, &value->items.items[i], targets);
}

ValueTargets value_targets(Arena *arena, const Value *whole) {
    ValueTargets targets = {0};
    add_targets(arena, whole, &targets);
    return targets;
}

const Value *value_target(const ValueTargets *targets, const Value *value) {
    const Value *target = value && value->kind == VALUE_REFERENCE
                              ? map_get(&targets->by_id, KEY_OF(value->id))
                              : NULL;
    return target ? target : value;
}
