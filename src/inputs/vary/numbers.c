// Numbers near what is known, at the edges of their types, and of every magnitude.
#include "inputs/values.h"
#include "inputs/vary/vary.h"

#include <math.h>

enum { EDGE_TABLE, MAGNITUDE_TABLE, SMALL = 10, TRIES = 4 };

static bool takes_fractions(const Shape *shape) {
    return shape->kind == SHAPE_FLOAT || (shape->other_kinds >> VALUE_FLOAT & 1);
}

// A double cannot hold the largest 64-bit integers, but is rounded up beyond them.
static Value whole_number(Arena *arena, double number, const Shape *shape) {
    if (number >= 0x1p64 && shape->bits)
        return value_of_digits(arena, STR("18446744073709551615"));
    if (number >= 0x1p63 && shape->bits && shape->is_unsigned)
        return value_of_digits(arena, str_of(format(arena, "%.0f", number)));
    return value_integer(number >= 0x1p63    ? INT64_MAX
                         : number <= -0x1p63 ? INT64_MIN
                                             : (int64_t)number);
}

void vary_set_number(const VaryPlace *place, Arena *arena, double number) {
    const Shape *shape = place->shape;
    double low;
    double high;
    shape_limits(shape, &low, &high);
    number = isfinite(number) ? MAX(low, MIN(high, number)) : number;
    bool is_real =
        shape->kind == SHAPE_FLOAT || (takes_fractions(shape) && number != floor(number));
    Value value = is_real ? value_float(number)
                          : whole_number(arena, isnan(number) ? 0 : round(number), shape);
    value.key = place->value->key;
    value.class_name = value.kind == place->value->kind ? place->value->class_name : NULL;
    *place->value = value;
}

static double between(Varier *varier, int low, int high) {
    return low + (double)random_below(varier->random, (size_t)(high - low) + 1);
}

// Another number of the input.
static bool find_tie(Varier *varier, double own, double *other) {
    Values numbers = varier->numbers;
    for (size_t i = 0; numbers.count && i < TRIES; i++)
        if (value_number(&numbers.items[random_below(varier->random, numbers.count)], other) &&
            *other != own && isfinite(*other))
            return true;
    return false;
}

static double nearby(Varier *varier, const VaryPlace *place, double own) {
    double step = place->shape->kind == SHAPE_FLOAT && vary_one_in(varier, 2) ? 0.5 : 1;
    double beside = vary_one_in(varier, 2) ? 0 : vary_one_in(varier, 2) ? step : -step;
    double other;
    switch (random_below(varier->random, 9)) {
    case 0:
    case 1:
    case 7:
        if (find_tie(varier, own, &other))
            return other + beside;
        break;
    case 2:
    case 3:
        if (vary_code_number(varier, &other))
            return other + beside;
        break;
    case 4: return between(varier, -1, SMALL);
    case 5: return vary_one_in(varier, 2) ? own * 2 : trunc(own / 2);
    // A large number may count seconds or bytes, where one more changes nothing.
    case 6:
        other = log10(fabs(own) + 1) * between(varier, 0, SMALL - 1) / SMALL;
        return own + between(varier, -SMALL, SMALL) * pow(10, floor(other));
    default: break;
    }
    return own + (vary_one_in(varier, 2) ? step : -step);
}

// The magnitudes rise, so that a count that is costly shows before it is ruinous.
static double whole_edge(Varier *varier, const VaryPlace *place, double own) {
    static const double edges[] = {
        0,      -1,         1,      2,       100,        -100,   127,        128,     255,
        256,    -128,       -129,   1000,    32767,      32768,  46341,      65535,   65536,
        -32769, 0x1p31 - 1, 0x1p31, -0x1p31, 0x1p32 - 1, 0x1p32, 0x1p53 - 1, -0x1p53, 0x1p63};
    double low;
    double high;
    shape_limits(place->shape, &low, &high);
    double limits[] = {high, low, high - 1, floor(high / 2) + 1, low + 1};
    bool has_limits = place->shape->bits || place->shape->is_bounded;
    size_t turn = vary_turn(varier, place->name, EDGE_TABLE, SIZE_MAX);
    if (has_limits && turn % 3 == 1)
        return limits[turn / 3 % COUNT_OF(limits)];
    turn -= has_limits ? (turn + 1) / 3 : 0;
    turn %= COUNT_OF(edges) + 1;
    return turn == 2 ? -own : edges[turn - (turn > 2)];
}

