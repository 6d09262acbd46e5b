#include "inputs/invariants.h"

#include "inputs/values.h"

#include <math.h>

// Fewer examples than these agree by chance too often.
enum { FOR_A_SIGN = 3, FOR_AN_ORDER = 5, FOR_SORTING = 2, MOST_FIELDS = 16, SMALL = 9 };

typedef struct {
    double least, largest; // of its numbers; the largest by size
    size_t shortest, longest;
    size_t sorted, unsorted; // lists of three or more
} Extent;

struct Invariants {
    const Domain *domain;
    bool limits_size;
    size_t examples;
    Extent extents[MOST_FIELDS];
    uint8_t orders[MOST_FIELDS][MOST_FIELDS]; // a bit for each of <, = and > that was seen
};

static void extend(Arena *arena, Extent *extent, const Value *value) {
    Values scalars = {0};
    value_scalars(arena, value, &scalars);
    double last = -INFINITY;
    bool is_sorted = true;
    array_each (scalar, &scalars) {
        double number;
        is_sorted &= value_number(scalar, &number) && number >= last;
        if (scalar->kind == VALUE_TEXT)
            continue;
        extent->least = MIN(extent->least, number);
        extent->largest = MAX(extent->largest, fabs(number));
        last = number;
    }
    size_t size = value->kind == VALUE_LIST   ? value->items.count
                  : value->kind == VALUE_TEXT ? value->text.size
                                              : 1;
    extent->shortest = MIN(extent->shortest, size);
    extent->longest = MAX(extent->longest, size);
    if (value->kind == VALUE_LIST && scalars.count >= 3)
        ++*(is_sorted ? &extent->sorted : &extent->unsorted);
}

static uint8_t order_bit(const Value *a, const Value *b) {
    double left;
    double right;
    return (uint8_t)(value_number(a, &left) && value_number(b, &right)
                         ? 1 << (ORDER(left, right) + 1)
                         : 0);
}

static void observe(Invariants *invariants, Arena *arena, Values values) {
    for (size_t i = 0; i < MIN(values.count, MOST_FIELDS); i++) {
        if (invariants->examples == 0)
            invariants->extents[i] = (Extent){INFINITY, .shortest = SIZE_MAX};
        extend(arena, &invariants->extents[i], &values.items[i]);
        for (size_t j = 0; j < i; j++)
            invariants->orders[i][j] |= order_bit(&values.items[i], &values.items[j]);
    }
    invariants->examples++;
}

const Invariants *invariants_learn(Arena *arena, const Domain *domain, bool limits_size) {
    Invariants *invariants = NEW(arena, Invariants);
    *invariants = (Invariants){domain, limits_size};
    Values values;
    array_each (example, &domain->examples)
        if (domain_split(domain, arena, *example, &values))
            observe(invariants, arena, (Values){values.items, domain->fields.count});
    return domain->are_declared || invariants->examples == 0 ? NULL : invariants;
}

static bool stays_within(const Invariants *invariants, const Extent *own, const Extent *usual) {
    bool has_sign = invariants->examples >= FOR_A_SIGN || invariants->limits_size;
    if (has_sign && usual->least >= 0 && (usual->least > 0 ? own->least <= 0 : own->least < 0))
        return false;
    if ((has_sign && usual->shortest && !own->shortest) ||
        (usual->sorted >= FOR_SORTING && !usual->unsorted && own->unsorted))
        return false;
    return !invariants->limits_size ||
           (own->largest <= MAX(usual->largest, SMALL) && own->longest <= MAX(usual->longest, 3));
}

bool invariants_hold(const Invariants *invariants, Arena *arena, Input input) {
    enum { BOTH_WAYS = 5 };
    Values values;
    if (!invariants || !domain_split(invariants->domain, arena, input, &values))
        return true;
    Invariants own = {0};
    values.count = invariants->domain->fields.count;
    observe(&own, arena, values);
    for (size_t i = 0; i < MIN(values.count, MOST_FIELDS); i++) {
        if (!stays_within(invariants, &own.extents[i], &invariants->extents[i]))
            return false;
        for (size_t j = 0; j < i && invariants->examples >= FOR_AN_ORDER; j++)
            if ((invariants->orders[i][j] & BOTH_WAYS) != BOTH_WAYS &&
                (own.orders[i][j] & ~invariants->orders[i][j]))
                return false;
    }
    return true;
}
