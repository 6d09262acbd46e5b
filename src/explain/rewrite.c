#include "explain/rewrite.h"

#include "inputs/values.h"
#include "text/encoding.h"

#include <math.h>

enum { LONGEST = 5000, PART_TRIES = 12 };

static size_t index_of(const View *view, const Part *part) {
    return (size_t)(part - view->parts.items);
}

static const View *with_tree(Writer *writer, const View *view, const Part *part, const Tree *tree) {
    if (!tree)
        return NULL;
    tree = tree_replace(writer->arena, view->places, index_of(view, part), tree);
    return view_of_tree(view->schema, writer->arena, tree);
}

static const View *with_datum(Writer *writer, const View *view, const Part *part, Value datum) {
    while (part != view->parts.items) {
        const Part *parent = &view->parts.items[part->parent];
        Values items = parent->datum->items;
        datum.key = part->datum->key;
        Value whole = *parent->datum;
        whole.items.items = arena_copy(writer->arena, items.items, items.count * sizeof datum);
        whole.items.items[part->datum - items.items] = datum;
        datum = whole;
        part = parent;
    }
    datum = value_relink(writer->arena, &datum, part->datum);
    const Domain *domain = view->schema->domain;
    return view_of_input(view->schema, writer->arena,
                         domain_join(domain, writer->arena, datum.items));
}

// A length is never set by itself, but through what it is the length of.
static const Part *measured_by(const View *view, const Part *part) {
    if (!part->kind->shape || part->kind->shape->kind != SHAPE_LENGTH)
        return NULL;
    const Kind *kind = schema_find(view->schema, str_of(part->kind->shape->of));
    Parts parts = kind ? view_parts(view, kind, view->parts.items) : (Parts){0};
    return parts.count > 0 ? parts.items[0] : NULL;
}

const View *rewrite_number(Writer *writer, const View *view, const Part *part, double number) {
    const Kind *kind = part->kind;
    number = kind->is_real ? number : round(number);
    if (!kind->is_number || !isfinite(number))
        return NULL;
    // A tree's number has at most nine decimals.
    if (!part->datum && number != 0 && fabs(number) < 1e-9)
        number = copysign(1e-9, number);
    if (!part->datum)
        return with_tree(writer, view, part,
                         tree_of_number(view->schema->grammar, writer->arena, kind->rule, number));
    const Part *measured = measured_by(view, part);
    if (measured)
        return rewrite_length(writer, view, measured, number);
    if (kind->is_boolean)
        return with_datum(writer, view, part, (Value){VALUE_BOOLEAN, .integer = number > 0});
    if (kind->shape->kind == SHAPE_FLOAT || number != floor(number))
        return with_datum(writer, view, part, value_float(number));
    // Beyond this, a double is too coarse to say which integer is meant.
    if (fabs(number) > 0x1p53)
        return NULL;
    return with_datum(writer, view, part, value_integer((int64_t)number));
}

const View *rewrite_text(Writer *writer, const View *view, const Part *part, Str text) {
    if (!part->kind->is_text || text.size > LONGEST)
        return NULL;
    if (part->datum)
        return with_datum(writer, view, part, value_text(text));
    Parse parse = grammar_parse_as(view->schema->grammar, writer->arena, part->kind->rule, text);
    return with_tree(writer, view, part, parse.tree);
}

const View *rewrite_null(Writer *writer, const View *view, const Part *part) {
    return part->datum ? with_datum(writer, view, part, (Value){VALUE_NULL}) : NULL;
}

static Strs characters_of(Arena *arena, Str text) {
    Strs characters = {0};
    for (size_t at = 0, size; at < text.size; at += size) {
        uint32_t code;
        size = MAX(utf8_decode(str_from(text, at), &code), 1);
        array_push(arena, &characters, str_slice(text, at, at + size));
    }
    return characters;
}

const View *rewrite_inserting(Writer *writer, const View *view, const Part *part, Str text) {
    Strs characters = characters_of(writer->arena, part->text);
    size_t index = random_below(writer->random, characters.count + 1);
    size_t at = index < characters.count ? (size_t)(characters.items[index].data - part->text.data)
                                         : part->text.size;
    return rewrite_text(writer, view, part, text_splice(writer->arena, part->text, at, at, text));
}

