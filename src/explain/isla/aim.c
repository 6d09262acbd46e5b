// Works a term backwards: from the value that it should have, to a text for one of its variables.
// Each function says whether it found an input that is in the grammar.
#include "explain/isla/trial.h"
#include "explain/isla/value.h"

enum { MOST_TRIES = 6, LONGEST_PERIOD = 12, LONGEST_STRETCH = 1 << 16 };

typedef struct {
    Trial *trial;
    Arena *arena;
    Random *random;
    Str text; // the new input
} Aim;

static size_t below(const Aim *aim, size_t bound) {
    return random_below(aim->random, bound);
}

static Meaning value_of(const Aim *aim, const Clause *clause) {
    return trial_value(aim->trial, clause);
}

// The index of a random kid that depends on a tree. The clause must have one.
static size_t movable_kid(const Aim *aim, const Clause *clause) {
    for (;;) {
        size_t index = below(aim, clause->kids.count);
        if (clause->kids.items[index]->has_tree)
            return index;
    }
}

static bool set_variable(Aim *aim, const Variable *variable, Str text) {
    const Trial *trial = aim->trial;
    const Place *place = &trial->places.items[trial->slots[variable->slot]];
    if (!grammar_parse_as(trial->grammar, aim->arena, variable->rule, text).tree)
        return false;
    aim->text = text_splice(aim->arena, trial->places.items[0].tree->text, place->offset,
                            place->offset + place->tree->text.size, text);
    return true;
}

static bool aim_number(Aim *aim, const Clause *clause, Integer target);
static bool aim_text(Aim *aim, const Clause *clause, Str target);

// The other parts keep their sizes, so the part takes what lies in its own position.
static bool aim_concatenation(Aim *aim, const Clause *clause, Str target) {
    size_t index = movable_kid(aim, clause);
    size_t before = 0;
    size_t after = 0;
    for (size_t i = 0; i < clause->kids.count; i++)
        *(i < index ? &before : &after) +=
            i == index ? 0 : value_of(aim, clause->kids.items[i]).text.size;
    size_t start = MIN(before, target.size);
    return aim_text(aim, clause->kids.items[index],
                    str_slice(target, start, target.size - MIN(after, target.size - start)));
}

static bool aim_part(Aim *aim, const Clause *clause, Str target) {
    Str whole = value_of(aim, clause->kids.items[0]).text;
    size_t start = string_part(whole, 0, value_of(aim, clause->kids.items[1]).number).size;
    size_t end = MIN(whole.size, start + value_of(aim, clause).text.size);
    return aim_text(aim, clause->kids.items[0], text_splice(aim->arena, whole, start, end, target));
}

static bool aim_text(Aim *aim, const Clause *clause, Str target) {
    Integer number;
    if (!clause->has_tree)
        return false;
    switch (clause->operation) {
    case IS_VARIABLE: return set_variable(aim, clause->variable, target);
    case IS_CONCAT: return aim_concatenation(aim, clause, target);
    case IS_AT:
    case IS_SUBSTRING: return aim_part(aim, clause, target);
    case IS_REPLACE:
    case IS_REPLACE_ALL: return aim_text(aim, clause->kids.items[0], target);
    case IS_FROM_INT:
        return integer_read(target, &number) && aim_number(aim, clause->kids.items[0], number);
    default: return false;
    }
}

// Cuts a stretch out, or repeats one, as a list allows whatever its items are.
static Str resized(const Aim *aim, Str text, size_t size) {
    if (size <= text.size) {
        size_t start = below(aim, size + 1);
        return text_splice(aim->arena, text, start, start + text.size - size, STR(""));
    }
    size_t start = below(aim, text.size);
    size_t period = below(aim, 2) ? 1 : 1 + below(aim, MIN(text.size - start, LONGEST_PERIOD));
    Buffer more = {.arena = aim->arena};
    while (more.size + period <= size - text.size)
        buffer_add(&more, str_slice(text, start, start + period));
    return text_splice(aim->arena, text, start, start, buffer_str(&more));
}

