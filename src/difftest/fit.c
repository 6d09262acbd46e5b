#include "difftest/fit.h"

// Added to the ids of a version's own capture, and to live numbers that only it has.
enum { OWN_NUMBERS = 1 << 24 };

bool fit_is_temporary(const Value *value, const char *private_folder) {
    return value->kind == VALUE_TEXT && (str_starts_with(value->text, STR("/tmp/")) ||
                                         str_contains(value->text, str_of(private_folder)));
}

// The item of `other` that stands where `item` does in `holder`.
static const Value *item_at(const Value *other, const Value *holder, const Value *item) {
    size_t index = (size_t)(item - holder->items.items);
    if (!other || !value_has_items(other) || value_has_keys(other) != value_has_keys(holder))
        return NULL;
    return value_has_keys(holder)       ? value_member(other, item->key)
           : index < other->items.count ? &other->items.items[index]
                                        : NULL;
}

static void note_number(Arena *arena, Map *map, uint32_t from, uint32_t to) {
    if (!map_get(map, KEY_OF(from)))
        map_put(arena, map, KEY_OF(from), arena_copy(arena, &to, sizeof to));
}

static void pair_parts(Arena *arena, CallFit *fit, const Value *source, const Value *own) {
    own = value_target(&fit->targets[1], own);
    if (!own || source->kind != own->kind)
        return;
    if (source->live && own->live) {
        note_number(arena, &fit->to_own, source->live, own->live);
        note_number(arena, &fit->to_source, own->live, source->live);
    }
    // Another call may pass anything in that place.
    if (fit_is_temporary(source, fit->private_folder) && own->text.size &&
        (fit->is_aligned || str_starts_with(own->text, STR("/"))) &&
        !str_equal(source->text, own->text))
        array_push(arena, &fit->texts, (FitText){own->text, source->text});
    for (size_t i = 0; value_has_items(source) && i < source->items.count; i++)
        pair_parts(arena, fit, &source->items.items[i],
                   item_at(own, source, &source->items.items[i]));
}

static void shift_ids(Value *value) {
    value->id += value->id ? OWN_NUMBERS : 0;
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        shift_ids(&value->items.items[i]);
}

void fit_prepare(Arena *arena, CallFit *fit) {
    fit->targets[0] = value_targets(arena, fit->source);
    if (!fit->own)
        return;
    Value *own = NEW(arena, Value);
    *own = value_copy(arena, fit->own);
    shift_ids(own);
    fit->own = own;
    fit->targets[1] = value_targets(arena, own);
    pair_parts(arena, fit, fit->source, own);
}

typedef struct {
    Arena *arena;
    const CallFit *fit;
    const char *why;
} Fitter;

// One place, as the call has it and in the two captures. The last two may be NULL.
typedef struct {
    const Value *given, *source, *own;
} FitPlace;

static bool is_unvaried(const Value *given, const Value *source) {
    if (!source || given->kind == VALUE_REFERENCE || source->kind == VALUE_REFERENCE)
        return source != NULL;
    if (!value_has_items(given) || given->kind != source->kind)
        return value_equal(given, source);
    bool is_same = given->items.count == source->items.count;
    for (size_t i = 0; is_same && i < given->items.count; i++)
        is_same = is_unvaried(&given->items.items[i], &source->items.items[i]);
    return is_same;
}

// What only this version has in that form cannot follow a variation of the other's.
static Value take_own(Fitter *fitter, FitPlace place) {
    if (!is_unvaried(place.given, place.source))
        fitter->why = "the versions keep a field in different forms";
    Value own = *place.own;
    own.id = place.given->id ? place.given->id : own.id;
    return own;
}

static bool is_nothing(const Value *value) {
    return value->kind == VALUE_NULL || value->kind == VALUE_UNDEFINED;
}

static bool has_other_form(const Value *source, const Value *own) {
    double number;
    return source->kind != own->kind && source->kind != VALUE_OPAQUE && own->kind != VALUE_OPAQUE &&
           !is_nothing(source) && !is_nothing(own) &&
           !(value_number(source, &number) && value_number(own, &number));
}

static Value fit_leaf(Fitter *fitter, FitPlace place) {
    const CallFit *fit = fitter->fit;
    Value value = *place.given;
    if (value.kind == VALUE_OPAQUE && value.live && place.own && place.source &&
        place.source->live == value.live && !is_nothing(place.own))
        return take_own(fitter, place);
    array_each (text, &fit->texts)
        if (value.kind == VALUE_TEXT)
            value.text = str_replace(fitter->arena, value.text, text->source, text->own);
    bool is_own = place.own && place.own->kind == VALUE_TEXT && value.kind == VALUE_TEXT &&
                  str_equal(place.own->text, value.text);
    if (fit_is_temporary(&value, fit->private_folder) && !is_own &&
        (!fit->own || !fit->is_aligned || fit->texts.count) &&
        str_equal(value.text, place.given->text))
        fitter->why = "it is given a file that only one version's test has made";
    return value;
}

