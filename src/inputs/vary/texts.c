// A text is varied by its tokens, which are its runs of letters, its runs of digits and each other
// character, so that most of what made it valid stays.
#include "base/utf8.h"
#include "inputs/vary/vary.h"

#include <ctype.h>

enum { ODD_TABLE, NUMERAL_TABLE, SCRIPT_TABLE, LONGEST_PIECE = 6 };

typedef struct {
    Varier *varier;
    const VaryPlace *place;
    Str text;
} TextEdit;

static size_t below(const TextEdit *edit, size_t bound) {
    return bound ? random_below(edit->varier->random, bound) : 0;
}

static int class_of(char byte) {
    return isdigit((uint8_t)byte) ? 1 : isalpha((uint8_t)byte) || (byte & 0x80) ? 2 : 0;
}

static Span token_at(Str text, size_t at) {
    if (at >= text.size)
        return (Span){(uint32_t)text.size, (uint32_t)text.size};
    Span span = {(uint32_t)at, (uint32_t)at + 1};
    int class = class_of(text.data[at]);
    while (class && span.start > 0 && class_of(text.data[span.start - 1]) == class)
        span.start--;
    while (class && span.end < text.size && class_of(text.data[span.end]) == class)
        span.end++;
    return span;
}

// One token, and at times a few.
static Span pick_tokens(const TextEdit *edit, Str text) {
    Span span = token_at(text, below(edit, text.size));
    for (size_t more = below(edit, 2) ? 0 : below(edit, LONGEST_PIECE); more > 0; more--)
        span.end = token_at(text, span.end).end;
    return span;
}

static Span pick_character(const TextEdit *edit, Str text) {
    size_t at = utf8_round_down(text, below(edit, text.size));
    return (Span){(uint32_t)at, (uint32_t)utf8_round_up(text, at + 1)};
}

// An empty span: at an end, between tokens, or anywhere.
static Span pick_gap(const TextEdit *edit) {
    size_t way = below(edit, 6);
    uint32_t at = way == 0   ? 0
                  : way == 1 ? (uint32_t)edit->text.size
                  : way == 2 ? pick_character(edit, edit->text).start
                             : pick_tokens(edit, edit->text).end;
    return (Span){at, at};
}

static Str replaced(const TextEdit *edit, Span span, Str with) {
    return str_splice(edit->varier->arena, edit->text, span.start, span.end, with);
}

// Puts a piece between tokens, in place of some, or in place of all.
static Str put(const TextEdit *edit, Str piece) {
    size_t way = below(edit, 6);
    return way == 0
               ? piece
               : replaced(edit, way < 3 ? pick_tokens(edit, edit->text) : pick_gap(edit), piece);
}

// All of a text, a few of its tokens, or one character.
static Str piece_of(const TextEdit *edit, Str text) {
    size_t way = below(edit, 5);
    return way < 2
               ? text
               : span_text(text, way == 2 ? pick_character(edit, text) : pick_tokens(edit, text));
}

// What this place held in another call, or another place holds in this one.
static Str known_text(const TextEdit *edit) {
    Values seen = edit->place->shape->seen;
    Strs texts = edit->varier->texts;
    Inputs examples = edit->varier->domain->examples;
    const Value *other = seen.count ? &seen.items[below(edit, seen.count)] : NULL;
    if (!other && examples.count && !edit->varier->domain->is_arguments)
        other = &examples.items[below(edit, examples.count)].value;
    if (other && other->kind == edit->place->value->kind && (texts.count == 0 || below(edit, 3)))
        return other->text;
    return texts.count ? texts.items[below(edit, texts.count)] : edit->text;
}

Span text_digits(Str text, size_t from) {
    while (from < text.size && !isdigit((uint8_t)text.data[from]))
        from++;
    return token_at(text, from);
}

static Span pick_digits(const TextEdit *edit) {
    Span chosen = {0};
    size_t seen = 0;
    for (Span span = text_digits(edit->text, 0); span.end > span.start;
         span = text_digits(edit->text, span.end))
        chosen = below(edit, ++seen) == 0 ? span : chosen;
    return chosen;
}

static Str with_near_number(const TextEdit *edit, Span span) {
    Varier *varier = edit->varier;
    Value own = value_integer(0);
    double number;
    value_parse_number(span_text(edit->text, span), &own);
    value_number(&own, &number);
    size_t way = below(edit, 4);
    if (way == 0 || (way == 1 && !vary_code_number(varier, &number)))
        number = (double)(below(edit, 2) ? below(edit, 13) : 0);
    else
        number += (double)below(edit, 3) - (number >= 1);
    int width = edit->text.data[span.start] == '0' ? (int)(span.end - span.start) : 0;
    return replaced(edit, span, str_of(format(varier->arena, "%0*.15g", width, number)));
}