static Mint mint_for(Writer *writer, const View *view) {
    Values constants = view->schema->domain->constants;
    Mint mint = {
        writer->arena, writer->random, {constants.items, constants.count, constants.count}};
    value_scalars(writer->arena, view->parts.items[0].datum, &mint.made);
    return mint;
}

// Which of `count` things make up `length`, in order: some of them, or all and some twice.
static Indexes resample(Writer *writer, size_t count, size_t length) {
    Indexes chosen = {0};
    size_t extra = length % count;
    for (size_t i = 0; i < count; i++) {
        bool takes_extra = random_below(writer->random, count - i) < extra;
        extra -= takes_extra;
        for (size_t copies = length / count + takes_extra; copies > 0; copies--)
            array_push(writer->arena, &chosen, i);
    }
    return chosen;
}

static const View *resize_text(Writer *writer, const View *view, const Part *part, size_t length) {
    Strs characters = characters_of(writer->arena, part->text.size ? part->text : STR("a"));
    Indexes chosen = resample(writer, characters.count, length);
    Buffer buffer = {.arena = writer->arena};
    array_each (index, &chosen)
        buffer_add(&buffer, characters.items[*index]);
    return rewrite_text(writer, view, part, buffer_str(&buffer));
}

const View *rewrite_length(Writer *writer, const View *view, const Part *part, double length) {
    if (!(length >= 0 && length <= LONGEST))
        return NULL;
    if (part->text.data)
        return resize_text(writer, view, part, (size_t)length);
    if (part->datum->kind != VALUE_LIST || !part->kind->item)
        return NULL;
    Values items = part->datum->items;
    Value list = {VALUE_LIST};
    Mint mint = mint_for(writer, view);
    Indexes chosen = items.count ? resample(writer, items.count, (size_t)length) : (Indexes){0};
    for (size_t i = 0; i < (size_t)length; i++) {
        bool is_repeat = i >= chosen.count || (i > 0 && chosen.items[i] == chosen.items[i - 1]);
        bool is_new = is_repeat && (items.count == 0 || writer_chance(writer, 2));
        array_push(writer->arena, &list.items,
                   is_new ? value_make(&mint, part->kind->item->shape)
                          : items.items[chosen.items[i]]);
    }
    return with_datum(writer, view, part, list);
}

const View *rewrite_within(Writer *writer, const View *view, const Part *part) {
    size_t index = index_of(view, part);
    if (part->datum && index == 0)
        return rewrite_mutate(writer, view);
    if (part->datum) {
        Mint mint = mint_for(writer, view);
        return with_datum(writer, view, part, value_vary(&mint, part->kind->shape, part->datum));
    }
    if (writer_chance(writer, 2))
        index += random_below(writer->random, part->end - index);
    const Tree *tree =
        tree_mutate_at(view->schema->grammar, writer->arena, writer->random, view->places, index);
    return view_of_tree(view->schema, writer->arena, tree);
}

// A random part in `within`, or itself, that could hold one of this kind. With `is_growing`, it is
// recursive.
static const Part *pick_holder(Writer *writer, const View *view, const Part *within,
                               const Kind *kind, bool is_growing) {
    const Part *chosen = NULL;
    size_t seen = 0;
    for (const Part *part = within; part < view->parts.items + within->end; part++)
        if (part->kind->holds[kind->index] && (!part->datum || part->kind->item) &&
            (!is_growing || kind_is_recursive(part->kind)) && writer_chance(writer, ++seen))
            chosen = part;
    return chosen;
}

