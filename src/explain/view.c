#include "explain/view.h"

#include "base/utf8.h"

#include <math.h>

static uint32_t add_part(View *view, Arena *arena, Part part) {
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
    Value value;
    return value_parse_number(text, &value) ? view_number_of(&value) : NAN;
}

static const Kind *kind_of_item(const Kind *kind, const Value *whole, size_t index) {
    if (kind->item)
        return kind->item;
    if (!value_has_keys(whole))
        return index < kind->members.count ? kind->members.items[index] : NULL;
    array_each (member, &kind->members)
        if (str_is(whole->items.items[index].key, (*member)->member))
            return *member;
    return NULL;
}

static void add_datum(View *view, Arena *arena, const Kind *kind, const Value *datum,
                      uint32_t parent) {
    Part part = {kind, .number = view_number_of(datum), .datum = datum, .parent = parent};
    if (datum->kind == VALUE_TEXT)
        part.text = datum->text.data ? datum->text : STR("");
    uint32_t index = add_part(view, arena, part);
    for (size_t i = 0; value_has_items(datum) && i < datum->items.count; i++) {
        const Kind *inner = kind_of_item(kind, datum, i);
        if (inner)
            add_datum(view, arena, inner, &datum->items.items[i], index);
    }
    view->parts.items[index].end = (uint32_t)view->parts.count;
}

static const View *index_by_kind(View *view, Arena *arena) {
    size_t kinds = view->schema->kinds.count;
    view->kind_starts = NEW_ARRAY(arena, uint32_t, kinds + 1);
    array_each (part, &view->parts)
        part->rank = view->kind_starts[part->kind->index + 1]++;
    for (size_t i = 0; i < kinds; i++)
        view->kind_starts[i + 1] += view->kind_starts[i];
    view->by_kind = NEW_ARRAY(arena, const Part *, view->parts.count);
    array_each (part, &view->parts)
        view->by_kind[view->kind_starts[part->kind->index] + part->rank] = part;
    return view;
}

static View *view_new(const Schema *schema, Arena *arena, Input input) {
    View *view = NEW(arena, View);
    *view = (View){schema, input.text.data ? input : input_of_text(STR(""))};
    return view;
}

static const View *view_of_parsed(const Schema *schema, Arena *arena, Input input,
                                  const Tree *tree) {
    View *view = view_new(schema, arena, input);
    view->places = tree_places(arena, tree);
    view->parts.capacity = view->places.count;
    view->parts.items = NEW_ARRAY(arena, Part, view->parts.capacity);
    array_each (place, &view->places) {
        const Kind *kind = schema->kinds.items[place->tree->rule->index];
        Str text = {view->input.text.data + place->offset, place->tree->text.size};
        add_part(view, arena,
                 (Part){kind, text, kind->is_number ? view_number_in(text) : NAN,
                        .parent = (uint32_t)place->parent, .end = (uint32_t)place->end});
    }
    return index_by_kind(view, arena);
}

const View *view_of_text(const Schema *schema, Arena *arena, Str text) {
    return view_of_input(schema, arena,
                         schema->domain ? domain_read(schema->domain, arena, text)
                                        : input_of_text(text));
}

const View *view_of_tree(const Schema *schema, Arena *arena, const Tree *tree) {
    return schema->domain ? view_of_text(schema, arena, tree->text)
                          : view_of_parsed(schema, arena, input_of_text(tree->text), tree);
}

const View *view_of_input(const Schema *schema, Arena *arena, Input input) {
    if (!schema->domain) {
        const Tree *tree = grammar_parse(schema->grammar, arena, input.text, NULL);
        return tree ? view_of_parsed(schema, arena, input, tree) : NULL;
    }
    Value *whole = NEW(arena, Value);
    whole->kind = VALUE_LIST;
    if (!domain_split(schema->domain, arena, input, &whole->items))
        return NULL;
    View *view = view_new(schema, arena, input);
    add_datum(view, arena, schema->root, whole, 0);
    return index_by_kind(view, arena);
}

// The parts of `parts` from the first that is not before `bound`.
static Parts parts_from(Parts parts, const Part *bound) {
    size_t low = 0;
    for (size_t high = parts.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (parts.items[middle] < bound)
            low = middle + 1;
        else
            high = middle;
    }
    return (Parts){parts.items + low, parts.count - low};
}

Parts view_parts(const View *view, const Kind *kind, const Part *within) {
    const uint32_t *start = &view->kind_starts[kind->index];
    Parts parts = {view->by_kind + start[0], start[1] - start[0]};
    if (within == view->parts.items)
        return parts;
    parts = parts_from(parts, within);
    parts.count -= parts_from(parts, view->parts.items + within->end).count;
    return parts;
}

const Part *view_next(const View *view, const Kind *kind, const Part *part) {
    const Part *all = view->parts.items;
    const Part *within = view->schema->domain ? &all[part->parent] : all;
    Parts later = parts_from(view_parts(view, kind, within), all + part->end);
    if (later.count == 0)
        return NULL;
    const Part *next = later.items[0];
    for (size_t i = 1; i < later.count && later.items[i] < all + next->end &&
                       later.items[i]->text.data == next->text.data;
         i++)
        next = later.items[i];
    return next;
}

size_t view_position(const View *view, const Part *part) {
    if (!view->schema->domain)
        return part->rank;
    const Part *list = &view->parts.items[part->parent];
    return part->rank - view_parts(view, part->kind, list).items[0]->rank;
}

Str view_lead(const View *view, const Part *part) {
    const Place *place = part->datum ? NULL : &view->places.items[part - view->parts.items];
    if (!place || place->kid == 0)
        return (Str){0};
    const Tree *before = view->places.items[place->parent].tree->kids[place->kid - 1];
    return before->rule ? (Str){0} : before->text;
}

double part_length(const Part *part) {
    if (part->text.data)
        return (double)utf8_length(part->text);
    return value_has_items(part->datum) ? (double)part->datum->items.count : NAN;
}