static double real_edge(Varier *varier, const VaryPlace *place, double own) {
    static const double edges[] = {0,     0.5,   -0.5, -1,  1,    2.5,    -2.5, 0.1,    0.005, 1e-7,
                                   0.995, 999.5, 1e3,  1e6, 1e15, 0x1p53, 1e21, 1e-300, 1e300};
    const Shape *shape = place->shape;
    const InputClues *clues = varier->domain->clues;
    double around[] = {-own, floor(own) + 0.5, own + 1e-9, own - 1e-9, floor(own) + 0.999, own / 3};
    double others[] = {(double)NAN, (double)INFINITY, -(double)INFINITY};
    if (clues && clues->has_non_finite && (shape->other_kinds >> VALUE_FLOAT & 1) &&
        vary_one_in(varier, 6))
        return others[random_below(varier->random, COUNT_OF(others))];
    if (shape->is_bounded && vary_one_in(varier, 4))
        return vary_one_in(varier, 2) ? shape->low : shape->high;
    return shape->kind != SHAPE_FLOAT || vary_one_in(varier, 3)
               ? around[random_below(varier->random, COUNT_OF(around))]
               : edges[vary_turn(varier, place->name, EDGE_TABLE, COUNT_OF(edges))];
}

// Each power of ten has its turn, with the number's own digits or others.
static double magnitude(Varier *varier, const VaryPlace *place, double own) {
    static const int whole[] = {2, 3, 4, 5, 6, 9, 7, 12, 8, 15, 10, 17, 11, 18, 13, 16, 14};
    static const int real[] = {3,  4,  -3, 5,  6,  -6,  9,  7,  -1,  12,  8,    -9,  15,  2,
                               10, -2, 18, -4, 22, -12, 11, 38, -20, 100, -100, 300, -300};
    bool is_real = place->shape->kind == SHAPE_FLOAT;
    size_t turn =
        vary_turn(varier, place->name, MAGNITUDE_TABLE, is_real ? COUNT_OF(real) : COUNT_OF(whole));
    int power = is_real ? real[turn] : whole[turn];
    double digits = vary_one_in(varier, 4) ? 10 : between(varier, 10, 99);
    if (fabs(own) >= 1e-3 && fabs(own) < 1e9 && vary_one_in(varier, 3))
        digits = round(fabs(own) / pow(10, floor(log10(fabs(own))) - 1));
    double number = strtod(format(varier->arena, "%.0fe%d", digits, power - 1), NULL);
    if (!is_real && vary_one_in(varier, 2))
        number += between(varier, -1, 2);
    return (own < 0) != vary_one_in(varier, 5) ? -number : number;
}

static double choose(Varier *varier, const VaryPlace *place, double own) {
    const Shape *shape = place->shape;
    size_t way = varier->reach == VARY_NEAR  ? 0
                 : varier->reach == VARY_FAR ? (vary_one_in(varier, 6) ? 2U : 4U)
                                             : random_below(varier->random, 5);
    if (way < 2)
        return nearby(varier, place, own);
    if (way == 4)
        return magnitude(varier, place, own);
    return shape->kind == SHAPE_FLOAT || (takes_fractions(shape) && vary_one_in(varier, 2))
               ? real_edge(varier, place, own)
               : whole_edge(varier, place, own);
}

void vary_number(Varier *varier, const VaryPlace *place) {
    double own;
    double low;
    double high;
    value_number(place->value, &own);
    own = isfinite(own) ? own : 0;
    shape_limits(place->shape, &low, &high);
    double ceiling = vary_ceiling(varier, place->name);
    // Nothing says into what type a program reads a whole number.
    if (!varier->domain->is_arguments && !place->shape->is_bounded &&
        place->shape->kind == SHAPE_INT)
        ceiling = MIN(ceiling, INT32_MAX);
    ceiling = MAX(ceiling, fabs(own) + 1);
    for (size_t i = 0; i < TRIES; i++) {
        double number = choose(varier, place, own);
        if (isfinite(number) && (number < low || number > high || fabs(number) > ceiling))
            continue;
        vary_set_number(place, varier->arena, number);
        // The odd integers beyond 2^53 are where a detour through floats shows.
        Value *value = place->value;
        if (value->kind == VALUE_INTEGER && fabs(number) >= 0x1p53 && fabs(number) < 0x1p63)
            value->integer |= (int64_t)random_below(varier->random, 2);
        return;
    }
    low = MAX(low, -MIN(ceiling, 0x1p31));
    high = MIN(high, MIN(ceiling, 0x1p31));
    vary_set_number(place, varier->arena, low + (high - low) * between(varier, 0, 1000) / 1000);
}
