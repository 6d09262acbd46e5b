#include "inputs/edges.h"

#include "base/utf8.h"
#include "inputs/values.h"
#include "inputs/vary/vary.h"

#include <math.h>

enum {
    MOST_STACKED = 3,
    // A number or a length is huge beyond this, and beyond so many times the examples' and the
    // code's.
    HUGE_NUMBER = 2000,
    HUGE_LENGTH = 100,
    HUGE_FACTOR = 4,
    // What a costly place is held to, at the most and at the least.
    HIGHEST_CEILING = 4096,
    LOWEST_CEILING = 24,
    LONGEST_STEERED = 5000,
    SHOWN_RANGES = 3,
};

struct Edges {
    Varier varier;
    Random random;
    Map histories;
    Map forms;
    Arena *scratch;
    Map usual; // by name, the largest extent in the examples; read when it is first needed
    double largest_constant;
};

Edges *edges_open(Arena *arena, const Domain *domain, uint64_t seed) {
    Edges *edges = NEW(arena, Edges);
    *edges = (Edges){
        {domain, NULL, &edges->random, .history_arena = arena, .histories = &edges->histories},
        {~seed},
        .scratch = arena_child(arena)};
    return edges;
}

Input edges_vary(Edges *edges, Arena *arena, Input from, EdgeKind kind) {
    Varier *varier = &edges->varier;
    varier->arena = arena;
    varier->varies_state = kind == EDGE_STATE;
    size_t count = vary_one_in(varier, 3) ? 1 + random_below(varier->random, MOST_STACKED) : 1;
    for (size_t i = 0; i < count; i++) {
        varier->reach = kind == EDGE_FAR              ? VARY_FAR
                        : i && vary_one_in(varier, 2) ? VARY_NEAR
                                                      : VARY_EDGE;
        from = vary_input(varier, from);
    }
    return from;
}

// Changes what stands for `seen` at a place: itself, its length, a numeral or a character in it.
// Without `applies`, only says whether there is any.
static bool exchange(Varier *varier, const VaryPlace *place, double seen, double wanted,
                     bool applies) {
    Arena *arena = varier->arena;
    Value *value = place->value;
    bool is_text = (value->kind == VALUE_TEXT && !value->class_name) || value->kind == VALUE_BYTES;
    double number;
    size_t size;
    if (value_number(value, &number)) {
        if (applies)
            vary_set_number(place, arena, wanted);
        return number == seen && !place->shape->is_copied;
    }
    if (value_size(value, &size) && (double)size == seen && wanted >= 0 &&
        wanted <= MIN(LONGEST_STEERED, vary_ceiling(varier, place->name))) {
        if (applies && is_text)
            value->text = text_resized(varier, value->text, (size_t)wanted);
        else if (applies && value_has_items(value))
            vary_resize(varier, place, (size_t)wanted);
        return true;
    }
    Str with = str_of(format(arena, "%.15g", wanted));
    Span span = is_text ? text_digits(value->text, 0) : (Span){0};
    Value digits;
    while (span.end > span.start && !(value_parse_number(span_text(value->text, span), &digits) &&
                                      value_number(&digits, &number) && number == seen))
        span = text_digits(value->text, span.end);
    if (is_text && span.end == span.start && MIN(seen, wanted) >= 1 && MAX(seen, wanted) <= '~') {
        size_t at = str_find(value->text, (Str){&(char){(char)seen}, 1});
        span = at == STR_NOT_FOUND ? span : (Span){(uint32_t)at, (uint32_t)at + 1};
        with = str_of(format(arena, "%c", (int)wanted));
    }
    if (applies && span.end > span.start)
        value->text = str_splice(arena, value->text, span.start, span.end, with);
    return span.end > span.start;
}

