#include "project/specification.h"

#include "base/map.h"
#include "text/spelling.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const char *file;
} Reader;

static const char *origin_of(const Reader *reader, const YamlNode *node) {
    return format(reader->arena, "%s:%zu", reader->file, node->line);
}

static Error *refuse(const Reader *reader, const YamlNode *node, const char *hint,
                     const char *cause) {
    return error_new(reader->arena, ERROR_INPUT, hint, "%s: %s", origin_of(reader, node), cause);
}

static bool has_length(Fields fields, const char *name) {
    array_each (field, &fields)
        if (strcmp(field->name, name) == 0)
            return field->shape->kind >= SHAPE_WORD && field->shape->kind <= SHAPE_LIST;
    return false;
}

Error *specification_fields(Arena *arena, const char *file, const YamlNode *node, Fields *fields) {
    static const char hint[] = "write them as in `fields: {x: int, names: list(word)}`";
    Reader reader = {arena, file};
    if (node->kind != YAML_MAP || node->items.count == 0)
        return refuse(&reader, node, hint, "`fields` takes names with their types");
    array_each (item, &node->items) {
        Field field = {item->key->text};
        const char *origin =
            format(arena, "%s: the field `%s`", origin_of(&reader, item->key), field.name);
        if (item->value->kind != YAML_TEXT)
            return error_new(arena, ERROR_INPUT, hint, "%s has no type", origin);
        TRY(shape_parse(arena, origin, item->value->text, &field.shape));
        array_push(arena, fields, field);
    }
    array_each (field, fields)
        if (field->shape->kind == SHAPE_LENGTH && !has_length(*fields, field->shape->of))
            return refuse(
                &reader, node, "name a field that is a list, a word or a string",
                format(arena, "`%s` cannot be the length of `%s`", field->name, field->shape->of));
    return NULL;
}

// A scalar that is not quoted has the type that it would have in JSON.
static Value value_of(Arena *arena, const YamlNode *node) {
    if (node->kind == YAML_NOTHING)
        return (Value){VALUE_NULL};
    if (node->kind == YAML_TEXT) {
        Value value = {VALUE_TEXT, .text = str_of(node->text)};
        if (!node->is_quoted && str_is_one_of(value.text, "true True false False"))
            return (Value){VALUE_BOOLEAN, .integer = str_is_one_of(value.text, "true True")};
        if (!node->is_quoted)
            value_parse_number(value.text, &value);
        return value;
    }
    Value whole = {node->kind == YAML_LIST ? VALUE_LIST : VALUE_MAP, .items = {0}};
    array_each (item, &node->items) {
        array_push(arena, &whole.items, value_of(arena, item->value));
        if (item->key)
            array_last(&whole.items).key = str_of(item->key->text);
    }
    return whole;
}

Error *specification_examples(Arena *arena, const char *file, const YamlNode *node,
                              Examples *examples) {
    Reader reader = {arena, file};
    if (node->kind != YAML_LIST)
        return refuse(&reader, node,
                      "write [\"3 3 5\", \"2 1 3\"], or for a function [[3, 3, 5], [2, 1, 3]]",
                      "expected a list of inputs");
    array_each (item, &node->items) {
        const YamlNode *input = item->value;
        array_push(arena, examples,
                   (Example){input->text ? (Value){VALUE_TEXT, .text = str_of(input->text)}
                                         : value_of(arena, input),
                             origin_of(&reader, input)});
    }
    return NULL;
}

static Error *read_expression(const Reader *reader, const YamlNode *node, LuaText *expression) {
    if (!node->text || !*node->text)
        return refuse(reader, node, "put Lua that holds { [ # or : in single quotes",
                      "expected one piece of text");
    *expression = (LuaText){node->text, origin_of(reader, node)};
    return NULL;
}

static bool is_unclosed(const char *text) {
    int depth = 0;
    for (char quote = 0; *text; text++) {
        if (!quote)
            depth += (*text == '(') - (*text == ')');
        if (quote ? *text == quote : *text == '"' || *text == '\'')
            quote = (char)(quote ? 0 : *text);
    }
    return depth > 0;
}

static Error *read_follow_up(const Reader *reader, const YamlNode *node, RelationText *relation) {
    FollowUp follow_up = {.is_list = node->kind == YAML_LIST && node->items.count};
    for (size_t i = 0; i < (follow_up.is_list ? node->items.count : 1); i++) {
        LuaText part = {0};
        TRY(read_expression(reader, follow_up.is_list ? node->items.items[i].value : node, &part));
        // YAML cuts [max(x, y), y] at every comma.
        LuaText *last = follow_up.parts.count ? &array_last(&follow_up.parts) : NULL;
        if (last && is_unclosed(last->text))
            last->text = format(reader->arena, "%s, %s", last->text, part.text);
        else
            array_push(reader->arena, &follow_up.parts, part);
    }
    array_push(reader->arena, &relation->follow_ups, follow_up);
    return NULL;
}

