#include "explain/predicate/rewrite.h"

#include "inputs/values.h"
#include "text/encoding.h"

#include <math.h>
#include <string.h>

enum { LONGEST = 5000, PART_TRIES = 12 };

static size_t index_of(const View *view, const ViewPart *part) {
    return (size_t)(part - view->parts.items);
}

static const View *with_tree(Rewriter *rewriter, const View *view, const ViewPart *part,
                             const GrammarTree *tree) {
    if (!tree)
        return NULL;
    tree = tree_replace(rewriter->arena, view->places, index_of(view, part), tree);
    return view_of_tree(view->model, rewriter->arena, tree);
}

static const View *with_value(Rewriter *rewriter, const View *view, const ViewPart *part,
                              Value value) {
    while (part != view->parts.items) {
        const ViewPart *parent = &view->parts.items[part->parent];
        Values items = parent->value->items;
        value.key = part->value->key;
        Value whole = *parent->value;
        whole.items.items = arena_copy(rewriter->arena, items.items, items.count * sizeof value);
        whole.items.items[part->value - items.items] = value;
        value = whole;
        part = parent;
    }
    value = value_relink(rewriter->arena, &value, part->value);
    const Domain *domain = view->model->domain;
    return view_of_input(view->model, rewriter->arena,
                         domain_join(domain, rewriter->arena, value.items));
}

// A length is never set by itself, but through what it is the length of.
static const ViewPart *measured_by(const View *view, const ViewPart *part) {
    if (!part->kind->shape || part->kind->shape->kind != SHAPE_LENGTH)
        return NULL;
    array_each (sibling, &part->kind->parent->members) {
        ViewParts parts = view_parts(view, *sibling, &view->parts.items[part->parent]);
        if (parts.count > 0 && strcmp((*sibling)->member, part->kind->shape->of) == 0)
            return parts.items[0];
    }
    return NULL;
}

const View *rewrite_number(Rewriter *rewriter, const View *view, const ViewPart *part,
                           double number) {
    const PartKind *kind = part->kind;
    number = kind->is_real ? number : round(number);
    if (!kind->is_number || !isfinite(number))
        return NULL;
    // A tree's number has at most nine decimals.
    if (!part->value && number != 0 && fabs(number) < 1e-9)
        number = copysign(1e-9, number);
    if (!part->value)
        return with_tree(rewriter, view, part,
                         tree_of_number(view->model->grammar, rewriter->arena, kind->rule, number));
    const ViewPart *measured = measured_by(view, part);
    if (measured)
        return rewrite_length(rewriter, view, measured, number);
    if (kind->is_boolean)
        return with_value(rewriter, view, part, (Value){VALUE_BOOLEAN, .integer = number > 0});
    if (kind->shape->kind == SHAPE_FLOAT || number != floor(number))
        return with_value(rewriter, view, part, value_float(number));
    // Beyond this, a double is too coarse to say which integer is meant.
    if (fabs(number) > 0x1p53)
        return NULL;
    return with_value(rewriter, view, part, value_integer((int64_t)number));
}

const View *rewrite_text(Rewriter *rewriter, const View *view, const ViewPart *part, Str text) {
    if (!part->kind->is_text || text.size > LONGEST)
        return NULL;
    // A text with a class spells a date or the like.
    if (part->value && part->value->class_name && part->value->kind == VALUE_TEXT)
        return NULL;
    if (part->value) {
        Value value = part->value->kind == VALUE_BYTES ? *part->value : value_text(text);
        value.text = text;
        return with_value(rewriter, view, part, value);
    }
    GrammarParse parse =
        grammar_parse_as(view->model->grammar, rewriter->arena, part->kind->rule, text);
    return with_tree(rewriter, view, part, parse.tree);
}