Input edges_steer(Edges *edges, Arena *arena, Input from, double seen, double wanted) {
    enum { CALLER_WEIGHT = 8 };
    Varier *varier = &edges->varier;
    varier->arena = arena;
    varier->reach = VARY_NEAR;
    varier->varies_state = false;
    Values values;
    VaryPlaces places = vary_places(varier->domain, arena, from, &values);
    const VaryPlace *chosen[2] = {0}; // any number, and what stands for `seen`
    size_t totals[2] = {0};
    double number;
    array_each (place, &places) {
        bool stands = exchange(varier, place, seen, wanted, false);
        size_t weight = place->is_state ? 1 : CALLER_WEIGHT;
        if ((!stands && (!value_number(place->value, &number) || place->shape->is_copied)) ||
            (place->is_state && domain_interest(varier->domain, place->name) < INTEREST_FUNCTION))
            continue;
        totals[stands] += weight;
        chosen[stands] =
            random_below(varier->random, totals[stands]) < weight ? place : chosen[stands];
    }
    if (chosen[1] && (!chosen[0] || !vary_one_in(varier, 4))) {
        exchange(varier, chosen[1], seen, wanted, true);
    } else if (chosen[0]) {
        // What was seen may be a sum, a difference or a multiple of it.
        double gap = (wanted - seen) / (double)(1 << random_below(varier->random, 3));
        value_number(chosen[0]->value, &number);
        vary_set_number(chosen[0], arena, number + (vary_one_in(varier, 3) ? -gap : gap));
    } else {
        return from;
    }
    return vary_join(varier->domain, arena, values, from);
}

bool edges_note_form(Edges *edges, Input input) {
    const Domain *domain = edges->varier.domain;
    if (!domain->is_captured)
        return false;
    arena_reset(edges->scratch);
    VaryPlaces places = vary_places(domain, edges->scratch, input, &(Values){0});
    bool is_new = false;
    array_each (place, &places) {
        const Value *value = place->value;
        uint64_t key[] = {str_hash(str_of(place->name), place->is_item), value->kind,
                          value->kind == VALUE_BOOLEAN && value->integer};
        if (domain_interest(domain, place->name) == INTEREST_CHANGE)
            is_new |= map_add(edges->varier.history_arena, &edges->forms, KEY_OF(key));
    }
    return is_new;
}

// How much work a value may stand for: its size as a number, or its length, or that of a numeral in
// it.
typedef struct {
    double number, length;
} Extent;

static Extent extent_of(const Value *value) {
    Extent extent = {0};
    size_t size;
    if (value_number(value, &extent.number))
        extent.number = isfinite(extent.number) ? fabs(extent.number) : 0;
    extent.length = value_size(value, &size) ? (double)size : 0;
    for (Span span = value->kind == VALUE_TEXT ? text_digits(value->text, 0) : (Span){0};
         span.end > span.start; span = text_digits(value->text, span.end))
        extent.number = MAX(extent.number, pow(10, MIN(span.end - span.start, 300) - 1));
    return extent;
}

static Extent *usual_at(Edges *edges, const char *name) {
    Arena *arena = edges->varier.history_arena;
    Extent *usual = map_get(&edges->usual, str_of(name));
    if (!usual)
        map_put(arena, &edges->usual, str_of(name), usual = NEW(arena, Extent));
    return usual;
}

static void read_examples(Edges *edges) {
    const Domain *domain = edges->varier.domain;
    array_each (constant, &domain->constants)
        if (extent_of(constant).number < UINT16_MAX)
            edges->largest_constant = MAX(edges->largest_constant, extent_of(constant).number);
    array_each (example, &domain->examples) {
        VaryPlaces places = vary_places(domain, edges->scratch, *example, &(Values){0});
        array_each (place, &places) {
            Extent own = extent_of(place->value);
            Extent *usual = usual_at(edges, place->name);
            *usual = (Extent){MAX(usual->number, own.number), MAX(usual->length, own.length)};
        }
        arena_reset(edges->scratch);
    }
}

// The larger of the two, of those that go beyond the examples.
static double excess_of(Extent own, const Extent *usual) {
    return MAX(own.number > usual->number ? own.number : 0,
               own.length > usual->length ? own.length : 0);
}

bool edges_rule_out(Edges *edges, Input input) {
    // The examples are read with the first costly input.
    if (edges->usual.count == 0)
        return false;
    arena_reset(edges->scratch);
    VaryPlaces places = vary_places(edges->varier.domain, edges->scratch, input, &(Values){0});
    array_each (place, &places)
        if (excess_of(extent_of(place->value), usual_at(edges, place->name)) >
            MAX(HIGHEST_CEILING, vary_ceiling(&edges->varier, place->name)))
            return true;
    return false;
}

