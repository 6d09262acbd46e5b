#include "explain/predicate/view.h"

#include "base/utf8.h"
#include "inputs/values.h"

#include <math.h>
#include <string.h>

static uint32_t add_part(View *view, Arena *arena, ViewPart part) {
    array_push(arena, &view->parts, part);
    return (uint32_t)view->parts.count - 1;
}

double view_number_of(const Value *value) {
    double number = NAN;
    if (value->kind == VALUE_BOOLEAN)
        return (double)value->integer;
    return value_number(value, &number) ? number : NAN;
}

double view_number_in(Str text) {
    enum { DECIDING_DIGITS = 350 }; // further ones do not change a double
    Value value;
    return value_parse_number(str_head(text, DECIDING_DIGITS), &value) ? view_number_of(&value)
                                                                       : NAN;
}

static const PartKind *kind_of_item(const PartKind *kind, const Value *whole, size_t index) {
    if (kind->item)
        return kind->item;
    if (!value_has_keys(whole))
        return index < kind->members.count ? kind->members.items[index] : NULL;
    array_each (member, &kind->members)
        if (str_is(whole->items.items[index].key, (*member)->member))
            return *member;
    return NULL;
}

static void add_value(View *view, Arena *arena, const PartKind *kind, const Value *value,
                      uint32_t parent) {
    ViewPart part = {kind, .number = view_number_of(value), .value = value, .parent = parent};
    if (value->kind == VALUE_TEXT || value->kind == VALUE_BYTES)
        part.text = value->text.data ? value->text : STR("");
    uint32_t index = add_part(view, arena, part);
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++) {
        const PartKind *inner = kind_of_item(kind, value, i);
        if (inner && !value_is_left_out(&value->items.items[i]))
            add_value(view, arena, inner, &value->items.items[i], index);
    }
    view->parts.items[index].end = (uint32_t)view->parts.count;
}

static const View *index_by_kind(View *view, Arena *arena) {
    size_t kinds = view->model->kinds.count;
    view->kind_starts = NEW_ARRAY(arena, uint32_t, kinds + 1);
    array_each (part, &view->parts)
        part->rank = view->kind_starts[part->kind->index + 1]++;
    for (size_t i = 0; i < kinds; i++)
        view->kind_starts[i + 1] += view->kind_starts[i];
    view->by_kind = NEW_ARRAY(arena, const ViewPart *, view->parts.count);
    array_each (part, &view->parts)
        view->by_kind[view->kind_starts[part->kind->index] + part->rank] = part;
    return view;
}

static View *view_new(const InputModel *model, Arena *arena, Input input) {
    View *view = NEW(arena, View);
    *view = (View){model, input.text.data ? input : input_of_text(STR(""))};
    return view;
}

static const View *view_of_parsed(const InputModel *model, Arena *arena, Input input,
                                  const GrammarTree *tree) {
    View *view = view_new(model, arena, input);
    view->places = tree_places(arena, tree);
    view->parts.capacity = view->places.count;
    view->parts.items = NEW_ARRAY(arena, ViewPart, view->parts.capacity);
    array_each (place, &view->places) {
        const PartKind *kind = model->kinds.items[place->tree->rule->index];
        Str text = {view->input.text.data + place->offset, place->tree->text.size};
        add_part(view, arena,
                 (ViewPart){kind, text, kind->is_number ? view_number_in(text) : NAN,
                            .parent = (uint32_t)place->parent, .end = (uint32_t)place->end});
    }
    return index_by_kind(view, arena);
}

const View *view_of_text(const InputModel *model, Arena *arena, Str text) {
    return view_of_input(model, arena,
                         model->domain ? domain_read(model->domain, arena, text)
                                       : input_of_text(text));
}

const View *view_of_tree(const InputModel *model, Arena *arena, const GrammarTree *tree) {
    return model->domain ? view_of_text(model, arena, tree->text)
                         : view_of_parsed(model, arena, input_of_text(tree->text), tree);
}

