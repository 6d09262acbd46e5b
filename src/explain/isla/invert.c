// Works a term backwards: from the value that it should have, to a text for one of its variables.
// Each function says whether it found an input that is in the grammar.
#include "explain/isla/evaluate.h"
#include "explain/isla/value.h"

enum { MOST_TRIES = 6, LONGEST_PERIOD = 12, LONGEST_STRETCH = 1 << 16 };

typedef struct {
    IslaEvaluator *eval;
    Arena *arena;
    Random *random;
    Str text; // the new input
} Inverter;

static size_t below(const Inverter *inverter, size_t bound) {
    return random_below(inverter->random, bound);
}

static IslaValue value_of(const Inverter *inverter, const IslaClause *clause) {
    return isla_value(inverter->eval, clause);
}

// The index of a random kid that depends on a tree. The clause must have one.
static size_t movable_kid(const Inverter *inverter, const IslaClause *clause) {
    for (;;) {
        size_t index = below(inverter, clause->kids.count);
        if (clause->kids.items[index]->has_tree)
            return index;
    }
}

static bool set_variable(Inverter *inverter, const IslaVariable *variable, Str text) {
    const IslaEvaluator *eval = inverter->eval;
    const GrammarPlace *place = &eval->places.items[eval->slots[variable->slot]];
    if (!grammar_parse_as(eval->grammar, inverter->arena, variable->rule, text).tree)
        return false;
    inverter->text = str_splice(inverter->arena, eval->places.items[0].tree->text, place->offset,
                                place->offset + place->tree->text.size, text);
    return true;
}

static bool invert_number(Inverter *inverter, const IslaClause *clause, IslaInteger target);
static bool invert_text(Inverter *inverter, const IslaClause *clause, Str target);

// The other parts keep their sizes, so the part takes what lies in its own position.
static bool invert_concatenation(Inverter *inverter, const IslaClause *clause, Str target) {
    size_t index = movable_kid(inverter, clause);
    size_t before = 0;
    size_t after = 0;
    for (size_t i = 0; i < clause->kids.count; i++)
        *(i < index ? &before : &after) +=
            i == index ? 0 : value_of(inverter, clause->kids.items[i]).text.size;
    size_t start = MIN(before, target.size);
    return invert_text(inverter, clause->kids.items[index],
                       str_slice(target, start, target.size - MIN(after, target.size - start)));
}

static bool invert_part(Inverter *inverter, const IslaClause *clause, Str target) {
    Str whole = value_of(inverter, clause->kids.items[0]).text;
    size_t start = string_part(whole, 0, value_of(inverter, clause->kids.items[1]).number).size;
    size_t end = MIN(whole.size, start + value_of(inverter, clause).text.size);
    return invert_text(inverter, clause->kids.items[0],
                       str_splice(inverter->arena, whole, start, end, target));
}

static bool invert_text(Inverter *inverter, const IslaClause *clause, Str target) {
    IslaInteger number;
    if (!clause->has_tree)
        return false;
    switch (clause->operation) {
    case IS_VARIABLE: return set_variable(inverter, clause->variable, target);
    case IS_CONCAT: return invert_concatenation(inverter, clause, target);
    case IS_AT:
    case IS_SUBSTRING: return invert_part(inverter, clause, target);
    case IS_REPLACE:
    case IS_REPLACE_ALL: return invert_text(inverter, clause->kids.items[0], target);
    case IS_FROM_INT:
        return integer_read(target, &number) &&
               invert_number(inverter, clause->kids.items[0], number);
    default: return false;
    }
}

// Cuts a stretch out, or repeats one, as a list allows whatever its items are.
static Str resized(const Inverter *inverter, Str text, size_t size) {
    if (size <= text.size) {
        size_t start = below(inverter, size + 1);
        return str_splice(inverter->arena, text, start, start + text.size - size, STR(""));
    }
    size_t start = below(inverter, text.size);
    size_t period =
        below(inverter, 2) ? 1 : 1 + below(inverter, MIN(text.size - start, LONGEST_PERIOD));
    Buffer more = {.arena = inverter->arena};
    while (more.size + period <= size - text.size)
        buffer_add(&more, str_slice(text, start, start + period));
    return str_splice(inverter->arena, text, start, start, buffer_str(&more));
}