bool edges_note_costly(Edges *edges, Input input, bool has_hung) {
    if (edges->usual.count == 0)
        read_examples(edges);
    arena_reset(edges->scratch);
    VaryPlaces places = vary_places(edges->varier.domain, edges->scratch, input, &(Values){0});
    bool is_huge = false;
    array_each (place, &places) {
        Extent own = extent_of(place->value);
        const Extent *usual = usual_at(edges, place->name);
        double excess = excess_of(own, usual);
        bool is_beyond = own.length > MAX(HUGE_LENGTH, HUGE_FACTOR * usual->length) ||
                         own.number > MAX(HUGE_NUMBER, HUGE_FACTOR * MAX(usual->number,
                                                                         edges->largest_constant));
        if (excess > LOWEST_CEILING && (is_beyond || has_hung))
            vary_history(&edges->varier, place->name)->ceiling =
                MAX(LOWEST_CEILING, MIN(MIN(HIGHEST_CEILING, excess / 2),
                                        vary_ceiling(&edges->varier, place->name)));
        is_huge |= is_beyond && !(edges->varier.domain->are_declared && place->shape->is_bounded);
    }
    return is_huge;
}

// What the places of one name held.
typedef struct {
    const char *name;
    bool is_item, is_text, is_state;
    double low, high;
    size_t shortest, longest;
} Range;

typedef Array(Range *) Ranges;

static void widen(Arena *arena, const VaryPlace *place, Map *known, Ranges *ranges) {
    const char *key = format(arena, "%d%s", place->is_item, place->name);
    Range *range = map_get(known, str_of(key));
    double number;
    size_t size;
    if (!range) {
        range = NEW(arena, Range);
        *range =
            (Range){key + 1, place->is_item, false, place->is_state, INFINITY, -INFINITY, SIZE_MAX};
        map_put(arena, known, str_of(key), range);
        array_push(arena, ranges, range);
    }
    if (value_number(place->value, &number) && isfinite(number)) {
        range->low = MIN(range->low, number);
        range->high = MAX(range->high, number);
    } else if (value_size(place->value, &size)) {
        range->is_text = !value_has_items(place->value);
        size = place->value->kind == VALUE_TEXT ? utf8_length(place->value->text) : size;
        range->shortest = MIN(range->shortest, size);
        range->longest = MAX(range->longest, size);
    }
}

static const char *number_text(Arena *arena, double number) {
    return format(arena, fabs(number) < 1e6 ? "%.6g" : "%.2g", number);
}

// NULL where all had one number or length.
static const char *range_text(Arena *arena, const Range *range) {
    const char *name = !*range->name    ? "texts"
                       : range->is_item ? format(arena, "the items of %s", range->name)
                                        : range->name;
    if (range->low < range->high)
        return format(arena, "%s from %s to %s", name, number_text(arena, range->low),
                      number_text(arena, range->high));
    return range->shortest < range->longest
               ? format(arena, "%s up to %zu %s%s", name, range->longest,
                        range->is_text ? "character" : "item", range->longest == 1 ? "" : "s")
               : NULL;
}

const char *edges_range(Arena *arena, const Domain *domain, Inputs tried) {
    Arena *kept = arena_new();
    Arena *scratch = arena_child(kept);
    Ranges ranges = {0};
    Map known = {0};
    array_each (input, &tried) {
        VaryPlaces places = vary_places(domain, scratch, *input, &(Values){0});
        array_each (place, &places)
            if (!place->is_state || domain_interest(domain, place->name) >= INTEREST_FUNCTION)
                widen(kept, place, &known, &ranges);
        arena_reset(scratch);
    }
    Strings texts = {0};
    for (size_t is_state = 0; is_state < 2; is_state++)
        array_each (range, &ranges)
            if ((*range)->is_state == is_state && texts.count < SHOWN_RANGES &&
                range_text(arena, *range))
                array_push(arena, &texts, range_text(arena, *range));
    arena_free(kept);
    if (texts.count < 2)
        return texts.count ? texts.items[0] : NULL;
    const char *last = texts.items[--texts.count];
    return format(arena, "%s, and %s", strings_join(arena, texts, ", "), last);
}
