// Brzozowski's derivatives. Unions and intersections are kept sorted and without repeats, so an
// expression has finitely many, and matching runs an automaton that is built as it is needed.
#include "explain/isla/regular.h"

#include "text/encoding.h"

enum { FAR = 1 << 20, LONGEST_REPAIR = 4096, RAW_BYTE = 0xDC00 };

typedef enum { NOTHING, EMPTY, RANGE, CONCAT, UNION, INTER, COMPLEMENT, LOOP } FormKind;

// What makes an expression itself. It has no padding.
typedef struct {
    const Regular *a, *b;
    uint32_t low, high;
    uint64_t kind;
} Form;

struct Regular {
    Form form;
    size_t number;
    bool takes_empty;
    size_t shortest; // no match has fewer characters
};

uint32_t character_next(Str *rest) {
    uint32_t code;
    size_t size = utf8_decode(*rest, &code);
    if (!size)
        code = RAW_BYTE | (uint8_t)rest->data[0];
    *rest = str_from(*rest, MAX(size, 1));
    return code;
}

static size_t shortest_of(Form form) {
    switch ((FormKind)form.kind) {
    case NOTHING: return FAR;
    case EMPTY: return 0;
    case RANGE: return 1;
    case CONCAT: return form.a->shortest + form.b->shortest;
    case UNION: return MIN(form.a->shortest, form.b->shortest);
    case INTER: return MAX(form.a->shortest, form.b->shortest);
    case COMPLEMENT: return form.a->takes_empty;
    case LOOP: break;
    }
    return form.a->shortest * form.low;
}

static const Regular *intern(Regulars *regulars, Form form) {
    Regular *regular = map_get(&regulars->made, KEY_OF(form));
    if (regular)
        return regular;
    regular = NEW(regulars->arena, Regular);
    size_t shortest = MIN(shortest_of(form), FAR);
    *regular = (Regular){form, regulars->made.count, shortest == 0, shortest};
    map_put(regulars->arena, &regulars->made, KEY_OF(form), regular);
    return regular;
}

static const Regular *plain(Regulars *regulars, FormKind kind) {
    return intern(regulars, (Form){.kind = kind});
}

static bool is_everything(const Regular *regular) {
    return regular->form.kind == COMPLEMENT && regular->form.a->form.kind == NOTHING;
}

const Regular *regular_range(Regulars *regulars, uint32_t low, uint32_t high) {
    return low > high ? plain(regulars, NOTHING)
                      : intern(regulars, (Form){.low = low, .high = high, .kind = RANGE});
}

const Regular *regular_concat(Regulars *regulars, const Regular *a, const Regular *b) {
    if (a->form.kind == NOTHING || b->form.kind == EMPTY)
        return a;
    if (b->form.kind == NOTHING || a->form.kind == EMPTY)
        return b;
    return intern(regulars, (Form){a, b, .kind = CONCAT});
}

const Regular *regular_text(Regulars *regulars, Str text) {
    uint32_t *codes = NEW_ARRAY(regulars->arena, uint32_t, text.size);
    size_t count = 0;
    while (text.size)
        codes[count++] = character_next(&text);
    const Regular *regular = plain(regulars, EMPTY);
    while (count--)
        regular =
            regular_concat(regulars, regular_range(regulars, codes[count], codes[count]), regular);
    return regular;
}

// Merges two sorted lists of the same kind. A list's rest is its `b`; the newest comes first.
static const Regular *merge(Regulars *regulars, FormKind kind, const Regular *a, const Regular *b) {
    const Regular *first = a->form.kind == kind ? a->form.a : a;
    const Regular *other = b->form.kind == kind ? b->form.a : b;
    if (a == b)
        return a;
    if (first->number < other->number)
        return merge(regulars, kind, b, a);
    const Regular *rest = first == a ? NULL : a->form.b;
    if (first == other)
        return rest ? merge(regulars, kind, rest, b) : b;
    return intern(regulars, (Form){first, rest ? merge(regulars, kind, rest, b) : b, .kind = kind});
}

const Regular *regular_union(Regulars *regulars, const Regular *a, const Regular *b) {
    if (a->form.kind == NOTHING || is_everything(b))
        return b;
    return b->form.kind == NOTHING || is_everything(a) ? a : merge(regulars, UNION, a, b);
}

const Regular *regular_inter(Regulars *regulars, const Regular *a, const Regular *b) {
    if (a->form.kind == NOTHING || is_everything(b))
        return a;
    return b->form.kind == NOTHING || is_everything(a) ? b : merge(regulars, INTER, a, b);
}

const Regular *regular_complement(Regulars *regulars, const Regular *a) {
    return a->form.kind == COMPLEMENT ? a->form.a : intern(regulars, (Form){a, .kind = COMPLEMENT});
}