const View *rewrite_null(Rewriter *rewriter, const View *view, const ViewPart *part) {
    return part->value ? with_value(rewriter, view, part, (Value){VALUE_NULL}) : NULL;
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

const View *rewrite_inserting(Rewriter *rewriter, const View *view, const ViewPart *part,
                              Str text) {
    Strs characters = characters_of(rewriter->arena, part->text);
    size_t index = random_below(rewriter->random, characters.count + 1);
    size_t at = index < characters.count ? (size_t)(characters.items[index].data - part->text.data)
                                         : part->text.size;
    return rewrite_text(rewriter, view, part,
                        str_splice(rewriter->arena, part->text, at, at, text));
}

static ValueGenerator generator_for(Rewriter *rewriter, const View *view) {
    Values constants = view->model->domain->constants;
    ValueGenerator generator = {
        rewriter->arena, rewriter->random, {constants.items, constants.count, constants.count}};
    value_scalars(rewriter->arena, view->parts.items[0].value, &generator.made);
    return generator;
}

// Which of `count` things make up `length`, in order: some of them, or all and some twice.
static Indexes resample(Rewriter *rewriter, size_t count, size_t length) {
    Indexes chosen = {0};
    size_t extra = length % count;
    for (size_t i = 0; i < count; i++) {
        bool takes_extra = random_below(rewriter->random, count - i) < extra;
        extra -= takes_extra;
        for (size_t copies = length / count + takes_extra; copies > 0; copies--)
            array_push(rewriter->arena, &chosen, i);
    }
    return chosen;
}

// The same, but only one thing is repeated or one run is dropped, which keeps most of a structure.
static Indexes resample_at_one_place(Rewriter *rewriter, size_t count, size_t length) {
    Indexes chosen = {0};
    size_t places = MIN(count, length + 1);
    size_t at = rewriter_chance(rewriter, 2) ? random_below(rewriter->random, places)
                                             : random_below(rewriter->random, 2) * (places - 1);
    for (size_t i = 0; i < length; i++)
        array_push(rewriter->arena, &chosen,
                   i < at                    ? i
                   : i + count < at + length ? at
                                             : i + count - length);
    return chosen;
}

static const View *resize_text(Rewriter *rewriter, const View *view, const ViewPart *part,
                               size_t length) {
    Strs characters = characters_of(rewriter->arena, part->text.size ? part->text : STR("a"));
    Indexes chosen = (rewriter_chance(rewriter, 2) ? resample : resample_at_one_place)(
        rewriter, characters.count, length);
    Buffer buffer = {.arena = rewriter->arena};
    array_each (index, &chosen)
        buffer_add(&buffer, characters.items[*index]);
    return rewrite_text(rewriter, view, part, buffer_str(&buffer));
}

const View *rewrite_length(Rewriter *rewriter, const View *view, const ViewPart *part,
                           double length) {
    if (!(length >= 0 && length <= LONGEST))
        return NULL;
    if (part->text.data)
        return resize_text(rewriter, view, part, (size_t)length);
    if (!value_has_items(part->value) || value_has_keys(part->value) || !part->kind->item)
        return NULL;
    Values items = part->value->items;
    Value list = *part->value;
    list.items = (Values){0};
    ValueGenerator generator = generator_for(rewriter, view);
    Indexes chosen = items.count ? resample(rewriter, items.count, (size_t)length) : (Indexes){0};
    for (size_t i = 0; i < (size_t)length; i++) {
        bool is_repeat = i >= chosen.count || (i > 0 && chosen.items[i] == chosen.items[i - 1]);
        bool is_new = is_repeat && (items.count == 0 || rewriter_chance(rewriter, 2));
        array_push(rewriter->arena, &list.items,
                   is_new ? value_make(&generator, part->kind->item->shape)
                          : items.items[chosen.items[i]]);
    }
    return with_value(rewriter, view, part, list);
}

const View *rewrite_within(Rewriter *rewriter, const View *view, const ViewPart *part) {
    size_t index = index_of(view, part);
    if (part->value && index == 0)
        return rewrite_mutate(rewriter, view);
    if (part->value) {
        ValueGenerator generator = generator_for(rewriter, view);
        return with_value(rewriter, view, part,
                          value_vary(&generator, part->kind->shape, part->value));
    }
    if (rewriter_chance(rewriter, 2))
        index += random_below(rewriter->random, part->end - index);
    const GrammarTree *tree = tree_mutate_at(view->model->grammar, rewriter->arena,
                                             rewriter->random, view->places, index);
    return view_of_tree(view->model, rewriter->arena, tree);
}

const View *rewrite_as_type(Rewriter *rewriter, const View *view, const ViewPart *part, Str type) {
    Values seen = part->value ? part->kind->shape->seen : (Values){0};
    const Value *chosen = NULL;
    size_t count = 0;
    array_each (value, &seen)
        if (str_equal(part_type(&(ViewPart){.value = value}), type) &&
            rewriter_chance(rewriter, ++count))
            chosen = value;
    return chosen ? with_value(rewriter, view, part, *chosen) : NULL;
}

const View *rewrite_leaving_out(Rewriter *rewriter, const View *view, const ViewPart *part) {
    if (!part->value || !part->kind->member || !part->kind->shape->is_optional)
        return NULL;
    const ViewPart *owner = &view->parts.items[part->parent];
    if (owner == view->parts.items)
        return with_value(rewriter, view, part, value_left_out());
    Value whole = *owner->value;
    whole.items = (Values){0};
    array_each (item, &owner->value->items)
        if (item != part->value)
            array_push(rewriter->arena, &whole.items, *item);
    return with_value(rewriter, view, owner, whole);
}

static const View *add_member(Rewriter *rewriter, const View *view, const ViewPart *owner,
                              const PartKind *kind) {
    ValueGenerator generator = generator_for(rewriter, view);
    Value value = value_make(&generator, kind->shape);
    if (owner == view->parts.items) {
        size_t at = 0;
        while (owner->kind->members.items[at] != kind)
            at++;
        return with_value(rewriter, view,
                          &(ViewPart){kind, .value = &owner->value->items.items[at]}, value);
    }
    if (!value_has_keys(owner->value) || value_member(owner->value, str_of(kind->member)))
        return NULL;
    Value whole = *owner->value;
    whole.items = (Values){0};
    array_append(rewriter->arena, &whole.items, owner->value->items);
    value_put(rewriter->arena, &whole, kind->member, value);
    return with_value(rewriter, view, owner, whole);
}

// A random part in `within`, or itself, that could hold one of this kind. With `is_growing`, it is
// recursive.
static const ViewPart *pick_holder(Rewriter *rewriter, const View *view, const ViewPart *within,
                                   const PartKind *kind, bool is_growing) {
    const ViewPart *chosen = NULL;
    size_t seen = 0;
    for (const ViewPart *part = within; part < view->parts.items + within->end; part++)
        if (part->kind->holds[kind->index] && (!part->value || part->kind->item) &&
            (!is_growing || kind_is_recursive(part->kind)) && rewriter_chance(rewriter, ++seen))
            chosen = part;
    return chosen;
}

const View *rewrite_adding(Rewriter *rewriter, const View *view, const ViewPart *within,
                           const PartKind *kind) {
    if (kind->member && kind->shape->is_optional && kind->parent == within->kind)
        return add_member(rewriter, view, within, kind);
    const ViewPart *holder =
        rewriter_chance(rewriter, 4) ? NULL : pick_holder(rewriter, view, within, kind, true);
    holder = holder ? holder : pick_holder(rewriter, view, within, kind, false);
    if (!holder)
        return rewrite_within(rewriter, view, within);
    if (holder->value)
        return rewrite_length(rewriter, view, holder, part_length(holder) + 1);
    const Grammar *grammar = view->model->grammar;

    const GrammarRule *rule = holder->kind->rule;
    const GrammarTree *own = view->places.items[index_of(view, holder)].tree;
    const GrammarTree *around = grammar_generate_around(
        grammar, rewriter->arena, rewriter->random, rule,
        grammar_generate(grammar, rewriter->arena, rewriter->random, kind->rule));
    // A recursive part keeps what it holds by taking a place in the new one.
    const View *fresh = view_of_tree(view->model, rewriter->arena, around);
    ViewParts places = view_parts(fresh, holder->kind, fresh->parts.items);
    size_t total = view_parts(fresh, kind, fresh->parts.items).count;
    for (size_t i = 1; i < places.count; i++)
        if (view_parts(fresh, kind, places.items[i]).count < total)
            return with_tree(rewriter, view, holder,
                             tree_replace(rewriter->arena, fresh->places,
                                          index_of(fresh, places.items[i]), own));
    return with_tree(rewriter, view, holder, around);
}

static const ViewPart *pick_part(Rewriter *rewriter, const View *view, bool wants_number) {
    for (size_t i = 0; i < PART_TRIES; i++) {
        size_t index = view->places.count ? places_pick(view->places, rewriter->random)
                                          : random_below(rewriter->random, view->parts.count);
        const ViewPart *part = &view->parts.items[index];
        if (wants_number ? part->kind->is_number : part->kind->is_text && part->text.data)
            if (!part->kind->is_character || i >= PART_TRIES / 2)
                return part;
    }
    return NULL;
}

static const View *put_number(Rewriter *rewriter, const View *view, double number) {
    const ViewPart *part = pick_part(rewriter, view, true);
    if (rewriter_chance(rewriter, 2))
        number += rewriter_chance(rewriter, 2) ? 1 : -1;
    if (rewriter_chance(rewriter, 8))
        number = -number;
    return part ? rewrite_number(rewriter, view, part, number) : NULL;
}

static const View *put_text(Rewriter *rewriter, const View *view, Str text) {
    const View *changed = NULL;
    for (size_t i = 0; !changed && i < 3; i++) {
        const ViewPart *part = pick_part(rewriter, view, false);
        if (part)
            changed = rewriter_chance(rewriter, 3) ? rewrite_text(rewriter, view, part, text)
                                                   : rewrite_inserting(rewriter, view, part, text);
    }
    return changed;
}

const View *rewrite_with_constant(Rewriter *rewriter, const View *view) {
    if (rewriter->constants.count == 0)
        return NULL;
    const Value *constant =
        &rewriter->constants.items[random_below(rewriter->random, rewriter->constants.count)];
    double number = 0;
    if (!value_number(constant, &number))
        return constant->kind == VALUE_TEXT ? put_text(rewriter, view, constant->text) : NULL;
    if (!rewriter_chance(rewriter, 4))
        return put_number(rewriter, view, number);
    const ViewPart *part = &view->parts.items[random_below(rewriter->random, view->parts.count)];
    return part->kind->is_number
               ? put_number(rewriter, view, number * 2)
               : rewrite_length(rewriter, view, part,
                                number + (double)random_below(rewriter->random, 2));
}

// Ties between parts are boundaries that chance seldom meets.
static const View *copy_part(Rewriter *rewriter, const View *view) {
    const ViewPart *number = rewriter_chance(rewriter, 3) ? NULL : pick_part(rewriter, view, true);
    if (number)
        return put_number(rewriter, view, number->number);
    const ViewPart *text = pick_part(rewriter, view, false);
    return text ? put_text(rewriter, view, text->text) : NULL;
}

const View *rewrite_mutate(Rewriter *rewriter, const View *view) {
    const InputModel *model = view->model;
    size_t way = random_below(rewriter->random, 10);
    const View *changed = way == 0   ? rewrite_with_constant(rewriter, view)
                          : way == 1 ? copy_part(rewriter, view)
                                     : NULL;
    if (changed)
        return changed;
    if (model->domain)
        return view_of_input(
            model, rewriter->arena,
            domain_mutate(model->domain, rewriter->arena, rewriter->random, view->input));
    const GrammarTree *tree = view->places.items[0].tree;
    return view_of_tree(model, rewriter->arena,
                        tree_mutate(model->grammar, rewriter->arena, rewriter->random, tree));
}

const View *rewrite_generate(Rewriter *rewriter, const InputModel *model) {
    if (model->domain)
        return view_of_input(model, rewriter->arena,
                             domain_generate(model->domain, rewriter->arena, rewriter->random));
    const Grammar *grammar = model->grammar;
    return view_of_tree(
        model, rewriter->arena,
        grammar_generate(grammar, rewriter->arena, rewriter->random, grammar->start));
}