static Value fit_value(Fitter *fitter, FitPlace place, bool is_field);

static Value fit_items(Fitter *fitter, FitPlace place) {
    const CallFit *fit = fitter->fit;
    const Value *given = place.given;
    Value value = *given;
    value.items = (Values){0};
    bool has_fields = given->kind == VALUE_OBJECT && place.own && place.own->kind == VALUE_OBJECT;
    array_each (item, &given->items) {
        FitPlace inner = {item, item_at(place.source, given, item),
                          item_at(place.own, given, item)};
        if (has_fields && !inner.own && map_get(fit->lone, item->key)) {
            if (!is_unvaried(item, inner.source))
                fitter->why = "it varies a field that one version lacks";
            continue;
        }
        Value fitted = fit_value(fitter, inner, has_fields);
        fitted.key = item->key;
        array_push(fitter->arena, &value.items, fitted);
    }
    for (size_t i = 0; has_fields && i < place.own->items.count; i++) {
        const Value *field = &place.own->items.items[i];
        if (value_member(given, field->key) || !map_get(fit->lone, field->key))
            continue;
        array_push(fitter->arena, &value.items, *field);
        // It may well be derived from the others.
        if (!is_unvaried(given, place.source))
            fitter->why = "it varies an object that has other fields in one version";
    }
    return value;
}

static Value fit_value(Fitter *fitter, FitPlace place, bool is_field) {
    const CallFit *fit = fitter->fit;
    if (place.given->kind == VALUE_REFERENCE)
        return *place.given;
    place.source = value_target(&fit->targets[0], place.source);
    place.own = value_target(&fit->targets[1], place.own);
    if (is_field && fit->is_aligned && place.source && place.own &&
        has_other_form(place.source, place.own))
        return take_own(fitter, place);
    if (!value_has_items(place.given) &&
        (!place.given->live || (place.own && place.source &&
                                place.source->live == place.given->live && !is_nothing(place.own))))
        return fit_leaf(fitter, place);
    Value value = value_has_items(place.given) ? fit_items(fitter, place) : *place.given;
    const uint32_t *live = value.live ? map_get(&fit->to_own, KEY_OF(value.live)) : NULL;
    if (value.live && !live && value.kind == VALUE_OPAQUE && !value_member(&value, STR("code")))
        fitter->why = format(fitter->arena, "it is given a %s, which only a running test has",
                             value.class_name ? value.class_name : "value");
    value.live = live ? *live : 0;
    return value;
}

const char *fit_call(Arena *arena, const CallFit *fit, const Value *call, Value *fitted) {
    Fitter fitter = {arena, fit};
    *fitted = fit_value(&fitter, (FitPlace){call, fit->source, fit->own}, false);
    // What was left out may have held a part that is still referred to.
    Value both[] = {*call, fit->own ? *fit->own : (Value){VALUE_NULL}};
    *fitted = value_relink(arena, fitted, &(Value){VALUE_LIST, .items = {both, 2}});
    return fitter.why;
}

static uint32_t source_number(const CallFit *fit, uint32_t own) {
    const uint32_t *source = map_get(&fit->to_source, KEY_OF(own));
    return source ? *source : own + OWN_NUMBERS;
}

static void put_back(Arena *arena, const CallFit *fit, Value *value) {
    if (value->live)
        value->live = source_number(fit, value->live);
    array_each (text, &fit->texts)
        if (value->kind == VALUE_TEXT)
            value->text = str_replace(arena, value->text, text->own, text->source);
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        put_back(arena, fit, &value->items.items[i]);
}

void fit_back(Arena *arena, const CallFit *fit, Value *value) {
    *value = value_copy(arena, value);
    put_back(arena, fit, value);
    const Value *callbacks = value_member(value, STR("callbacks"));
    for (size_t i = 0; callbacks && value_has_items(callbacks) && i < callbacks->items.count; i++) {
        const Value *call = &callbacks->items.items[i];
        Value *number = value_has_items(call) && call->items.count ? call->items.items : NULL;
        if (number && number->kind == VALUE_INTEGER)
            number->integer = source_number(fit, (uint32_t)number->integer);
    }
}