const Regular *regular_loop(Regulars *regulars, const Regular *a, uint32_t least, uint32_t most) {
    if (least > most)
        return plain(regulars, NOTHING);
    return most ? intern(regulars, (Form){a, NULL, least, most, LOOP}) : plain(regulars, EMPTY);
}

static const Regular *derive(Regulars *regulars, const Regular *regular, uint32_t code);

static const Regular *derive_anew(Regulars *regulars, Form form, uint32_t code) {
    if (!form.a)
        return plain(regulars,
                     form.kind == RANGE && form.low <= code && code <= form.high ? EMPTY : NOTHING);
    const Regular *first = derive(regulars, form.a, code);
    switch ((FormKind)form.kind) {
    case UNION: return regular_union(regulars, first, derive(regulars, form.b, code));
    case INTER: return regular_inter(regulars, first, derive(regulars, form.b, code));
    case COMPLEMENT: return regular_complement(regulars, first);
    case LOOP:
        return regular_concat(regulars, first,
                              regular_loop(regulars, form.a, form.low - (form.low > 0),
                                           form.high - (form.high != REGULAR_UNBOUNDED)));
    default:
        first = regular_concat(regulars, first, form.b);
        return form.a->takes_empty ? regular_union(regulars, first, derive(regulars, form.b, code))
                                   : first;
    }
}

// What must follow the character for the whole to match.
static const Regular *derive(Regulars *regulars, const Regular *regular, uint32_t code) {
    uint64_t key = (uint64_t)regular->number << 32 | code;
    const Regular *known = map_get(&regulars->derivatives, KEY_OF(key));
    if (!known) {
        known = derive_anew(regulars, regular->form, code);
        map_put(regulars->arena, &regulars->derivatives, KEY_OF(key), known);
    }
    return known;
}

bool regular_matches(Regulars *regulars, const Regular *regular, Str text) {
    while (text.size && regular->form.kind != NOTHING)
        regular = derive(regulars, regular, character_next(&text));
    return regular->takes_empty;
}

// Characters that lead nowhere are skipped and counted.
size_t regular_distance(Regulars *regulars, const Regular *regular, Str text) {
    size_t skipped = 0;
    size_t least = regular->shortest;
    while (text.size) {
        const Regular *next = derive(regulars, regular, character_next(&text));
        skipped += next->form.kind == NOTHING;
        regular = next->form.kind == NOTHING ? regular : next;
        least = MIN(least, regular->shortest);
    }
    return skipped + least + !regular->takes_empty;
}

// Appends a character after which a match is still possible, and most often nearer.
static const Regular *extend(Regulars *regulars, Random *random, const Regular *regular,
                             Str alphabet, Buffer *out) {
    bool is_greedy = random_below(random, 6) > 0;
    const Regular *best = NULL;
    Str chosen = {0};
    size_t ties = 0;
    while (alphabet.size) {
        Str before = alphabet;
        const Regular *next = derive(regulars, regular, character_next(&alphabet));
        if (next->form.kind == NOTHING || (is_greedy && best && next->shortest > best->shortest))
            continue;
        if (is_greedy && best && next->shortest < best->shortest)
            ties = 0;
        if (random_below(random, ++ties) == 0) {
            best = next;
            chosen = str_slice(before, 0, before.size - alphabet.size);
        }
    }
    buffer_add(out, chosen);
    return best;
}

// Appends the characters of `text` that keep a match possible.
static const Regular *follow(Regulars *regulars, const Regular *regular, Str text, Buffer *out) {
    while (text.size) {
        Str before = text;
        const Regular *next = derive(regulars, regular, character_next(&text));
        if (next->form.kind != NOTHING) {
            regular = next;
            buffer_add_bytes(out, before.data, before.size - text.size);
        }
    }
    return regular;
}

Str regular_repair(Regulars *regulars, Arena *arena, Random *random, const Regular *regular,
                   Str text, Str alphabet) {
    Buffer out = {.arena = arena};
    size_t cut = random_below(random, 4) ? random_below(random, text.size + 1) : 0;
    regular = follow(regulars, regular, str_slice(text, 0, cut), &out);
    size_t most = out.size + MIN(regular->shortest * 4 + 16, LONGEST_REPAIR);
    size_t start = out.size;
    while (regular && out.size < most && (!regular->takes_empty || !random_below(random, 4)))
        regular = extend(regulars, random, regular, alphabet, &out);
    // The rest of the text may hold what the grammar needs, such as a closing bracket.
    size_t overwritten = random_below(random, 2) ? out.size - start : 0;
    size_t resume = MIN(text.size, cut + overwritten);
    if (regular && random_below(random, 4) &&
        regular_matches(regulars, regular, str_from(text, resume)))
        buffer_add(&out, str_from(text, resume));
    return buffer_str(&out);
}
