// The numbers between two bounds, as BNF. Digits are compared from the left: a number starts with
// the low bound's first digit and goes on no lower, or with the high bound's and goes on no higher,
// or with one between and goes on freely.
#include "inputs/grammar/bnf_writer.h"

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
static void add_span(BnfWriter *bnf, const char **body, const char *prefix, const char *low,
                     const char *high) {
    Arena *arena = bnf->arena;
    size_t rest = strlen(low) - 1;
    if (low[0] == high[0] && rest) {
        add_span(bnf, body, format(arena, "%s%c", prefix, low[0]), low + 1, high + 1);
        return;
    }
    int first = low[0] + !is_all(low + 1, '0');
    int last = high[0] - !is_all(high + 1, '9');
    if (first > low[0])
        add_span(bnf, body, prefix, low, filled(arena, low[0], '9', rest + 1));
    if (first <= last) {
        const char *text = first == last ? format(arena, "\"%s%c\"", prefix, first)
                           : *prefix ? format(arena, "\"%s\" \"%c\"..\"%c\"", prefix, first, last)
                                     : format(arena, "\"%c\"..\"%c\"", first, last);
        for (size_t i = 0; i < rest; i++)
            text = bnf_format(bnf, "%s @digit", text);
        bnf_or(bnf, body, text);
    }
    if (last < high[0])
        add_span(bnf, body, prefix, filled(arena, high[0], '0', rest + 1), high);
}

// NULL when there is none.
static const char *naturals(BnfWriter *bnf, double low, double high) {
    if (low > high)
        return NULL;
    const char *from = format(bnf->arena, "%.0f", low);
    const char *to = format(bnf->arena, "%.0f", fmin(high, fmax(low, widest)));
    const char *body = NULL;
    for (size_t size = strlen(from); size <= strlen(to); size++)
        add_span(bnf, &body, "", size == strlen(from) ? from : filled(bnf->arena, '1', '0', size),
                 size == strlen(to) ? to : filled(bnf->arena, '9', '9', size));
    return body;
}

const char *bounds_integers(BnfWriter *bnf, double low, double high) {
    const char *body = naturals(bnf, low > 0 ? ceil(low) : 0, floor(high));
    const char *negatives = naturals(bnf, fmax(1, ceil(-high)), floor(-low));
    if (negatives)
        bnf_or(bnf, &body, format(bnf->arena, "\"-\" (%s)", negatives));
    return body;
}

static const char *fractions(BnfWriter *bnf, const char *low, const char *high);

// `lead`, and then digits; or, where the low bound allows it, `bare` alone.
static const char *with_fractions(BnfWriter *bnf, const char *bare, const char *lead,
                                  const char *low, const char *high) {
    const char *body = *low ? NULL : bare;
    bnf_or(bnf, &body, format(bnf->arena, "%s (%s)", lead, fractions(bnf, low, high)));
    return body;
}

static void add_digits(BnfWriter *bnf, const char **body, int first, int last, const char *low,
                       const char *high) {
    const char *lead = first == last ? format(bnf->arena, "\"%c\"", first)
                                     : format(bnf->arena, "\"%c\"..\"%c\"", first, last);
    if (first <= last)
        bnf_or(bnf, body, with_fractions(bnf, lead, lead, low, high));
}

// The digits after a point, from `low` to `high`. Neither ends in 0, and a NULL `high` is no bound.
static const char *fractions(BnfWriter *bnf, const char *low, const char *high) {
    if (!*low && !high)
        return bnf_format(bnf, "@digits");
    if (!*low && !*high)
        return "\"0\"";
    int first = *low ? *low++ : '0';
    int last = !high ? '9' : *high ? *high++ : '0';
    const char *body = NULL;
    add_digits(bnf, &body, first, first, low, first == last ? high : NULL);
    add_digits(bnf, &body, first + 1, last - 1, "", NULL);
    if (first < last)
        add_digits(bnf, &body, last, last, "", high);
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

static const char *with_whole(BnfWriter *bnf, double whole, const char *low, const char *high) {
    return with_fractions(bnf, format(bnf->arena, "\"%.0f\"", whole),
                          format(bnf->arena, "\"%.0f.\"", whole), low, high);
}

static const char *magnitudes(BnfWriter *bnf, double low, double high) {
    high = fmin(high, fmax(low, widest));
    const char *from = fraction_of(bnf->arena, low);
    const char *to = fraction_of(bnf->arena, high);
    bool is_narrow = floor(low) == floor(high);
    const char *body = with_whole(bnf, floor(low), from, is_narrow ? to : NULL);
    const char *between = naturals(bnf, floor(low) + 1, floor(high) - 1);
    if (between && !is_narrow)
        bnf_or(bnf, &body, bnf_format(bnf, "(%s) @fraction", between));
    if (!is_narrow)
        bnf_or(bnf, &body, with_whole(bnf, floor(high), "", to));
    // As value_write spells what is below 0.0001.
    if (low == 0 && high >= 1e-4)
        bnf_or(bnf, &body, bnf_format(bnf, "@nonzero @fraction \"e-0\" \"5\"..\"9\""));
    return body;
}

const char *bounds_reals(BnfWriter *bnf, double low, double high) {
    const char *body = high >= 0 ? magnitudes(bnf, low > 0 ? low : 0, fabs(high)) : NULL;
    if (low < 0)
        bnf_or(bnf, &body,
               format(bnf->arena, "\"-\" (%s)", magnitudes(bnf, high < 0 ? -high : 0, -low)));
    return body;
}