static bool aim_length(Aim *aim, const Clause *string, Integer target) {
    Str text = value_of(aim, string).text;
    return text.size && target >= 0 && target <= LONGEST_STRETCH &&
           aim_text(aim, string, resized(aim, text, (size_t)target));
}

// Keeps a fraction, or zeros in front, where the grammar wants them.
static bool aim_numeral(Aim *aim, const Clause *string, Integer target) {
    Str digits = integer_write(aim->arena, target);
    Str old = value_of(aim, string).text;
    size_t point = str_find(old, STR("."));
    if (point != STR_NOT_FOUND &&
        aim_text(aim, string, text_splice(aim->arena, old, 0, point, digits)))
        return true;
    if (aim_text(aim, string, digits))
        return true;
    while (target >= 0 && digits.size < MIN(old.size, 40))
        digits = text_splice(aim->arena, digits, 0, 0, STR("0"));
    return aim_text(aim, string, digits);
}

static bool aim_arithmetic(Aim *aim, const Clause *clause, Integer target) {
    size_t index = movable_kid(aim, clause);
    Integer own = value_of(aim, clause->kids.items[index]).number;
    Integer other = value_of(aim, clause->kids.items[!index]).number;
    Integer wanted = 0;
    bool is_known = true;
    switch (clause->operation) {
    case IS_ADD: integer_apply(IS_SUBTRACT, target, other, &wanted); break;
    case IS_SUBTRACT: integer_apply(index ? IS_SUBTRACT : IS_ADD, other, target, &wanted); break;
    case IS_MULTIPLY:
        is_known = integer_apply(IS_DIV, target, other, &wanted);
        // A product is met exactly only when the other factor divides it.
        for (Integer factor = 2 + below(aim, 50); is_known && target % other && factor < 2000;
             factor++)
            if (target % factor == 0 && clause->kids.items[!index]->has_tree)
                return aim_number(aim, clause->kids.items[!index], factor);
        wanted += is_known && target % other && below(aim, 2);
        break;
    case IS_DIV:
        is_known = integer_apply(index ? IS_DIV : IS_MULTIPLY, other, target, &wanted);
        break;
    default:
        is_known = index || integer_apply(IS_MOD, own, other, &wanted);
        wanted = index ? other - target : own - wanted + target;
    }
    return is_known && aim_number(aim, clause->kids.items[index], wanted);
}

static bool aim_number(Aim *aim, const Clause *clause, Integer target) {
    if (!clause->has_tree)
        return false;
    const Clause *first = clause->kids.items[0];
    switch (clause->operation) {
    case IS_ADD ... IS_MOD: return aim_arithmetic(aim, clause, target);
    case IS_ABS: return aim_number(aim, first, below(aim, 2) ? target : -target);
    case IS_LENGTH: return aim_length(aim, first, target);
    case IS_TO_INT: return aim_numeral(aim, first, target);
    case IS_TO_CODE: return aim_text(aim, first, string_of_code(aim->arena, target));
    default: return false;
    }
}

// Half are on the boundary; the rest lie beyond it, at any scale up to the bound's own.
static Integer margin(const Aim *aim, Integer bound) {
    Integer scale = 10 + ((bound < 0 ? -bound : bound) >> below(aim, 12));
    return below(aim, 2) ? 0 : below(aim, (size_t)MIN(scale, INT64_MAX));
}

static bool aim_comparison(Aim *aim, const Clause *atom, bool wanted) {
    size_t index = movable_kid(aim, atom);
    Meaning other = value_of(aim, atom->kids.items[!index]);
    const Clause *own = atom->kids.items[index];
    Operation operation = atom->operation;
    if (own->sort == SORT_STRING)
        return wanted && aim_text(aim, own, other.text);
    // Two equations in two variables are met by going halfway, and then mending the other.
    if (operation == IS_EQUAL && wanted)
        return aim_number(aim, own,
                          below(aim, 4) ? other.number
                                        : (other.number + value_of(aim, own).number) / 2);
    bool is_strict = (operation == IS_LESS || operation == IS_GREATER) == wanted;
    bool goes_down = operation == IS_EQUAL ? below(aim, 2)
                                           : ((operation <= IS_AT_MOST) == wanted) == (index == 0);
    Integer step = is_strict + margin(aim, other.number);
    return aim_number(aim, own, other.number + (goes_down ? -step : step));
}

