// The grammar of a program's fields, which have spaces between them, or of a function's arguments.
#include "inputs/derive.h"
#include "inputs/grammar/bnf_writer.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    BnfWriter bnf;
    bool is_json;
} Deriver;

const char *grammar_field_name(Arena *arena, const char *name) {
    if (!*name || !strcmp(name, "start"))
        return format(arena, "%s_", name);
    Buffer out = {.arena = arena};
    if (isdigit((uint8_t)*name))
        buffer_add_byte(&out, '_');
    for (; *name; name++)
        buffer_add_byte(&out, isalnum((uint8_t)*name) ? *name : (char)'_');
    return buffer_str(&out).data;
}

static BnfRule *rule_below(Deriver *deriver, const BnfRule *owner, const char *part) {
    return bnf_rule(&deriver->bnf, format(deriver->bnf.arena, "%.*s-%s",
                                          (int)strlen(owner->name) - 2, owner->name + 1, part));
}

static void define(Deriver *deriver, BnfRule *rule, const Shape *shape);

static const char *item_of(Deriver *deriver, const BnfRule *list, const Shape *shape) {
    BnfRule *item = rule_below(deriver, list, "item");
    define(deriver, item, shape->item);
    return item->name;
}

// One or more items.
static const char *items_of(Deriver *deriver, const BnfRule *list, const Shape *shape) {
    BnfRule *items = rule_below(deriver, list, "items");
    const char *item = item_of(deriver, list, shape);
    items->body = format(deriver->bnf.arena, "%s | %s %s %s", item, item,
                         deriver->is_json ? "\", \"" : "\" \"", items->name);
    return items->name;
}

static const char *text_body(Deriver *deriver, const BnfRule *rule, bool is_word) {
    BnfWriter *bnf = &deriver->bnf;
    BnfRule *text = rule_below(deriver, rule, "text");
    if (!deriver->is_json) {
        text->body = is_word ? bnf_format(bnf, "@token") : bnf_format(bnf, "@characters");
        return text->name;
    }
    text->body = is_word ? bnf_format(bnf, "@glyphs") : bnf_format(bnf, "@units");
    return format(bnf->arena, "\"\\\"\" %s \"\\\"\"", text->name);
}

static const char *members_body(Deriver *deriver, const BnfRule *rule, const Shape *shape) {
    Arena *arena = deriver->bnf.arena;
    bool is_record = shape->kind == SHAPE_RECORD;
    Buffer out = {.arena = arena};
    buffer_add_string(&out, !deriver->is_json ? "\"\"" : is_record ? "\"{\"" : "\"[\"");
    for (size_t i = 0; i < shape->members.count; i++) {
        const Field *member = &shape->members.items[i];
        BnfRule *own = rule_below(deriver, rule,
                                  is_record ? grammar_field_name(arena, member->name)
                                            : format(arena, "%zu", i + 1));
        define(deriver, own, member->shape);
        const char *before = !i ? "" : deriver->is_json ? ", " : " ";
        if (is_record && deriver->is_json)
            before =
                format(arena, "%s%s: ", before,
                       value_print(arena, &(Value){VALUE_TEXT, .text = str_of(member->name)}).data);
        buffer_format(&out, " %s %s", bnf_quote(&deriver->bnf, str_of(before)), own->name);
    }
    buffer_add_string(&out, !deriver->is_json ? "" : is_record ? " \"}\"" : " \"]\"");
    return buffer_str(&out).data;
}