const View *rewrite_adding(Writer *writer, const View *view, const Part *within, const Kind *kind) {
    const Part *holder =
        writer_chance(writer, 4) ? NULL : pick_holder(writer, view, within, kind, true);
    holder = holder ? holder : pick_holder(writer, view, within, kind, false);
    if (!holder)
        return rewrite_within(writer, view, within);
    if (holder->datum)
        return rewrite_length(writer, view, holder, part_length(holder) + 1);
    const Grammar *grammar = view->schema->grammar;

    const Rule *rule = holder->kind->rule;
    const Tree *own = view->places.items[index_of(view, holder)].tree;
    const Tree *around = grammar_generate_around(
        grammar, writer->arena, writer->random, rule,
        grammar_generate(grammar, writer->arena, writer->random, kind->rule));
    // A recursive part keeps what it holds by taking a place in the new one.
    const View *fresh = view_of_tree(view->schema, writer->arena, around);
    Parts places = view_parts(fresh, holder->kind, fresh->parts.items);
    size_t total = view_parts(fresh, kind, fresh->parts.items).count;
    for (size_t i = 1; i < places.count; i++)
        if (view_parts(fresh, kind, places.items[i]).count < total)
            return with_tree(
                writer, view, holder,
                tree_replace(writer->arena, fresh->places, index_of(fresh, places.items[i]), own));
    return with_tree(writer, view, holder, around);
}

static const Part *pick_part(Writer *writer, const View *view, bool wants_number) {
    for (size_t i = 0; i < PART_TRIES; i++) {
        size_t index = view->places.count ? places_pick(view->places, writer->random)
                                          : random_below(writer->random, view->parts.count);
        const Part *part = &view->parts.items[index];
        if (wants_number ? part->kind->is_number : part->kind->is_text && part->text.data)
            if (!part->kind->is_character || i >= PART_TRIES / 2)
                return part;
    }
    return NULL;
}

static const View *put_number(Writer *writer, const View *view, double number) {
    const Part *part = pick_part(writer, view, true);
    if (writer_chance(writer, 2))
        number += writer_chance(writer, 2) ? 1 : -1;
    if (writer_chance(writer, 8))
        number = -number;
    return part ? rewrite_number(writer, view, part, number) : NULL;
}

static const View *put_text(Writer *writer, const View *view, Str text) {
    const View *changed = NULL;
    for (size_t i = 0; !changed && i < 3; i++) {
        const Part *part = pick_part(writer, view, false);
        if (part)
            changed = writer_chance(writer, 3) ? rewrite_text(writer, view, part, text)
                                               : rewrite_inserting(writer, view, part, text);
    }
    return changed;
}

const View *rewrite_with_constant(Writer *writer, const View *view) {
    if (writer->constants.count == 0)
        return NULL;
    const Value *constant =
        &writer->constants.items[random_below(writer->random, writer->constants.count)];
    double number = 0;
    if (!value_number(constant, &number))
        return constant->kind == VALUE_TEXT ? put_text(writer, view, constant->text) : NULL;
    if (!writer_chance(writer, 4))
        return put_number(writer, view, number);
    const Part *part = &view->parts.items[random_below(writer->random, view->parts.count)];
    return part->kind->is_number ? put_number(writer, view, number * 2)
                                 : rewrite_length(writer, view, part,
                                                  number + (double)random_below(writer->random, 2));
}

// Ties between parts are boundaries that chance seldom meets.
static const View *copy_part(Writer *writer, const View *view) {
    const Part *number = writer_chance(writer, 3) ? NULL : pick_part(writer, view, true);
    if (number)
        return put_number(writer, view, number->number);
    const Part *text = pick_part(writer, view, false);
    return text ? put_text(writer, view, text->text) : NULL;
}

const View *rewrite_mutate(Writer *writer, const View *view) {
    const Schema *schema = view->schema;
    size_t way = random_below(writer->random, 10);
    const View *changed = way == 0   ? rewrite_with_constant(writer, view)
                          : way == 1 ? copy_part(writer, view)
                                     : NULL;
    if (changed)
        return changed;
    if (schema->domain)
        return view_of_input(
            schema, writer->arena,
            domain_mutate(schema->domain, writer->arena, writer->random, view->input));
    const Tree *tree = view->places.items[0].tree;
    return view_of_tree(schema, writer->arena,
                        tree_mutate(schema->grammar, writer->arena, writer->random, tree));
}

const View *rewrite_generate(Writer *writer, const Schema *schema) {
    if (schema->domain)
        return view_of_input(schema, writer->arena,
                             domain_generate(schema->domain, writer->arena, writer->random));
    const Grammar *grammar = schema->grammar;
    return view_of_tree(schema, writer->arena,
                        grammar_generate(grammar, writer->arena, writer->random, grammar->start));
}
