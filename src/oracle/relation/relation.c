// Compiling a relation. group.c applies it.
#include "oracle/relation/relation.h"

#include "text/spelling.h"

#include <assert.h>
#include <string.h>

static const char *syntax_hint(const char *text) {
    static const char *const slips[][2] = {
        {"!=", "Lua writes ~= for \"is not equal\""},
        {"===", "Lua writes == for \"is equal\""},
        {"&&", "Lua writes `and` for &&"},
        {"||", "Lua writes `or` for ||"},
        {"**", "Lua writes ^ for a power"},
        {"!", "Lua writes `not` for !"},
        {" = ", "Lua writes == for \"is equal\""},
    };
    for (size_t i = 0; i < COUNT_OF(slips); i++)
        if (strstr(text, slips[i][0]))
            return slips[i][1];
    return "write one Lua 5.4 expression, such as `out2 == -out`";
}

static Error *compile(Arena *arena, const Relation *relation, const char *key,
                      const LuaText *expression, ScriptExpression *compiled) {
    const char *message = expression->text ? script_compile(relation->environment->script, arena,
                                                            expression->text, compiled)
                                           : NULL;
    return message ? error_new(arena, ERROR_INPUT, syntax_hint(expression->text),
                               "%s: relation `%s`: `%s` is not Lua: %s", expression->origin,
                               relation->text->name, key, message)
                   : NULL;
}

const char *relation_field_names(Arena *arena, const RelationEnvironment *environment,
                                 const char *separator) {
    Buffer names = {.arena = arena};
    array_each (field, &environment->domain->fields)
        buffer_format(&names, "%s%s", names.size ? separator : "", field->name);
    return buffer_str(&names).data;
}

static Error *find_pattern(Arena *arena, Relation *relation) {
    const RelationText *text = relation->text;
    relation->pattern = pattern_find(arena, text->pattern.text);
    if (!relation->pattern) {
        Buffer names = {.arena = arena};
        for (const RelationPattern *pattern = pattern_table; pattern->name; pattern++)
            buffer_format(&names, "%s%s", names.size ? " " : "", pattern->name);
        const char *all = buffer_str(&names).data;
        const char *nearest = spelling_nearest(arena, str_of(text->pattern.text), all);
        return error_new(arena, ERROR_INPUT,
                         nearest ? format(arena, "did you mean `%s`?", nearest)
                                 : format(arena, "the patterns are: %s", all),
                         "%s: relation `%s`: there is no pattern `%s`", text->pattern.origin,
                         text->name, text->pattern.text);
    }
    Fields fields = relation->environment->domain->fields;
    for (size_t i = 0; text->field.text && i < fields.count; i++)
        if (strcmp(fields.items[i].name, text->field.text) == 0)
            relation->field = i;
    if (text->field.text && relation->field == SIZE_MAX)
        return error_new(arena, ERROR_INPUT,
                         format(arena, "the fields are: %s",
                                relation_field_names(arena, relation->environment, ", ")),
                         "%s: relation `%s`: there is no field `%s`", text->field.origin,
                         text->name, text->field.text);
    return NULL;
}

static Error *compile_follow_up(Arena *arena, const Relation *relation, const FollowUp *follow_up,
                                CompiledParts *parts) {
    size_t fields = relation->environment->domain->fields.count;
    size_t count = follow_up->parts.count;
    if (follow_up->is_list && count != MAX(fields, 1))
        return error_new(
            arena, ERROR_INPUT,
            fields ? format(arena, "give one for each of %s",
                            relation_field_names(arena, relation->environment, ", "))
                   : "declare `inputs.fields`, or give one expression for the whole text",
            "%s: relation `%s`: the follow-up has %zu value%s, and the input has %zu field%s",
            follow_up->parts.items[0].origin, relation->text->name, count, count == 1 ? "" : "s",
            fields, fields == 1 ? "" : "s");
    array_each (part, &follow_up->parts) {
        ScriptExpression compiled = {0};
        TRY(compile(arena, relation, "follow_up", part, &compiled));
        array_push(arena, parts, compiled);
    }
    return NULL;
}

static Error *read_groups(Arena *arena, Relation *relation) {
    const Domain *domain = relation->environment->domain;
    array_each (group, &relation->text->groups) {
        Inputs inputs = {0};
        array_each (example, group)
            array_push(arena, &inputs, domain_input_of(domain, arena, &example->value));
        assert(inputs.count > 0);
        Example source = group->items[0];
        source.origin = format(arena, "%s: relation `%s`", source.origin, relation->text->name);
        TRY(domain_check(domain, arena, &source, inputs.items[0]));
        array_push(arena, &relation->given, inputs);
    }
    return NULL;
}

Error *relation_compile(Arena *arena, const RelationEnvironment *environment,
                        const RelationText *text, Relation *relation) {
    *relation = (Relation){environment, text, .field = SIZE_MAX,
                           .follow_ups = NEW_ARRAY(arena, CompiledParts, text->follow_ups.count)};
    if (text->pattern.text)
        TRY(find_pattern(arena, relation));
    LuaText holds = text->holds.text || !relation->pattern
                        ? text->holds
                        : (LuaText){relation->pattern->holds[0], text->origin};
    TRY(compile(arena, relation, "holds", &holds, &relation->holds));
    TRY(compile(arena, relation, "when", &text->when, &relation->when));
    TRY(compile(arena, relation, "by", &text->by, &relation->by));
    for (size_t i = 0; i < text->follow_ups.count; i++)
        TRY(compile_follow_up(arena, relation, &text->follow_ups.items[i],
                              &relation->follow_ups[i]));
    return read_groups(arena, relation);
}