// Other ways to write a number, in which "$" is its own digits.
static Str with_numeral(const TextEdit *edit, Span span) {
    static const char *const forms[] = {"$.5", "$e3",    "0",       "-$",   "0$",   " $",  "+$",
                                        "",    "0x$",    "$ ",      "00$",  "$.",   ".$",  "$.0",
                                        "1_$", "$,5",    "$a",      "100",  "255",  "256", "-0",
                                        "0b1", "\u0663", "$\u00b2", "1e-7", "0.001"};
    static const char *const large[] = {"1000",
                                        "65536",
                                        "$000",
                                        "2147483648",
                                        "4294967296",
                                        "9007199254740993",
                                        "$00000000000000000000"};
    Varier *varier = edit->varier;
    const char *name = edit->place->name;
    bool is_large = (varier->reach == VARY_FAR || vary_one_in(varier, 6)) &&
                    vary_ceiling(varier, name) > UINT32_MAX;
    const char *form = is_large ? large[below(edit, COUNT_OF(large))]
                                : forms[vary_turn(varier, name, NUMERAL_TABLE, COUNT_OF(forms))];
    return replaced(
        edit, span,
        str_replace(varier->arena, str_of(form), STR("$"), span_text(edit->text, span)));
}

static Str with_other_case(const TextEdit *edit) {
    Str text = edit->text;
    size_t way = below(edit, 3);
    Span span = way == 0   ? (Span){0, (uint32_t)text.size}
                : way == 1 ? pick_tokens(edit, text)
                           : pick_character(edit, text);
    Buffer out = {.arena = edit->varier->arena};
    bool has_lower = false;
    for (size_t at = span.start; at < span.end; at++)
        has_lower |= islower((uint8_t)text.data[at]) != 0;
    for (size_t at = span.start; at < span.end; at++)
        buffer_add_byte(&out, (char)(has_lower ? toupper : tolower)((uint8_t)text.data[at]));
    return replaced(edit, span, buffer_str(&out));
}

// Letters whose cases, widths or encodings break the rules that English ones keep.
static Str with_other_script(const TextEdit *edit) {
    static const char *const letters[] = {"\u00df", "\u00e9", "\u4e2d\u6587", "\U0001f600",
                                          "\u0130", "\u00a0", "e\u0301",      "\u03a3",
                                          "\u00c9", "\u0663", "\ufb01",       "\u0416\u0436",
                                          "\uff21", "\u200b", "\u05d0",       "\u2028"};
    static const Str bytes[] = {{"\xff", 1}, {"\x80", 1}, {"\x7f", 1}, {"\x01", 1}, {"", 1}};
    const InputClues *clues = edit->varier->domain->clues;
    bool is_bytes = edit->place->value->kind == VALUE_BYTES;
    if ((is_bytes || (clues && clues->has_static_types)) && below(edit, 2))
        return put(edit, bytes[below(edit, COUNT_OF(bytes) - !is_bytes)]);
    return put(
        edit,
        str_of(
            letters[vary_turn(edit->varier, edit->place->name, SCRIPT_TABLE, COUNT_OF(letters))]));
}

// In these, "$" is the text or a part of it.
static Str with_oddity(const TextEdit *edit) {
    static const char *const forms[] = {
        "",    " $",   "$ ",  " ",    "$\n", "$\t$", "\\$", "$\\", "-$",  "$$",        "\"$\"",
        "$/",  "/$",   "$.",  "$\n$", "($)", "%$",   "$,",  "[$]", "<$>", "__proto__", "$\r\n",
        "'$'", "$  $", "{$}", "_$",   "$=",  "//$",  "$;",  "\n$", "$:",  "toString"};
    Varier *varier = edit->varier;
    Span span =
        below(edit, 2) ? (Span){0, (uint32_t)edit->text.size} : pick_tokens(edit, edit->text);
    const char *form = forms[vary_turn(varier, edit->place->name, ODD_TABLE, COUNT_OF(forms))];
    return replaced(
        edit, span,
        str_replace(varier->arena, str_of(form), STR("$"), span_text(edit->text, span)));
}

// Each use of one mark becomes another that is often taken for it, as a path's separators are.
static Str with_other_separator(const TextEdit *edit) {
    static const char *const pairs[][2] = {{"/", "\\"}, {"\n", "\r\n"}, {" ", "\t"}, {" ", "  "},
                                           {",", ", "}, {",", ";"},     {".", ","},  {"-", "_"},
                                           {"\"", "'"}, {"=", " = "},   {"/", "//"}};
    Str text = edit->text;
    size_t seen = 0;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (str_contains(edit->text, str_of(pairs[i][0])) && below(edit, ++seen) == 0)
            text = str_replace(edit->varier->arena, edit->text, str_of(pairs[i][0]),
                               str_of(pairs[i][1]));
    return seen ? text : with_oddity(edit);
}