const View *view_of_input(const InputModel *model, Arena *arena, Input input) {
    if (!model->domain) {
        const GrammarTree *tree = grammar_parse(model->grammar, arena, input.text, NULL);
        return tree ? view_of_parsed(model, arena, input, tree) : NULL;
    }
    Value *whole = NEW(arena, Value);
    whole->kind = VALUE_LIST;
    if (!domain_split(model->domain, arena, input, &whole->items))
        return NULL;
    View *view = view_new(model, arena, input);
    add_value(view, arena, model->root, whole, 0);
    return index_by_kind(view, arena);
}

// The parts of `parts` from the first that is not before `bound`.
static ViewParts parts_from(ViewParts parts, const ViewPart *bound) {
    size_t low = 0;
    for (size_t high = parts.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (parts.items[middle] < bound)
            low = middle + 1;
        else
            high = middle;
    }
    return (ViewParts){parts.items + low, parts.count - low};
}

ViewParts view_parts(const View *view, const PartKind *kind, const ViewPart *within) {
    const uint32_t *start = &view->kind_starts[kind->index];
    ViewParts parts = {view->by_kind + start[0], start[1] - start[0]};
    if (within == view->parts.items)
        return parts;
    parts = parts_from(parts, within);
    parts.count -= parts_from(parts, view->parts.items + within->end).count;
    return parts;
}

const ViewPart *view_next(const View *view, const PartKind *kind, const ViewPart *part) {
    const ViewPart *all = view->parts.items;
    const ViewPart *within = view->model->domain ? &all[part->parent] : all;
    ViewParts later = parts_from(view_parts(view, kind, within), all + part->end);
    if (later.count == 0)
        return NULL;
    const ViewPart *next = later.items[0];
    for (size_t i = 1; i < later.count && later.items[i] < all + next->end &&
                       later.items[i]->text.data == next->text.data;
         i++)
        next = later.items[i];
    return next;
}

size_t view_position(const View *view, const ViewPart *part) {
    if (!view->model->domain)
        return part->rank;
    const ViewPart *list = &view->parts.items[part->parent];
    return part->rank - view_parts(view, part->kind, list).items[0]->rank;
}

Str view_lead(const View *view, const ViewPart *part) {
    const GrammarPlace *place = part->value ? NULL : &view->places.items[part - view->parts.items];
    if (!place || place->kid == 0)
        return (Str){0};
    const GrammarTree *before = view->places.items[place->parent].tree->kids[place->kid - 1];
    return before->rule ? (Str){0} : before->text;
}

Str part_type(const ViewPart *part) {
    static const char *const names[] = {
        [VALUE_NULL] = "null",     [VALUE_BOOLEAN] = "a boolean",   [VALUE_INTEGER] = "an integer",
        [VALUE_FLOAT] = "a float", [VALUE_TEXT] = "a string",       [VALUE_LIST] = "a list",
        [VALUE_MAP] = "a map",     [VALUE_UNDEFINED] = "undefined", [VALUE_BYTES] = "bytes",
        [VALUE_TUPLE] = "a tuple", [VALUE_OBJECT] = NULL,           [VALUE_REFERENCE] = NULL,
        [VALUE_OPAQUE] = NULL};
    const Value *value = part->value;
    const Value *code = value->kind == VALUE_OPAQUE ? value_member(value, STR("code")) : NULL;
    if (code && code->kind == VALUE_TEXT)
        return code->text;
    const char *name = value->class_name ? value->class_name : names[value->kind];
    const char *colon = name ? strrchr(name, ':') : NULL;
    return name ? str_of(colon ? colon + 1 : name) : (Str){0};
}

double part_length(const ViewPart *part) {
    if (part->value && part->value->kind == VALUE_BYTES)
        return (double)part->text.size;
    if (part->text.data)
        return (double)utf8_length(part->text);
    return part->value && value_has_items(part->value) ? (double)part->value->items.count : NAN;
}