static bool invert_length(Inverter *inverter, const IslaClause *string, IslaInteger target) {
    Str text = value_of(inverter, string).text;
    return text.size && target >= 0 && target <= LONGEST_STRETCH &&
           invert_text(inverter, string, resized(inverter, text, (size_t)target));
}

// Keeps a fraction, or zeros in front, where the grammar wants them.
static bool invert_numeral(Inverter *inverter, const IslaClause *string, IslaInteger target) {
    Str digits = integer_write(inverter->arena, target);
    Str old = value_of(inverter, string).text;
    size_t point = str_find(old, STR("."));
    if (point != STR_NOT_FOUND &&
        invert_text(inverter, string, str_splice(inverter->arena, old, 0, point, digits)))
        return true;
    if (invert_text(inverter, string, digits))
        return true;
    while (target >= 0 && digits.size < MIN(old.size, 40))
        digits = str_splice(inverter->arena, digits, 0, 0, STR("0"));
    return invert_text(inverter, string, digits);
}

static bool invert_arithmetic(Inverter *inverter, const IslaClause *clause, IslaInteger target) {
    size_t index = movable_kid(inverter, clause);
    IslaInteger own = value_of(inverter, clause->kids.items[index]).number;
    IslaInteger other = value_of(inverter, clause->kids.items[!index]).number;
    IslaInteger wanted = 0;
    bool is_known = true;
    switch (clause->operation) {
    case IS_ADD: integer_apply(IS_SUBTRACT, target, other, &wanted); break;
    case IS_SUBTRACT: integer_apply(index ? IS_SUBTRACT : IS_ADD, other, target, &wanted); break;
    case IS_MULTIPLY:
        is_known = integer_apply(IS_DIV, target, other, &wanted);
        // A product is met exactly only when the other factor divides it.
        for (IslaInteger factor = 2 + below(inverter, 50);
             is_known && target % other && factor < 2000; factor++)
            if (target % factor == 0 && clause->kids.items[!index]->has_tree)
                return invert_number(inverter, clause->kids.items[!index], factor);
        wanted += is_known && target % other && below(inverter, 2);
        break;
    case IS_DIV:
        is_known = integer_apply(index ? IS_DIV : IS_MULTIPLY, other, target, &wanted);
        break;
    default:
        is_known = index || integer_apply(IS_MOD, own, other, &wanted);
        wanted = index ? other - target : own - wanted + target;
    }
    return is_known && invert_number(inverter, clause->kids.items[index], wanted);
}

static bool invert_number(Inverter *inverter, const IslaClause *clause, IslaInteger target) {
    if (!clause->has_tree)
        return false;
    const IslaClause *first = clause->kids.items[0];
    switch (clause->operation) {
    case IS_ADD ... IS_MOD: return invert_arithmetic(inverter, clause, target);
    case IS_ABS: return invert_number(inverter, first, below(inverter, 2) ? target : -target);
    case IS_LENGTH: return invert_length(inverter, first, target);
    case IS_TO_INT: return invert_numeral(inverter, first, target);
    case IS_TO_CODE: return invert_text(inverter, first, string_of_code(inverter->arena, target));
    default: return false;
    }
}

// Half are on the boundary; the rest lie beyond it, at any scale up to the bound's own.
static IslaInteger margin(const Inverter *inverter, IslaInteger bound) {
    IslaInteger scale = 10 + ((bound < 0 ? -bound : bound) >> below(inverter, 12));
    return below(inverter, 2) ? 0 : below(inverter, (size_t)MIN(scale, INT64_MAX));
}

static bool invert_comparison(Inverter *inverter, const IslaClause *atom, bool wanted) {
    size_t index = movable_kid(inverter, atom);
    IslaValue other = value_of(inverter, atom->kids.items[!index]);
    const IslaClause *own = atom->kids.items[index];
    IslaOperation operation = atom->operation;
    if (own->sort == SORT_STRING)
        return wanted && invert_text(inverter, own, other.text);
    // Two equations in two variables are met by going halfway, and then mending the other.
    if (operation == IS_EQUAL && wanted)
        return invert_number(inverter, own,
                             below(inverter, 4)
                                 ? other.number
                                 : (other.number + value_of(inverter, own).number) / 2);
    bool is_strict = (operation == IS_LESS || operation == IS_GREATER) == wanted;
    bool goes_down = operation == IS_EQUAL ? below(inverter, 2)
                                           : ((operation <= IS_AT_MOST) == wanted) == (index == 0);
    IslaInteger step = is_strict + margin(inverter, other.number);
    return invert_number(inverter, own, other.number + (goes_down ? -step : step));
}

