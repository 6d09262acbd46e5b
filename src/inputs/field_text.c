// How the values of fields are written as an input, and read back from one.
#include "inputs/call_form.h"
#include "inputs/values.h"

#include <string.h>

static Value value_of_word(const Shape *shape, Str word) {
    Value value = {VALUE_TEXT, .text = word};
    if (shape->kind == SHAPE_BOOL && str_is_one_of(word, "0 1 true false"))
        return (Value){VALUE_BOOLEAN, .integer = str_is_one_of(word, "1 true")};
    if (shape->kind != SHAPE_WORD && shape->kind != SHAPE_STRING)
        value_parse_number(word, &value);
    return value;
}

static bool is_open_ended(const Shape *shape) {
    return shape->kind == SHAPE_LIST || shape->kind == SHAPE_STRING;
}

// A list has the length that an earlier field gave it; else it takes all that later ones leave.
static size_t words_for(const Domain *domain, Values earlier, size_t left) {
    const Field *fields = domain->fields.items;
    const Field *own = &fields[earlier.count];
    if (!is_open_ended(own->shape))
        return 1;
    for (size_t i = 0; i < earlier.count && own->shape->kind == SHAPE_LIST; i++)
        if (fields[i].shape->kind == SHAPE_LENGTH && strcmp(fields[i].shape->of, own->name) == 0 &&
            earlier.items[i].kind == VALUE_INTEGER)
            return (size_t)earlier.items[i].integer;
    for (size_t i = earlier.count + 1; i < domain->fields.count; i++)
        left -= left && !is_open_ended(fields[i].shape);
    return left;
}

static bool split_words(const Domain *domain, Arena *arena, Str input, Values *values) {
    if (domain->fields.count == 1 && domain->fields.items[0].shape->kind == SHAPE_STRING) {
        array_push(arena, values, value_text(input));
        return true;
    }
    Strs words = str_words(arena, input);
    size_t at = 0;
    array_each (field, &domain->fields) {
        size_t count = words_for(domain, *values, words.count - at);
        if (count > words.count - at)
            return false;
        const Str *first = count ? &words.items[at] : &STR("");
        Value value = {VALUE_LIST, .items = {0}};
        if (field->shape->kind == SHAPE_LIST) {
            for (size_t i = 0; i < count; i++)
                array_push(arena, &value.items, value_of_word(field->shape->item, first[i]));
        } else {
            const Str *last = first + count - (count > 0);
            value = value_of_word(
                field->shape, (Str){first->data, (size_t)(last->data - first->data) + last->size});
        }
        array_push(arena, values, value);
        at += count;
    }
    return at == words.count;
}

// The length that a SHAPE_LENGTH stands for.
static Value length_in(const Domain *domain, Values values, const Shape *shape) {
    Value length = {VALUE_INTEGER};
    for (size_t i = 0; i < MIN(values.count, domain->fields.count); i++) {
        const Value *value = &values.items[i];
        if (strcmp(domain->fields.items[i].name, shape->of) == 0)
            length.integer = (int64_t)(value->kind == VALUE_LIST   ? value->items.count
                                       : value->kind == VALUE_TEXT ? value->text.size
                                                                   : 0);
    }
    return length;
}

Input domain_read(const Domain *domain, Arena *arena, Str text) {
    Value arguments;
    return domain->is_arguments && value_decode(arena, text, &arguments) &&
                   (arguments.kind == VALUE_LIST || (domain->form && arguments.kind == VALUE_MAP))
               ? (Input){arguments, text}
               : input_of_text(text);
}

static bool split_arguments(const Domain *domain, Arena *arena, Input input, Values *values) {
    if (domain->form)
        return call_form_split(domain, arena, input, values);
    if (input.value.kind != VALUE_LIST)
        return false;
    *values = value_copy(arena, &input.value).items;
    while (values->count < domain->fields.count &&
           domain->fields.items[values->count].shape->is_optional)
        array_push(arena, values, value_left_out());
    return true;
}

bool domain_split(const Domain *domain, Arena *arena, Input input, Values *values) {
    *values = (Values){0};
    if (domain->is_arguments
            ? !split_arguments(domain, arena, input, values)
            : domain->fields.count == 0 || !split_words(domain, arena, input.text, values))
        return false;
    bool fits = values->count == domain->fields.count + domain->is_carved;
    for (size_t i = 0; fits && i < domain->fields.count; i++) {
        const Shape *shape = domain->fields.items[i].shape;
        fits = value_fits(shape, &values->items[i]) &&
               (shape->kind != SHAPE_LENGTH || domain->form ||
                values->items[i].integer == length_in(domain, *values, shape).integer);
    }
    return fits;
}

static void add_words(Buffer *input, const Value *value, bool *is_first) {
    if (value_has_items(value)) {
        array_each (item, &value->items)
            add_words(input, item, is_first);
        return;
    }
    buffer_add_string(input, *is_first ? "" : " ");
    *is_first = false;
    if (value->kind == VALUE_TEXT)
        buffer_add(input, value->text);
    else
        value_write(input, value);
}

Input domain_join(const Domain *domain, Arena *arena, Values values) {
    if (domain->form)
        return call_form_join(domain, arena, values);
    Value list = {VALUE_LIST, .items = {0}};
    for (size_t i = 0; i < values.count && !value_is_left_out(&values.items[i]); i++) {
        const Shape *shape = i < domain->fields.count ? domain->fields.items[i].shape : NULL;
        array_push(arena, &list.items,
                   shape && shape->kind == SHAPE_LENGTH ? length_in(domain, values, shape)
                                                        : values.items[i]);
    }
    if (domain->is_arguments)
        return input_of_arguments(arena, list.items);
    Buffer input = {.arena = arena};
    add_words(&input, &list, &(bool){true});
    return input_of_text(buffer_str(&input));
}
