// The grammar of a program's fields, which have spaces between them, or of a function's arguments.
#include "inputs/derive.h"
#include "inputs/grammar/sketch.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    Sketch sketch;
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

static Line *line_below(Deriver *deriver, const Line *owner, const char *part) {
    return sketch_line(&deriver->sketch,
                       format(deriver->sketch.arena, "%.*s-%s", (int)strlen(owner->name) - 2,
                              owner->name + 1, part));
}

static void define(Deriver *deriver, Line *line, const Shape *shape);

static const char *item_of(Deriver *deriver, const Line *list, const Shape *shape) {
    Line *item = line_below(deriver, list, "item");
    define(deriver, item, shape->item);
    return item->name;
}

// One or more items.
static const char *items_of(Deriver *deriver, const Line *list, const Shape *shape) {
    Line *items = line_below(deriver, list, "items");
    const char *item = item_of(deriver, list, shape);
    items->body = format(deriver->sketch.arena, "%s | %s %s %s", item, item,
                         deriver->is_json ? "\", \"" : "\" \"", items->name);
    return items->name;
}

static const char *text_body(Deriver *deriver, const Line *line, bool is_word) {
    Sketch *sketch = &deriver->sketch;
    Line *text = line_below(deriver, line, "text");
    if (!deriver->is_json) {
        text->body =
            is_word ? sketch_format(sketch, "@token") : sketch_format(sketch, "@characters");
        return text->name;
    }
    text->body = is_word ? sketch_format(sketch, "@glyphs") : sketch_format(sketch, "@units");
    return format(sketch->arena, "\"\\\"\" %s \"\\\"\"", text->name);
}

static const char *members_body(Deriver *deriver, const Line *line, const Shape *shape) {
    Arena *arena = deriver->sketch.arena;
    bool is_record = shape->kind == SHAPE_RECORD;
    Buffer out = {.arena = arena};
    buffer_add_string(&out, !deriver->is_json ? "\"\"" : is_record ? "\"{\"" : "\"[\"");
    for (size_t i = 0; i < shape->members.count; i++) {
        const Field *member = &shape->members.items[i];
        Line *own = line_below(deriver, line,
                               is_record ? grammar_field_name(arena, member->name)
                                         : format(arena, "%zu", i + 1));
        define(deriver, own, member->shape);
        const char *before = !i ? "" : deriver->is_json ? ", " : " ";
        if (is_record && deriver->is_json)
            before =
                format(arena, "%s%s: ", before,
                       value_print(arena, &(Value){VALUE_TEXT, .text = str_of(member->name)}).data);
        buffer_format(&out, " %s %s", sketch_quote(&deriver->sketch, str_of(before)), own->name);
    }
    buffer_add_string(&out, !deriver->is_json ? "" : is_record ? " \"}\"" : " \"]\"");
    return buffer_str(&out).data;
}

static const char *body_of(Deriver *deriver, const Line *line, const Shape *shape) {
    Sketch *sketch = &deriver->sketch;
    switch (shape->kind) {
    case SHAPE_INT:
        return shape->is_bounded ? bounds_integers(sketch, shape->low, shape->high)
                                 : sketch_format(sketch, "@integer");
    case SHAPE_FLOAT:
        return shape->is_bounded ? bounds_reals(sketch, shape->low, shape->high)
                                 : sketch_format(sketch, "@real");
    case SHAPE_LENGTH: return sketch_format(sketch, "@natural");
    case SHAPE_BOOL:
        return deriver->is_json ? "\"false\" | \"true\"" : "\"0\" | \"1\" | \"false\" | \"true\"";
    case SHAPE_WORD:
    case SHAPE_STRING: return text_body(deriver, line, shape->kind == SHAPE_WORD);
    case SHAPE_LIST: {
        const char *items = items_of(deriver, line, shape);
        return !deriver->is_json ? items
                                 : format(sketch->arena, "\"[]\" | \"[\" %s \"]\" | \"[\" %s \"]\"",
                                          items, items);
    }
    case SHAPE_TUPLE:
    case SHAPE_RECORD: return members_body(deriver, line, shape);
    case SHAPE_UNKNOWN: break;
    }
    return deriver->is_json ? sketch_format(sketch, "@value") : sketch_format(sketch, "@token");
}

static void define(Deriver *deriver, Line *line, const Shape *shape) {
    line->body = body_of(deriver, line, shape);
    if (shape->is_nullable || !line->body)
        sketch_or(&deriver->sketch, &line->body, "\"null\"");
}

static const char *arguments_body(Deriver *deriver, Fields fields, Line **lines) {
    Buffer out = {.arena = deriver->sketch.arena};
    buffer_add_string(&out, "\"[\"");
    for (size_t i = 0; i < fields.count; i++) {
        define(deriver, lines[i], fields.items[i].shape);
        buffer_format(&out, "%s %s", i ? " \", \"" : "", lines[i]->name);
    }
    buffer_add_string(&out, " \"]\"");
    return buffer_str(&out).data;
}

// An empty list leaves no space behind, so a list holds the space that joins it to its neighbour.
static const char *words_body(Deriver *deriver, Fields fields, Line **lines) {
    size_t anchor = 0;
    while (anchor < fields.count && fields.items[anchor].shape->kind == SHAPE_LIST)
        anchor++;
    if (anchor == fields.count)
        anchor = 0;
    Buffer out = {.arena = deriver->sketch.arena};
    for (size_t i = 0; i < fields.count; i++) {
        bool is_list = fields.items[i].shape->kind == SHAPE_LIST;
        define(deriver, lines[i], fields.items[i].shape);
        const char *before = i > anchor ? "\" \" " : "";
        if (is_list) {
            const char *some =
                format(out.arena, "%s%s%s", before, lines[i]->body, i < anchor ? " \" \"" : "");
            lines[i]->body = format(out.arena, "\"\" | %s | %s", some, some);
        }
        buffer_format(&out, " %s%s", is_list ? "" : before, lines[i]->name);
    }
    return buffer_str(&out).data;
}

const Grammar *grammar_of_fields(Arena *arena, Fields fields, bool is_arguments, Strs samples) {
    Deriver deriver = {{arena, samples, .has_raw_controls = !is_arguments}, is_arguments};
    Line *start = sketch_line(&deriver.sketch, "start");
    Line **lines = NEW_ARRAY(arena, Line *, fields.count);
    for (size_t i = 0; i < fields.count; i++)
        lines[i] = sketch_line(&deriver.sketch, grammar_field_name(arena, fields.items[i].name));
    start->body = (is_arguments ? arguments_body : words_body)(&deriver, fields, lines);
    return sketch_finish(&deriver.sketch);
}
