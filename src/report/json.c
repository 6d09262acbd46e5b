#include "report/json.h"

#include "text/secret.h"

Json *json_bytes(Str bytes) {
    if (!secret_occurs(bytes))
        return json_verbatim(bytes);
    Arena *scratch = arena_new();
    Json *json = json_verbatim(secret_mask(scratch, bytes));
    arena_free(scratch);
    return json;
}

Json *json_text(const char *text) {
    return text ? json_bytes(str_of(text)) : NULL;
}

Json *json_texts(Strings texts) {
    Json *list = json_list();
    array_each (text, &texts)
        json_append(list, json_text(*text));
    return list;
}

Json *json_value(Arena *arena, const Value *value) {
    switch (value->kind) {
    case VALUE_BOOLEAN: return json_flag(value->integer);
    case VALUE_INTEGER:
    case VALUE_FLOAT: return json_number(value_print(arena, value).data);
    case VALUE_TEXT: return json_bytes(value->text);
    case VALUE_LIST:
    case VALUE_MAP: break;
    default: return NULL;
    }
    Json *all = value->kind == VALUE_LIST ? json_list() : json_map();
    array_each (item, &value->items)
        if (value->kind == VALUE_LIST)
            json_append(all, json_value(arena, item));
        else
            json_put(all, str_terminated(arena, secret_mask(arena, item->key)),
                     json_value(arena, item));
    return all;
}

Json *json_of_members(const JsonMember *members) {
    Json *map = json_map();
    for (; members->key; members++)
        json_put(map, members->key, members->value);
    return map;
}

Json *json_list_of(Json *item) {
    Json *list = json_list();
    json_append(list, item);
    return list;
}

Json *json_error(const Error *error) {
    if (!error)
        return NULL;
    return JSON_MAP({"message", json_text(error->message)}, {"hint", json_text(error->hint)});
}
