#include "explain/print/smt.h"

#include "explain/predicate/expr.h"

#include <math.h>
#include <string.h>

#define ZEROS "(re.* (str.to_re \"0\"))"
#define DIGITS "(re.* (re.range \"0\" \"9\"))"

bool smt_can_hold(Smt smt, unsigned char low, unsigned char high) {
    array_each (rule, &smt.grammar->rules) {
        if (*rule != smt.rule && !rule_reaches(smt.rule, *rule))
            continue;
        array_each (alternative, &(*rule)->alternatives)
            array_each (term, alternative)
                for (size_t i = 0; !term->rule && i < term->text.size; i++)
                    if ((unsigned char)term->text.data[i] >= low &&
                        (unsigned char)term->text.data[i] <= high)
                        return true;
    }
    return false;
}

const char *smt_string(Arena *arena, Str text) {
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if ((byte < ' ' && byte != '\n' && byte != '\t' && byte != '\r') || byte > '~' ||
            byte == '\\')
            return NULL;
    }
    Buffer out = {.arena = arena};
    grammar_quote(&out, text);
    return buffer_str(&out).data;
}

const char *smt_word(Arena *arena, Str text) {
    const char *string = smt_string(arena, text);
    return string ? format(arena, "(str.to_re %s)", string) : NULL;
}

static const char *byte_string(Arena *arena, size_t byte) {
    return smt_string(arena, (Str){&(char){(char)byte}, 1});
}

// The checker's re.all stops at the end of a line.
const char *smt_anything(Smt smt) {
    return smt_can_hold(smt, '\n', '\n')
               ? "(re.++ re.all (re.* (re.++ (str.to_re \"\\n\") re.all)))"
               : "re.all";
}

static const char *joined(Arena *arena, const char *name, const char *a, const char *b) {
    return a && b ? format(arena, "(%s %s %s)", name, a, b) : NULL;
}

// The checker puts both ends into a character class unescaped.
static const char *range_text(Arena *arena, size_t first, size_t last) {
    const char *low = byte_string(arena, first);
    if (first == last)
        return low ? format(arena, "(str.to_re %s)", low) : NULL;
    if (first == '^')
        return joined(arena, "re.union", range_text(arena, first, first),
                      range_text(arena, first + 1, last));
    return last == ']' ? NULL : joined(arena, "re.range", low, byte_string(arena, last));
}

// The checker has no complement, so a set is a union of ranges in ASCII.
static const char *set_text(Smt smt, const bool *has) {
    if ((has[0] && smt_can_hold(smt, 0, '\t' - 1)) ||
        (has[0xFF] && smt_can_hold(smt, '~' + 1, 0xFF)))
        return NULL;
    const char *all = NULL;
    for (size_t first = '\t', last; first <= '~'; first = last + 1) {
        for (last = first; has[first] && last < '~' && has[last + 1];)
            last++;
        if (!has[first] || !smt_can_hold(smt, (unsigned char)first, (unsigned char)last))
            continue;
        const char *range = range_text(smt.arena, first, last);
        if (!range)
            return NULL;
        all = all ? joined(smt.arena, "re.union", all, range) : range;
    }
    return all;
}

const char *smt_class(Smt smt, ByteClass class) {
    bool has[256];
    for (size_t byte = 0; byte < 256; byte++)
        has[byte] = byte_class_has(class, (char)byte);
    return set_text(smt, has);
}

const char *smt_pattern(Smt smt, const RegexTree *pattern) {
    if (pattern->kind == REGEX_EMPTY)
        return "(str.to_re \"\")";
    if (regex_tree_is_anything(pattern))
        return smt_anything(smt);
    if (pattern->kind == REGEX_SET)
        return set_text(smt, pattern->has);
    const char *first = smt_pattern(smt, pattern->first);
    if (pattern->kind == REGEX_STAR)
        return first ? format(smt.arena, "(re.* %s)", first) : NULL;
    return joined(smt.arena, pattern->kind == REGEX_CONCAT ? "re.++" : "re.union", first,
                  smt_pattern(smt, pattern->second));
}

// In ASCII, the signs and the point lie just before the 0.
const char *smt_zero(Smt smt) {
    return smt_can_hold(smt, 'E', 'e') ? "(re.++ (re.* (re.range \"+\" \"0\")) (re.opt (re.++ "
                                         "(re.range \"E\" \"e\") re.all)))"
                                       : "(re.* (re.range \"+\" \"0\"))";
}

// Its sign and whole part, and in `fraction` the digits after the point.
static const char *numeral_start(Arena *arena, double number, const char **fraction) {
    const char *text = constant_text(arena, fabs(number));
    size_t whole = strcspn(text, ".");
    *fraction = text[whole] ? text + whole + 1 : "";
    return format(arena, "%s " ZEROS " (str.to_re \"%.*s\")",
                  number < 0 ? "(str.to_re \"-\")" : "(re.opt (str.to_re \"+\"))",
                  text[0] == '0' ? 0 : (int)whole, text);
}

const char *smt_numeral(Arena *arena, double number) {
    const char *fraction;
    const char *start = numeral_start(arena, number, &fraction);
    const char *rest = format(arena, "(re.++ (str.to_re \".%s\") " ZEROS ")", fraction);
    return format(arena, *fraction ? "(re.++ %s %s)" : "(re.++ %s (re.opt %s))", start, rest);
}

static const char *fractions_beyond(Arena *arena, const char *digits) {
    if (!*digits)
        return "(re.++ " ZEROS " (re.range \"1\" \"9\") " DIGITS ")";
    const char *same = format(arena, "(re.++ (str.to_re \"%c\") %s)", *digits,
                              fractions_beyond(arena, digits + 1));
    return *digits == '9'
               ? same
               : format(arena, "(re.union (re.++ (re.range \"%c\" \"9\") " DIGITS ") %s)",
                        *digits + 1, same);
}

const char *smt_numeral_beyond(Arena *arena, double number) {
    const char *fraction;
    const char *start = numeral_start(arena, number, &fraction);
    return format(arena, "(re.++ %s (str.to_re \".\") %s)", start,
                  fractions_beyond(arena, fraction));
}