static Error *read_group(const Reader *reader, const YamlNode *node, RelationText *relation) {
    Examples group = {0};
    if (node->kind == YAML_LIST)
        TRY(specification_examples(reader->arena, reader->file, node, &group));
    if (group.count < 2 ||
        (relation->groups.count && relation->groups.items[0].count != group.count))
        return refuse(reader, node,
                      "write each as in [\"3 3 5\", \"3 5 3\"], all with as many inputs",
                      "a group is a source input and its follow-ups");
    array_push(reader->arena, &relation->groups, group);
    return NULL;
}

static Error *read_relation_key(const Reader *reader, const YamlItem *item,
                                RelationText *relation) {
    static const char keys[] = "name follow_up follow_ups groups pattern field by holds when";
    Str key = str_of(item->key->text);
    LuaText name = {0};
    LuaText *expression = str_is(key, "name")      ? &name
                          : str_is(key, "pattern") ? &relation->pattern
                          : str_is(key, "field")   ? &relation->field
                          : str_is(key, "by")      ? &relation->by
                          : str_is(key, "holds")   ? &relation->holds
                          : str_is(key, "when")    ? &relation->when
                                                   : NULL;
    if (expression) {
        TRY(read_expression(reader, item->value, expression));
        relation->name = expression == &name ? name.text : relation->name;
        return NULL;
    }
    if (str_is(key, "follow_up"))
        return read_follow_up(reader, item->value, relation);
    if (!str_is_one_of(key, keys)) {
        const char *nearest = spelling_nearest(reader->arena, key, keys);
        return refuse(reader, item->key,
                      nearest ? format(reader->arena, "did you mean `%s`?", nearest)
                              : format(reader->arena, "its keys are: %s", keys),
                      format(reader->arena, "unknown key `%s` in a relation", key.data));
    }
    if (item->value->kind != YAML_LIST || item->value->items.count == 0)
        return refuse(reader, item->value, "start each of them with a dash",
                      format(reader->arena, "`%s` takes a list that is not empty", key.data));
    array_each (each, &item->value->items)
        TRY((str_is(key, "groups") ? read_group : read_follow_up)(reader, each->value, relation));
    return NULL;
}

static Error *check_relation(Arena *arena, const RelationText *relation) {
    int ways =
        (relation->follow_ups.count > 0) + (relation->groups.count > 0) + !!relation->pattern.text;
    const char *cause = NULL;
    const char *hint = "give it one of `follow_up`, `groups` and `pattern`";
    if (ways != 1) {
        cause = ways ? "has more than one way to make follow-up inputs" : "has no follow-up input";
    } else if (!relation->pattern.text && !relation->holds.text) {
        cause = "does not say what holds";
        hint = "add a line such as `holds: out2 == out`";
    } else if (!relation->pattern.text && (relation->field.text || relation->by.text)) {
        cause = "has `field` or `by`, which belong to a `pattern`";
        hint = "remove the key";
    }
    return cause ? error_new(arena, ERROR_INPUT, hint, "%s: relation `%s` %s", relation->origin,
                             relation->name, cause)
                 : NULL;
}

Error *specification_relations(Arena *arena, const char *file, const YamlNode *node,
                               RelationTexts *relations) {
    static const char hint[] = "start each relation with a dash, as in `- pattern: permute`";
    Reader reader = {arena, file};
    if (node->kind != YAML_LIST && node->kind != YAML_NOTHING)
        return refuse(&reader, node, hint, "`relations` takes a list");
    Map names = {0};
    array_each (entry, &node->items) {
        if (entry->value->kind != YAML_MAP)
            return refuse(&reader, entry->value, hint, "a relation has keys");
        RelationText relation = {.origin = origin_of(&reader, entry->value)};
        array_each (item, &entry->value->items)
            TRY(read_relation_key(&reader, item, &relation));
        size_t number = relations->count + 1;
        if (!relation.name && relation.pattern.text &&
            !map_get(&names, str_of(relation.pattern.text)))
            relation.name = relation.pattern.text;
        if (!relation.name)
            relation.name =
                format(arena, "%s %zu", relation.pattern.text ? relation.pattern.text : "relation",
                       number);
        if (!map_add(arena, &names, str_of(relation.name)))
            return refuse(&reader, entry->value, "rename one of them",
                          format(arena, "two relations have the name `%s`", relation.name));
        TRY(check_relation(arena, &relation));
        array_push(arena, relations, relation);
    }
    return NULL;
}
