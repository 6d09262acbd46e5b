// Digits are compared from the left: a number starts with the low bound's first digit and goes on
// no lower, or with the high bound's and goes on no higher, or with one between and goes on freely.
#include "inputs/grammar/sketch.h"

#include <math.h>
#include <string.h>

// Doubles hold whole numbers exactly up to about here.
static const double widest = 1e18;

static const char *filled(Arena *arena, char first, char rest, size_t size) {
    char *text = arena_alloc(arena, size + 1, 1);
    memset(text, rest, size);
    text[0] = first;
    return text;
}

static bool is_all(const char *text, char digit) {
    return strspn(text, (char[]){digit, 0}) == strlen(text);
}

// `low` and `high` have as many digits. Adds alternatives that start with `prefix`.
static void add_span(Sketch *sketch, const char **body, const char *prefix, const char *low,
                     const char *high) {
    Arena *arena = sketch->arena;
    size_t rest = strlen(low) - 1;
    if (low[0] == high[0] && rest) {
        add_span(sketch, body, format(arena, "%s%c", prefix, low[0]), low + 1, high + 1);
        return;
    }
    int first = low[0] + !is_all(low + 1, '0');
    int last = high[0] - !is_all(high + 1, '9');
    if (first > low[0])
        add_span(sketch, body, prefix, low, filled(arena, low[0], '9', rest + 1));
    if (first <= last) {
        const char *text = first == last ? format(arena, "\"%s%c\"", prefix, first)
                           : *prefix ? format(arena, "\"%s\" \"%c\"..\"%c\"", prefix, first, last)
                                     : format(arena, "\"%c\"..\"%c\"", first, last);
        for (size_t i = 0; i < rest; i++)
            text = sketch_format(sketch, "%s @digit", text);
        sketch_or(sketch, body, text);
    }
    if (last < high[0])
        add_span(sketch, body, prefix, filled(arena, high[0], '0', rest + 1), high);
}

// NULL when there is none.
static const char *naturals(Sketch *sketch, double low, double high) {
    if (low > high)
        return NULL;
    const char *from = format(sketch->arena, "%.0f", low);
    const char *to = format(sketch->arena, "%.0f", fmin(high, fmax(low, widest)));
    const char *body = NULL;
    for (size_t size = strlen(from); size <= strlen(to); size++)
        add_span(sketch, &body, "",
                 size == strlen(from) ? from : filled(sketch->arena, '1', '0', size),
                 size == strlen(to) ? to : filled(sketch->arena, '9', '9', size));
    return body;
}

const char *bounds_integers(Sketch *sketch, double low, double high) {
    const char *body = naturals(sketch, low > 0 ? ceil(low) : 0, floor(high));
    const char *negatives = naturals(sketch, fmax(1, ceil(-high)), floor(-low));
    if (negatives)
        sketch_or(sketch, &body, format(sketch->arena, "\"-\" (%s)", negatives));
    return body;
}

static const char *fractions(Sketch *sketch, const char *low, const char *high);

// `lead`, and then digits; or, where the low bound allows it, `bare` alone.
static const char *with_fractions(Sketch *sketch, const char *bare, const char *lead,
                                  const char *low, const char *high) {
    const char *body = *low ? NULL : bare;
    sketch_or(sketch, &body, format(sketch->arena, "%s (%s)", lead, fractions(sketch, low, high)));
    return body;
}

static void add_digits(Sketch *sketch, const char **body, int first, int last, const char *low,
                       const char *high) {
    const char *lead = first == last ? format(sketch->arena, "\"%c\"", first)
                                     : format(sketch->arena, "\"%c\"..\"%c\"", first, last);
    if (first <= last)
        sketch_or(sketch, body, with_fractions(sketch, lead, lead, low, high));
}

// The digits after a point, from `low` to `high`. Neither ends in 0, and a NULL `high` is no bound.
static const char *fractions(Sketch *sketch, const char *low, const char *high) {
    if (!*low && !high)
        return sketch_format(sketch, "@digits");
    if (!*low && !*high)
        return "\"0\"";
    int first = *low ? *low++ : '0';
    int last = !high ? '9' : *high ? *high++ : '0';
    const char *body = NULL;
    add_digits(sketch, &body, first, first, low, first == last ? high : NULL);
    add_digits(sketch, &body, first + 1, last - 1, "", NULL);
    if (first < last)
        add_digits(sketch, &body, last, last, "", high);
    return body;
}

// The fewest digits after the point that read back as the value.
static const char *fraction_of(Arena *arena, double value) {
    enum { MOST_DIGITS = 25 };
    const char *text = "";
    for (int digits = 1; digits <= MOST_DIGITS && value != floor(value); digits++) {
        text = format(arena, "%.*f", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    Str digits = str_of(*text ? strchr(text, '.') + 1 : "");
    while (str_ends_with(digits, STR("0")))
        digits.size--;
    return str_terminated(arena, digits);
}

static const char *with_whole(Sketch *sketch, double whole, const char *low, const char *high) {
    return with_fractions(sketch, format(sketch->arena, "\"%.0f\"", whole),
                          format(sketch->arena, "\"%.0f.\"", whole), low, high);
}

static const char *magnitudes(Sketch *sketch, double low, double high) {
    high = fmin(high, fmax(low, widest));
    const char *from = fraction_of(sketch->arena, low);
    const char *to = fraction_of(sketch->arena, high);
    bool is_narrow = floor(low) == floor(high);
    const char *body = with_whole(sketch, floor(low), from, is_narrow ? to : NULL);
    const char *between = naturals(sketch, floor(low) + 1, floor(high) - 1);
    if (between && !is_narrow)
        sketch_or(sketch, &body, sketch_format(sketch, "(%s) @fraction", between));
    if (!is_narrow)
        sketch_or(sketch, &body, with_whole(sketch, floor(high), "", to));
    // As value_write spells what is below 0.0001.
    if (low == 0 && high >= 1e-4)
        sketch_or(sketch, &body, sketch_format(sketch, "@nonzero @fraction \"e-0\" \"5\"..\"9\""));
    return body;
}

const char *bounds_reals(Sketch *sketch, double low, double high) {
    const char *body = high >= 0 ? magnitudes(sketch, low > 0 ? low : 0, fabs(high)) : NULL;
    if (low < 0)
        sketch_or(
            sketch, &body,
            format(sketch->arena, "\"-\" (%s)", magnitudes(sketch, high < 0 ? -high : 0, -low)));
    return body;
}
