#include "project/shape.h"

#include "base/value.h"
#include "text/spelling.h"

#include <math.h>

static const char *const names[] = {
    [SHAPE_UNKNOWN] = "any",   [SHAPE_INT] = "int",     [SHAPE_FLOAT] = "float",
    [SHAPE_BOOL] = "bool",     [SHAPE_WORD] = "word",   [SHAPE_STRING] = "string",
    [SHAPE_LIST] = "list",     [SHAPE_TUPLE] = "tuple", [SHAPE_RECORD] = "record",
    [SHAPE_LENGTH] = "length",
};

static const char type_hint[] = "the types are int, float, bool, word, string, int(LO..HI), "
                                "float(LO..HI), list(TYPE) and length(FIELD)";

static bool read_bound(Str text, ShapeKind kind, double *bound) {
    Value datum;
    return value_parse_number(str_trim(text), &datum) && value_number(&datum, bound) &&
           (kind == SHAPE_FLOAT ? isfinite(*bound)
                                : datum.kind == VALUE_INTEGER && fabs(*bound) <= 0x1p53);
}

static bool read_range(Str text, Shape *shape) {
    size_t dots = str_find(text, STR(".."));
    shape->is_bounded = true;
    return dots != STR_NOT_FOUND &&
           read_bound(str_slice(text, 0, dots), shape->kind, &shape->low) &&
           read_bound(str_from(text, dots + 2), shape->kind, &shape->high) &&
           shape->low <= shape->high;
}

// Returns the remedy, or NULL when the text is a type.
static const char *read_shape(Arena *arena, Str text, size_t depth, Shape *shape) {
    enum { DEEPEST = 8 };
    Str inside = str_trim(text);
    bool has_inside = str_contains(inside, STR("(")) && str_ends_with(inside, STR(")"));
    Str name = inside;
    if (has_inside) {
        inside.size--;
        str_next(&inside, '(', &name);
    }
    name = str_trim(name);
    for (ShapeKind kind = SHAPE_INT; kind < COUNT_OF(names); kind++)
        shape->kind = str_is(name, names[kind]) ? kind : shape->kind;
    switch (shape->kind) {
    case SHAPE_INT:
    case SHAPE_FLOAT:
        return !has_inside || read_range(inside, shape)
                   ? NULL
                   : "write a range from low to high, as in int(-5..20) or float(0..0.5)";
    case SHAPE_BOOL:
    case SHAPE_WORD:
    case SHAPE_STRING: return has_inside ? type_hint : NULL;
    case SHAPE_LENGTH:
        shape->of = str_terminated(arena, str_trim(inside));
        return has_inside && depth == 0 ? NULL : "name another field, as in length(xs)";
    case SHAPE_LIST: {
        Shape *item = NEW(arena, Shape);
        shape->item = item;
        return has_inside && depth < DEEPEST ? read_shape(arena, inside, depth + 1, item)
                                             : "say what it holds, as in list(int)";
    }
    default: {
        const char *nearest = spelling_nearest(arena, name, "int float bool word string list");
        return nearest ? format(arena, "did you mean `%s`?", nearest) : type_hint;
    }
    }
}

Error *shape_parse(Arena *arena, const char *origin, const char *text, const Shape **shape) {
    Shape *result = NEW(arena, Shape);
    *shape = result;
    const char *hint = read_shape(arena, str_of(text), 0, result);
    return hint ? error_new(arena, ERROR_INPUT, hint, "%s has no type `%s`", origin, text) : NULL;
}

const char *shape_name(Arena *arena, const Shape *shape) {
    const char *name = names[shape->kind];
    if (shape->is_bounded)
        return format(arena, "%s(%.16g..%.16g)", name, shape->low, shape->high);
    if (shape->kind == SHAPE_LIST || shape->kind == SHAPE_LENGTH)
        return format(arena, "%s(%s)", name,
                      shape->kind == SHAPE_LIST ? shape_name(arena, shape->item) : shape->of);
    return name;
}