Str text_resized(Varier *varier, Str text, size_t size) {
    TextEdit edit = {varier, NULL, text};
    if (size <= text.size)
        return str_head(text, utf8_round_down(text, size));
    Span span = below(&edit, 2) ? pick_tokens(&edit, text) : (Span){0, (uint32_t)text.size};
    Str part = text.size ? span_text(text, span) : STR("a");
    Buffer more = {.arena = varier->arena};
    while (more.size + part.size <= size - text.size)
        buffer_add(&more, part);
    while (more.size < size - text.size)
        buffer_add_byte(&more, (char)(part.data[0] & 0x80 ? 'a' : part.data[0]));
    return replaced(&edit, (Span){span.end, span.end}, buffer_str(&more));
}

static Str lengthened(const TextEdit *edit) {
    size_t size = vary_long_length(edit->varier, edit->place->name, true);
    size_t room = edit->place->shape->longest;
    return size ? text_resized(edit->varier, edit->text, room ? MIN(size, room) : size)
                : edit->text;
}

static Str rearranged(const TextEdit *edit) {
    Str text = edit->text;
    Span span = pick_tokens(edit, text);
    Str other = known_text(edit);
    switch (below(edit, 7)) {
    case 0: return replaced(edit, pick_character(edit, text), STR(""));
    case 1:
    case 2: return replaced(edit, span, STR(""));
    case 3: return replaced(edit, (Span){span.end, span.end}, span_text(text, span));
    case 4: return below(edit, 2) ? str_head(text, span.end) : str_from(text, span.start);
    case 5: return put(edit, span_text(text, pick_character(edit, text)));
    default:
        span.end = (uint32_t)text.size;
        return replaced(edit, span, str_from(other, pick_tokens(edit, other).start));
    }
}

static Str varied_nearby(const TextEdit *edit) {
    Varier *varier = edit->varier;
    Span digits = pick_digits(edit);
    size_t way = below(edit, 10);
    double length;
    if (way < 2 && digits.end)
        return with_near_number(edit, digits);
    Str word = way >= 2 && way < 6 ? vary_code_text(varier) : STR("");
    if (word.size)
        return put(edit, below(edit, 3) ? word : piece_of(edit, word));
    if (way == 8 && varier->texts.count && below(edit, 2))
        return varier->texts.items[below(edit, varier->texts.count)];
    if (way == 6 || way == 2)
        return put(edit, piece_of(edit, known_text(edit)));
    if (way == 7 && below(edit, 2) && vary_code_number(varier, &length) && length >= 0 &&
        length <= MIN(UINT16_MAX / 16, vary_ceiling(varier, edit->place->name)))
        return text_resized(varier, edit->text, (size_t)length + below(edit, 2));
    return rearranged(edit);
}

static Str varied(const TextEdit *edit) {
    static const char marks[] = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ \t\n0aZ";
    VaryReach reach = edit->varier->reach;
    Span digits = pick_digits(edit);
    if (reach == VARY_NEAR)
        return varied_nearby(edit);
    if (digits.end && vary_one_in(edit->varier, reach == VARY_FAR ? 3 : 5))
        return with_numeral(edit, digits);
    size_t way = below(edit, reach == VARY_FAR ? 5 : 24);
    if (way == 10 || way == 11)
        return with_other_separator(edit);
    return way < 1 || (reach == VARY_FAR && way == 4) ? lengthened(edit)
           : way < 3                                  ? with_other_script(edit)
           : way < 5                                  ? with_other_case(edit)
           : way < 8                                  ? with_oddity(edit)
           : way < 10 ? put(edit, (Str){&marks[below(edit, sizeof marks - 1)], 1})
                      : varied_nearby(edit);
}

void vary_text(Varier *varier, const VaryPlace *place) {
    const Domain *domain = varier->domain;
    Str text = varied(&(TextEdit){varier, place, place->value->text});
    // A program's fields lie on one line, and so does a declared string.
    if (domain->are_declared || (!domain->is_arguments && domain->fields.count))
        text = str_replace(varier->arena, str_replace(varier->arena, text, STR("\n"), STR(" ")),
                           STR("\r"), STR(" "));
    if (place->value->kind == VALUE_TEXT)
        text = str_replace(varier->arena, text, (Str){"", 1}, STR(""));
    place->value->text = text;
}
