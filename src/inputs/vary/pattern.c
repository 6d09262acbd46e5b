// Texts from regular expressions, in the syntax that most languages share. The pattern is read as
// the text is written. Assertions write nothing and any pattern gives some text, so a sample need
// not match.
#include "base/utf8.h"
#include "inputs/vary/vary.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST = 200, MOST_REPEATS = 40, DEEPEST = 12, MOST_GROUPS = 10, MOST_WORK = 4000 };

typedef struct {
    Random *random;
    Buffer out;
    size_t slip_odds; // 0 for none
    size_t work;
    Span groups[MOST_GROUPS]; // in `out`
    const char *pattern;
} Sampler;

static const char any_characters[] = "aab0 1Z-_./x";

static size_t below(Sampler *sampler, size_t bound) {
    return random_below(sampler->random, bound);
}

static bool slips(Sampler *sampler) {
    return sampler->slip_odds && below(sampler, sampler->slip_odds) == 0;
}

static char one_of(Sampler *sampler, const char *characters) {
    return characters[below(sampler, strlen(characters))];
}

// The size of the character, escape, class or group with which a pattern starts.
static size_t atom_size(Str pattern) {
    uint32_t code;
    char first = pattern.data[0];
    if (first == '\\') {
        char next = (char)(pattern.size > 1 ? pattern.data[1] : 0);
        bool has_braces = pattern.size > 2 && pattern.data[2] == '{' && strchr("pPu", next);
        size_t size = has_braces    ? str_before(pattern, "}").size + 1
                      : next == 'x' ? 4
                      : next == 'u' ? 6
                                    : 2;
        return MIN(size, pattern.size);
    }
    if (first != '[' && first != '(')
        return MAX(utf8_decode(pattern, &code), 1);
    size_t at = 1;
    for (size_t depth = 1; at < pattern.size && depth; at++) {
        char byte = pattern.data[at];
        if (byte == '\\' || (first == '(' && byte == '['))
            at += atom_size(str_from(pattern, at)) - 1;
        else
            depth += (size_t)((first == '(' && byte == '(') - (byte == (first == '(' ? ')' : ']')));
    }
    return at;
}