static bool aim_containment(Aim *aim, const Clause *atom, bool wanted) {
    Operation operation = atom->operation;
    const Clause *whole = atom->kids.items[operation != IS_CONTAINS];
    const Clause *piece = atom->kids.items[operation == IS_CONTAINS];
    Str text = value_of(aim, whole).text;
    Str part = value_of(aim, piece).text;
    if (!wanted) {
        size_t at = operation == IS_SUFFIX ? text.size - part.size : str_find(text, part);
        return part.size && at <= text.size &&
               aim_text(aim, whole, text_splice(aim->arena, text, at, at + part.size, STR("")));
    }
    bool moves_piece = piece->has_tree && (!whole->has_tree || below(aim, 2));
    size_t size = below(aim, 1 + (moves_piece ? text.size : MIN(text.size, part.size + 2)));
    size_t start = operation == IS_PREFIX   ? 0
                   : operation == IS_SUFFIX ? text.size - size
                                            : below(aim, text.size - size + 1);
    if (moves_piece)
        return aim_text(aim, piece, str_slice(text, start, start + size));
    return aim_text(aim, whole, text_splice(aim->arena, text, start, start + size, part));
}

// The distinct characters of the rules that one of a term's variables reaches.
static Str alphabet_of(const Aim *aim, const Clause *clause) {
    while (clause->kids.count && !clause->binder)
        clause = clause->kids.items[movable_kid(aim, clause)];
    const Rule *top = clause->variable ? clause->variable->rule : aim->trial->grammar->start;
    Buffer alphabet = {.arena = aim->arena};
    Map seen = {0};
    array_each (rule, &aim->trial->grammar->rules)
        for (size_t i = 0;
             (*rule == top || rule_reaches(top, *rule)) && i < (*rule)->alternatives.count; i++)
            array_each (term, &(*rule)->alternatives.items[i])
                for (Str rest = term->text; rest.size;) {
                    Str character = string_part(rest, 0, 1);
                    if (map_add(aim->arena, &seen, character))
                        buffer_add(&alphabet, character);
                    rest = str_from(rest, character.size);
                }
    return buffer_str(&alphabet);
}

static bool aim_regular(Aim *aim, const Clause *atom, bool wanted) {
    const Clause *string = atom->kids.items[0];
    Regulars *regulars = &aim->trial->memory->regulars;
    const Regular *regular = value_of(aim, atom->kids.items[1]).regular;
    if (!regular || !string->has_tree)
        return false;
    return aim_text(aim, string,
                    regular_repair(regulars, aim->arena, aim->random,
                                   wanted ? regular : regular_complement(regulars, regular),
                                   value_of(aim, string).text, alphabet_of(aim, string)));
}

static bool aim_atom(Aim *aim, const Clause *atom, bool wanted) {
    switch (atom->operation) {
    case IS_EQUAL ... IS_AT_LEAST: return aim_comparison(aim, atom, wanted);
    case IS_PREFIX ... IS_CONTAINS: return aim_containment(aim, atom, wanted);
    case IS_IN_RE: return aim_regular(aim, atom, wanted);
    case IS_COUNT: {
        size_t within = aim->trial->slots[atom->kids.items[0]->variable->slot];
        return aim_number(aim, atom->kids.items[2],
                          trial_places(aim->trial, atom->rule, within).count + !wanted);
    }
    default: return false;
    }
}

bool trial_aim(Trial *trial, Random *random, const Clause *atom, bool wanted, Str *text) {
    Aim aim = {trial, trial->arena, random};
    for (size_t tries = 0; tries < MOST_TRIES; tries++)
        if (aim_atom(&aim, atom, wanted)) {
            *text = aim.text;
            return true;
        }
    return false;
}