static const char *body_of(Deriver *deriver, const BnfRule *rule, const Shape *shape) {
    BnfWriter *bnf = &deriver->bnf;
    switch (shape->kind) {
    case SHAPE_INT:
        return shape->is_bounded ? bounds_integers(bnf, shape->low, shape->high)
                                 : bnf_format(bnf, "@integer");
    case SHAPE_FLOAT:
        return shape->is_bounded ? bounds_reals(bnf, shape->low, shape->high)
                                 : bnf_format(bnf, "@real");
    case SHAPE_LENGTH: return bnf_format(bnf, "@natural");
    case SHAPE_BOOL:
        return deriver->is_json ? "\"false\" | \"true\"" : "\"0\" | \"1\" | \"false\" | \"true\"";
    case SHAPE_WORD:
    case SHAPE_STRING: return text_body(deriver, rule, shape->kind == SHAPE_WORD);
    case SHAPE_LIST: {
        const char *items = items_of(deriver, rule, shape);
        return !deriver->is_json
                   ? items
                   : format(bnf->arena, "\"[]\" | \"[\" %s \"]\" | \"[\" %s \"]\"", items, items);
    }
    case SHAPE_TUPLE:
    case SHAPE_RECORD: return members_body(deriver, rule, shape);
    case SHAPE_UNKNOWN: break;
    }
    return deriver->is_json ? bnf_format(bnf, "@value") : bnf_format(bnf, "@token");
}

static void define(Deriver *deriver, BnfRule *rule, const Shape *shape) {
    rule->body = body_of(deriver, rule, shape);
    if (shape->is_nullable || !rule->body)
        bnf_or(&deriver->bnf, &rule->body, "\"null\"");
}

// There is an alternative for each number of arguments that a call may have.
static const char *arguments_body(Deriver *deriver, Fields fields, BnfRule **rules) {
    BnfWriter *bnf = &deriver->bnf;
    const char *body = NULL;
    const char *start = "\"[\"";
    size_t required = 0;
    for (size_t i = 0; i < fields.count; i++)
        required = fields.items[i].shape->is_optional ? required : i + 1;
    for (size_t i = 0; i < fields.count; i++) {
        if (i >= required)
            bnf_or(bnf, &body, format(bnf->arena, "%s \"]\"", start));
        define(deriver, rules[i], fields.items[i].shape);
        start = format(bnf->arena, "%s%s %s", start, i ? " \", \"" : "", rules[i]->name);
    }
    bnf_or(bnf, &body, format(bnf->arena, "%s \"]\"", start));
    return body;
}

// An empty list leaves no space behind, so a list holds the space that joins it to its neighbour.
static const char *words_body(Deriver *deriver, Fields fields, BnfRule **rules) {
    size_t anchor = 0;
    while (anchor < fields.count && fields.items[anchor].shape->kind == SHAPE_LIST)
        anchor++;
    if (anchor == fields.count)
        anchor = 0;
    Buffer out = {.arena = deriver->bnf.arena};
    for (size_t i = 0; i < fields.count; i++) {
        bool is_list = fields.items[i].shape->kind == SHAPE_LIST;
        define(deriver, rules[i], fields.items[i].shape);
        const char *before = i > anchor ? "\" \" " : "";
        if (is_list) {
            const char *some =
                format(out.arena, "%s%s%s", before, rules[i]->body, i < anchor ? " \" \"" : "");
            rules[i]->body = format(out.arena, "\"\" | %s | %s", some, some);
        }
        buffer_format(&out, " %s%s", is_list ? "" : before, rules[i]->name);
    }
    return buffer_str(&out).data;
}

const Grammar *grammar_of_fields(Arena *arena, Fields fields, bool is_arguments, Strs samples) {
    while (fields.count && array_last(&fields).role != FIELD_ARGUMENT)
        fields.count--;
    Deriver deriver = {{arena, samples, .has_raw_controls = !is_arguments}, is_arguments};
    BnfRule *start = bnf_rule(&deriver.bnf, "start");
    BnfRule **rules = NEW_ARRAY(arena, BnfRule *, fields.count);
    for (size_t i = 0; i < fields.count; i++)
        rules[i] = bnf_rule(&deriver.bnf, grammar_field_name(arena, fields.items[i].name));
    start->body = (is_arguments ? arguments_body : words_body)(&deriver, fields, rules);
    return bnf_finish(&deriver.bnf);
}