// The characters that an escape stands for, or some of them. NULL for one that is itself.
static const char *escape_class(char letter) {
    static const char *const table[][2] = {
        {"d", "0011234599"}, {"w", "abzAZ09_"}, {"s", "   \t\n"}, {"D", "a -"}, {"W", " -.!"},
        {"S", "ab1-."},      {"n", "\n"},       {"t", "\t"},      {"r", "\r"},  {"f", "\f"},
        {"v", "\v"},         {"p", "aZ"},       {"P", "1 -"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (table[i][0][0] == letter)
            return table[i][1];
    return NULL;
}

static uint32_t code_of(Sampler *sampler, Str atom) {
    uint32_t code = (uint8_t)atom.data[0];
    if (atom.data[0] != '\\' || atom.size == 1) {
        utf8_decode(atom, &code);
        return code;
    }
    const char *class = escape_class(atom.data[1]);
    if (class)
        return (uint8_t)one_of(sampler, class);
    if (atom.size == 2)
        return (uint8_t)atom.data[1];
    Str digits = str_from(atom, 2 + (atom.data[2] == '{'));
    return (uint32_t)strtoul(str_terminated(sampler->out.arena, digits), NULL, 16);
}

typedef struct {
    uint32_t low, high;
} CodeRange;

// Takes one character or range from the inside of a class.
static CodeRange next_range(Sampler *sampler, Str *inside) {
    uint32_t ends[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        size_t size = strchr("[(", inside->data[0]) ? 1 : atom_size(*inside);
        ends[i] = ends[1] = code_of(sampler, str_head(*inside, size));
        *inside = str_from(*inside, size);
        if (i || inside->size < 2 || !str_skip(inside, "-"))
            break;
    }
    return (CodeRange){ends[0], MAX(ends[0], ends[1])};
}

// The ends of a range are likelier than its middle, and a slip goes just beyond one.
static uint32_t from_class(Sampler *sampler, Str inside) {
    bool is_negated = str_skip(&inside, "^");
    bool has_slipped = slips(sampler);
    uint32_t outsider = (uint8_t)one_of(sampler, any_characters);
    bool is_outside = true;
    CodeRange chosen = {outsider, outsider};
    for (size_t seen = 1; inside.size; seen++) {
        CodeRange range = next_range(sampler, &inside);
        is_outside &= outsider < range.low || outsider > range.high;
        chosen = below(sampler, seen) == 0 ? range : chosen;
    }
    if (is_negated && !has_slipped)
        return is_outside ? outsider : '~';
    if (has_slipped && !is_negated)
        return below(sampler, 2) ? outsider : below(sampler, 2) ? chosen.high + 1 : chosen.low - 1;
    size_t way = below(sampler, 4);
    return way == 0   ? chosen.low
           : way == 1 ? chosen.high
                      : chosen.low + (uint32_t)below(sampler, chosen.high - chosen.low + 1);
}

static void write_choice(Sampler *sampler, Str pattern, size_t depth);

static bool is_named(Str group) {
    return str_starts_with_any(group, "(?<|(?P<") && !str_starts_with_any(group, "(?<=|(?<!");
}

static bool captures(Str group) {
    return group.data[0] == '(' && (is_named(group) || !str_starts_with(group, STR("(?")));
}

// Groups count by their opening brackets.
static size_t group_number(const Sampler *sampler, Str group) {
    size_t number = 0;
    for (const char *at = sampler->pattern; at <= group.data; at += 1 + (*at == '\\'))
        number += captures((Str){at, (size_t)(group.data - at) + group.size});
    return number;
}

static void write_group(Sampler *sampler, Str atom, size_t depth) {
    Str inside = str_slice(atom, 1, atom.size - (atom.size > 1 && str_ends_with(atom, STR(")"))));
    if (str_starts_with_any(inside, "?!|?<!|?#|?P="))
        return;
    // What must come next is often what the rest of the pattern does not write.
    if (str_skip(&inside, "?=") || str_skip(&inside, "?<=")) {
        if (below(sampler, 2))
            write_choice(sampler, inside, depth + 1);
        return;
    }
    if (is_named(atom) || !captures(atom))
        inside = str_from(
            inside, MIN(inside.size, str_before(inside, is_named(atom) ? ">" : ":").size + 1));
    uint32_t start = (uint32_t)sampler->out.size;
    write_choice(sampler, inside, depth + 1);
    if (captures(atom) && group_number(sampler, atom) < MOST_GROUPS)
        sampler->groups[group_number(sampler, atom)] = (Span){start, (uint32_t)sampler->out.size};
}

static void write_atom(Sampler *sampler, Str atom, size_t depth) {
    Buffer *out = &sampler->out;
    char first = atom.data[0];
    char escaped = (char)(first == '\\' && atom.size == 2 ? atom.data[1] : 0);
    uint32_t code = 0;
    if (first == '(')
        write_group(sampler, atom, depth);
    else if (first == '[')
        code = from_class(sampler, str_slice(atom, 1, MAX(atom.size - 1, 1)));
    else if (escaped > '0' && escaped <= '9')
        buffer_add(
            out, str_copy(out->arena, span_text(buffer_str(out), sampler->groups[escaped - '0'])));
    else if (first == '.' || slips(sampler))
        code = (uint8_t)one_of(sampler, any_characters);
    else if (first != '^' && first != '$' && !(escaped && strchr("bBAZz", escaped)))
        code = code_of(sampler, atom);
    if (code < 0x80 && isalpha((int)code) && slips(sampler))
        code ^= 'a' ^ 'A';
    if (code)
        utf8_encode(out, code);
}

// Takes the quantifier with which `*rest` starts, if any, and chooses a count by it.
static size_t take_count(Sampler *sampler, Str *rest) {
    size_t low = 1;
    size_t high = 1;
    Str braces = str_before(*rest, "}");
    if (str_skip(rest, "?")) {
        low = 0;
    } else if (str_starts_with_any(*rest, "*|+")) {
        low = rest->data[0] == '+';
        high = 4;
        *rest = str_from(*rest, 1);
    } else if (braces.size > 1 && braces.size < rest->size && braces.data[0] == '{' &&
               strchr("0123456789,", braces.data[1])) {
        char *end;
        low = MIN(strtoul(str_terminated(sampler->out.arena, braces) + 1, &end, 10), MOST_REPEATS);
        high = *end != ',' ? low : end[1] ? strtoul(end + 1, NULL, 10) : low + 3;
        high = MAX(MIN(high, MOST_REPEATS), low);
        *rest = str_from(*rest, braces.size + 1);
    } else {
        return slips(sampler) ? 2 * below(sampler, 2) : 1;
    }
    if (str_starts_with_any(*rest, "?|+"))
        *rest = str_from(*rest, 1);
    if (slips(sampler))
        return low && below(sampler, 2) ? low - 1 : high + 1;
    return below(sampler, 3)   ? low + below(sampler, high - low + 1)
           : below(sampler, 2) ? low
                               : high;
}

static void write_choice(Sampler *sampler, Str pattern, size_t depth) {
    Str chosen = {0};
    size_t seen = 0;
    for (size_t at = 0, start = 0; at <= pattern.size;) {
        bool ends = at == pattern.size || pattern.data[at] == '|';
        if (ends && below(sampler, ++seen) == 0)
            chosen = str_slice(pattern, start, at);
        start = ends ? at + 1 : start;
        at += ends ? 1 : atom_size(str_from(pattern, at));
    }
    while (chosen.size && depth < DEEPEST) {
        Str atom = str_head(chosen, atom_size(chosen));
        chosen = str_from(chosen, atom.size);
        for (size_t count = take_count(sampler, &chosen);
             count > 0 && sampler->out.size < LONGEST && sampler->work++ < MOST_WORK; count--)
            write_atom(sampler, atom, depth);
    }
}

Str pattern_sample(Arena *arena, Random *random, Str pattern, bool slips) {
    Sampler sampler = {
        random, {.arena = arena}, slips ? pattern.size / 2 + 4 : 0, .pattern = pattern.data};
    write_choice(&sampler, pattern, 0);
    return buffer_str(&sampler.out);
}
