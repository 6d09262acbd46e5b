#include "explain/untyped.h"

#include "base/map.h"

// A shape replaces a likelier one only when it scores so much more.
enum { SAMPLES = 12, PATH_WORTH = 2, MARGIN = 4 };

static const Shape whole = {SHAPE_INT}, text = {SHAPE_STRING}, word = {SHAPE_WORD};
static const Shape wholes = {SHAPE_LIST, .item = &whole}, words = {SHAPE_LIST, .item = &word};
static const Shape table = {SHAPE_LIST, .item = &wholes};
static const Shape *const shapes[] = {&whole, &wholes, &text, &words, &table};

typedef struct {
    Arena *arena;
    Comparator comparator;
    uint64_t seed;
    Domain *domain;
    size_t best;
} Resolver;

static bool gives_value(const Behaviour *side) {
    return side->kind == BEHAVIOUR_RETURNS && !str_is_one_of(side->shown, "null NaN");
}

static Error *score(const Resolver *resolver, size_t *points) {
    Random random = {resolver->seed};
    Map paths = {0};
    *points = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        const Comparison *found;
        Input input = domain_generate(resolver->domain, resolver->arena, &random);
        TRY(resolver->comparator.compare(resolver->comparator.context, input, &found));
        if (!found->is_valid ||
            (found->old.kind != BEHAVIOUR_RETURNS && found->new.kind != BEHAVIOUR_RETURNS))
            continue;
        *points += 1U + (gives_value(&found->old) || gives_value(&found->new));
        *points += map_add(resolver->arena, &paths, KEY_OF(found->new.path)) ? PATH_WORTH : 0;
    }
    return NULL;
}

// Keeps the shape for those fields if it is clearly better.
static Error *try_shape(Resolver *resolver, Indexes fields, const Shape *shape) {
    Fields before = resolver->domain->fields;
    Field *changed = arena_copy(resolver->arena, before.items, before.count * sizeof *changed);
    array_each (index, &fields)
        changed[*index].shape = shape;
    resolver->domain->fields = (Fields){changed, before.count, before.count};
    size_t points;
    TRY(score(resolver, &points));
    if (points > resolver->best + (resolver->best ? MARGIN : 0))
        resolver->best = points;
    else
        resolver->domain->fields = before;
    return NULL;
}

// What the parameter's uses suggest.
static const Shape *likeliest(Symbols parameters, const char *name) {
    static const Shape real = {SHAPE_FLOAT}, truth = {SHAPE_BOOL};
    array_each (parameter, &parameters) {
        TypeKind kind = (*parameter)->type->kind;
        if (str_is((*parameter)->name, name))
            return kind == TYPE_STRING                                 ? &text
                   : kind == TYPE_ARRAY                                ? &wholes
                   : kind == TYPE_BOOLEAN                              ? &truth
                   : str_is(str_of((*parameter)->type->name), "float") ? &real
                                                                       : &whole;
    }
    return &whole;
}

Error *untyped_resolve(Arena *arena, const Node *function, Comparator comparator, uint64_t seed,
                       Domain *domain) {
    Resolver resolver = {arena, comparator, seed, domain};
    Symbols parameters = function ? unit_parameters(arena, function) : (Symbols){0};
    Indexes unknown = {0};
    for (size_t i = 0; !domain->are_declared && i < domain->fields.count; i++) {
        Field *field = &domain->fields.items[i];
        bool is_open = !field->shape->is_fixed && !field->shape->is_copied;
        if (field->shape->kind == SHAPE_UNKNOWN && is_open && domain->examples.count == 0) {
            field->shape = likeliest(parameters, field->name);
            array_push(arena, &unknown, i);
        }
    }
    if (unknown.count == 0)
        return NULL;
    TRY(score(&resolver, &resolver.best));
    for (size_t shape = 0; shape < COUNT_OF(shapes); shape++)
        TRY(try_shape(&resolver, unknown, shapes[shape]));
    for (size_t i = 0; unknown.count > 1 && i < unknown.count; i++)
        for (size_t shape = 0; shape < COUNT_OF(shapes); shape++)
            TRY(try_shape(&resolver, (Indexes){&unknown.items[i], 1}, shapes[shape]));
    return NULL;
}