static bool invert_containment(Inverter *inverter, const IslaClause *atom, bool wanted) {
    IslaOperation operation = atom->operation;
    const IslaClause *whole = atom->kids.items[operation != IS_CONTAINS];
    const IslaClause *piece = atom->kids.items[operation == IS_CONTAINS];
    Str text = value_of(inverter, whole).text;
    Str part = value_of(inverter, piece).text;
    if (!wanted) {
        size_t at = operation == IS_SUFFIX ? text.size - part.size : str_find(text, part);
        return part.size && at <= text.size &&
               invert_text(inverter, whole,
                           str_splice(inverter->arena, text, at, at + part.size, STR("")));
    }
    bool moves_piece = piece->has_tree && (!whole->has_tree || below(inverter, 2));
    size_t size = below(inverter, 1 + (moves_piece ? text.size : MIN(text.size, part.size + 2)));
    size_t start = operation == IS_PREFIX   ? 0
                   : operation == IS_SUFFIX ? text.size - size
                                            : below(inverter, text.size - size + 1);
    if (moves_piece)
        return invert_text(inverter, piece, str_slice(text, start, start + size));
    return invert_text(inverter, whole,
                       str_splice(inverter->arena, text, start, start + size, part));
}

// The distinct characters of the rules that one of a term's variables reaches.
static Str alphabet_of(const Inverter *inverter, const IslaClause *clause) {
    while (clause->kids.count && !clause->binder)
        clause = clause->kids.items[movable_kid(inverter, clause)];
    const GrammarRule *top =
        clause->variable ? clause->variable->rule : inverter->eval->grammar->start;
    Buffer alphabet = {.arena = inverter->arena};
    Map seen = {0};
    array_each (rule, &inverter->eval->grammar->rules)
        for (size_t i = 0;
             (*rule == top || rule_reaches(top, *rule)) && i < (*rule)->alternatives.count; i++)
            array_each (term, &(*rule)->alternatives.items[i])
                for (Str rest = term->text; rest.size;) {
                    Str character = string_part(rest, 0, 1);
                    if (map_add(inverter->arena, &seen, character))
                        buffer_add(&alphabet, character);
                    rest = str_from(rest, character.size);
                }
    return buffer_str(&alphabet);
}

static bool invert_regular(Inverter *inverter, const IslaClause *atom, bool wanted) {
    const IslaClause *string = atom->kids.items[0];
    Regulars *regulars = &inverter->eval->cache->regulars;
    const Regular *regular = value_of(inverter, atom->kids.items[1]).regular;
    if (!regular || !string->has_tree)
        return false;
    return invert_text(inverter, string,
                       regular_repair(regulars, inverter->arena, inverter->random,
                                      wanted ? regular : regular_complement(regulars, regular),
                                      value_of(inverter, string).text,
                                      alphabet_of(inverter, string)));
}

static bool invert_atom(Inverter *inverter, const IslaClause *atom, bool wanted) {
    switch (atom->operation) {
    case IS_EQUAL ... IS_AT_LEAST: return invert_comparison(inverter, atom, wanted);
    case IS_PREFIX ... IS_CONTAINS: return invert_containment(inverter, atom, wanted);
    case IS_IN_RE: return invert_regular(inverter, atom, wanted);
    case IS_COUNT: {
        size_t within = inverter->eval->slots[atom->kids.items[0]->variable->slot];
        return invert_number(inverter, atom->kids.items[2],
                             isla_places(inverter->eval, atom->rule, within).count + !wanted);
    }
    default: return false;
    }
}

bool isla_invert(IslaEvaluator *eval, Random *random, const IslaClause *atom, bool wanted,
                 Str *text) {
    Inverter inverter = {eval, eval->arena, random};
    for (size_t tries = 0; tries < MOST_TRIES; tries++)
        if (invert_atom(&inverter, atom, wanted)) {
            *text = inverter.text;
            return true;
        }
    return false;
}
