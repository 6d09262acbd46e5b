// Fields are named as in code: "xs[i] < 0 for some i". A grammar's parts are named by their rules:
// "some <operator> is ...", or without the brackets where an input has only one.
#include "explain/english.h"

#include "explain/pattern.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const char *it; // its next mention
    const char *it_again;
    const char *index;   // of it, in a list
    const char *subject; // of the atom before, if the next may go on without it
} Speaker;

static const char *place_name(Speaker *speaker, const Phrase *place);
static const char *term_name(Speaker *speaker, const Phrase *term);

static const char *const class_names[CLASS_COUNT][2] = {
    {"a digit", "digits"},
    {"a capital letter", "capital letters"},
    {"a lower-case letter", "lower-case letters"},
    {"white space", "white space"},
    {"a letter", "letters"},
    {"punctuation", "punctuation"},
    {"a character beyond ASCII", "characters beyond ASCII"},
};

static const char *quoted(Arena *arena, Str text) {
    if (str_is(text, "\""))
        return "'\"'";
    Buffer out = {.arena = arena};
    grammar_quote(&out, text);
    return buffer_str(&out).data;
}

static const char *ordinal(Arena *arena, double index) {
    static const char *const words[] = {"first", "second", "third"};
    return index >= 0 && index <= 2 ? words[(size_t)index]
                                    : format(arena, "number %s", constant_text(arena, index + 1));
}

// Whether it is the one part of its kind that can lie where it does.
static bool place_is_only(const Phrase *place) {
    return place->say == SAY_NTH &&
           phrase_operand(place, 0)->kind->holds[place->kind->index] == HOLDS_ONE;
}

static const char *field_name(Speaker *speaker, const Phrase *place) {
    Arena *arena = speaker->arena;
    const Kind *kind = place->kind;
    const char *from = place_name(speaker, phrase_operand(place, 0));
    if (place->say == SAY_NEXT)
        return format(arena, "%.*s + 1]", (int)strlen(from) - 1, from);
    if (!kind->parent || !kind->parent->parent)
        return kind->name;
    if (kind->member)
        return format(arena, "%s%s", from, kind->name + strlen(kind->parent->name));
    return format(arena, "%s[%s]", from,
                  place->say == SAY_LAST ? "-1" : constant_text(arena, place->number));
}

// As in " of the first <hook>", or nothing for the input.
static const char *where(Speaker *speaker, const char *word, const Phrase *place) {
    return place->say == SAY_INPUT
               ? ""
               : format(speaker->arena, " %s %s", word, place_name(speaker, place));
}

static const char *place_name(Speaker *speaker, const Phrase *place) {
    Arena *arena = speaker->arena;
    if (place->say == SAY_INPUT)
        return "the input";
    if (place->say == SAY_IT) {
        const char *name = speaker->it;
        speaker->it = speaker->it_again;
        return name;
    }
    if (place->kind->shape)
        return field_name(speaker, place);
    const char *name = place->kind->name;
    const Phrase *from = phrase_operand(place, 0);
    if (place->say == SAY_NEXT)
        return format(arena, "the %s%s", name, where(speaker, "after", from));
    if (place_is_only(place) && from->say == SAY_INPUT)
        return format(arena, "%.*s", (int)strlen(name) - 2, name + 1);
    if (place_is_only(place) && from->say == SAY_IT && speaker->it == speaker->it_again)
        return format(arena, "its %s", name);
    if (place_is_only(place))
        return format(arena, "the %s%s", name, where(speaker, "of", from));
    return format(arena, "the %s %s%s",
                  place->say == SAY_LAST ? "last" : ordinal(arena, place->number), name,
                  where(speaker, "of", from));
}

static int tightness(const Phrase *term) {
    return term->say == SAY_PLUS || term->say == SAY_MINUS     ? 1
           : term->say == SAY_TIMES || term->say == SAY_MODULO ? 2
                                                               : 3;
}

static const char *arithmetic_name(Speaker *speaker, const Phrase *term) {
    const char *sides[2];
    for (size_t i = 0; i < 2; i++) {
        const Phrase *side = phrase_operand(term, i);
        sides[i] = term_name(speaker, side);
        if (tightness(side) < tightness(term) + (int)i)
            sides[i] = format(speaker->arena, "(%s)", sides[i]);
    }
    return format(speaker->arena, "%s %s %s", sides[0], say_facts(term->say)->name, sides[1]);
}

static const char *measure_name(Speaker *speaker, const Phrase *term) {
    Arena *arena = speaker->arena;
    const Phrase *place = phrase_operand(term, 0);
    bool is_field = place->kind->shape != NULL;
    switch (term->say) {
    case SAY_LENGTH:
        return format(arena, is_field ? "len(%s)" : "the length of %s", place_name(speaker, place));
    case SAY_COUNT:
        return format(arena, "the number of %s%s", term->kind->name, where(speaker, "in", place));
    case SAY_SUM:
        return is_field ? format(arena, "sum(%s)", place_name(speaker, place))
                        : format(arena, "the sum of all %s%s", term->kind->name,
                                 where(speaker, "in", place));
    case SAY_POSITION:
        return is_field && speaker->index
                   ? speaker->index
                   : format(arena, "the index of %s", place_name(speaker, place));
    case SAY_LEAD: return format(arena, "the text before %s", place_name(speaker, place));
    case SAY_RESULT:
    case SAY_OUTCOME: return format(arena, "the result of %s", place_name(speaker, place));
    default: return place_name(speaker, place);
    }
}

static const char *term_name(Speaker *speaker, const Phrase *term) {
    static const char *const picks[] = {"", "the lowest ", "the highest ", "the nearest to 0 of "};
    Arena *arena = speaker->arena;
    switch (term->say) {
    case SAY_CONSTANT: return constant_text(arena, term->number);
    case SAY_LITERAL: return quoted(arena, term->text);
    case SAY_CLASS: return class_names[(size_t)term->number][0];
    case SAY_ABSOLUTE: return format(arena, "|%s|", term_name(speaker, phrase_operand(term, 0)));
    case SAY_OCCURRENCES:
        return format(arena, "the number of %s in %s", quoted(arena, term->text),
                      term_name(speaker, phrase_operand(term, 0)));
    case SAY_SIGHTED:
    case SAY_SIGHTED_TEXT:
        return format(arena, "%s%.*s at the changed line", picks[(size_t)term->number],
                      STR_ARG(term->text));
    default:
        return term->operands.count == 2 ? arithmetic_name(speaker, term)
                                         : measure_name(speaker, term);
    }
}

static const char *with_article(Arena *arena, const char *name) {
    return format(arena, "%s %s", name[1] && strchr("aeiou", name[1]) ? "an" : "a", name);
}

// Joins a subject to what is said of it.
static const char *sentence(Speaker *speaker, const char *subject, const char *predicate) {
    bool is_omitted = speaker->subject && strcmp(subject, speaker->subject) == 0;
    speaker->subject = str_starts_with(str_of(subject), STR("some ")) ? "it" : subject;
    return is_omitted ? predicate : format(speaker->arena, "%s %s", subject, predicate);
}

static const char *having(Speaker *speaker, const Phrase *place, const char *verb, const Kind *kind,
                          bool is_denied) {
    Arena *arena = speaker->arena;
    const char *thing =
        is_denied ? format(arena, "no %s", kind->name) : with_article(arena, kind->name);
    if (place->say == SAY_INPUT)
        return sentence(speaker, "there is", thing);
    return sentence(speaker, place_name(speaker, place), format(arena, "%s %s", verb, thing));
}

// What some comparisons with a constant are called, as "is even". NULL for others.
static const char *idiom(Speaker *speaker, const Phrase *term, Say say, double bound) {
    Arena *arena = speaker->arena;
    if (term->operands.count == 0)
        return NULL;
    const Phrase *of = phrase_operand(term, 0);
    bool is_equality = say == SAY_EQUAL || say == SAY_UNEQUAL;
    bool is_zero = say_compares(say, 0, bound);
    // Whether it only asks if a count is 0.
    bool splits_at_zero = is_equality ? bound == 0 : is_zero != say_compares(say, 1, bound);
    const char *verb = is_zero ? "is" : "is not";
    if (term->say == SAY_VALUE && of->kind->is_boolean)
        return sentence(speaker, place_name(speaker, of), is_zero ? "is false" : "is true");
    if (term->say == SAY_LENGTH && splits_at_zero)
        return sentence(speaker, place_name(speaker, of), format(arena, "%s empty", verb));
    if (term->say == SAY_COUNT && splits_at_zero)
        return having(speaker, of, "has", term->kind, is_zero);
    if (term->say == SAY_POSITION && splits_at_zero && !of->kind->shape)
        return sentence(speaker, place_name(speaker, of), format(arena, "%s the first", verb));
    if (term->say == SAY_RESULT && is_equality)
        return sentence(speaker, place_name(speaker, of),
                        format(arena, "%s to %s",
                               say == SAY_EQUAL ? "evaluates" : "does not evaluate",
                               constant_text(arena, bound)));
    if (term->say != SAY_MODULO)
        return NULL;
    const Phrase *modulus = phrase_operand(term, 1);
    bool is_constant = modulus->say == SAY_CONSTANT;
    bool is_whole = !term_is_real(term);
    if (is_constant && modulus->number == 2 && is_whole && is_zero != say_compares(say, 1, bound))
        return sentence(speaker, term_name(speaker, of), is_zero ? "is even" : "is odd");
    if (!splits_at_zero || (!is_whole && bound != 0))
        return NULL;
    const char *subject = term_name(speaker, of);
    if (is_constant && modulus->number == 1)
        return sentence(speaker, subject, format(arena, "%s a whole number", verb));
    return sentence(speaker, subject,
                    format(arena, "%s a multiple of %s", verb, term_name(speaker, modulus)));
}

static const char *comparison_text(Speaker *speaker, const Phrase *atom) {
    const Phrase *left = phrase_operand(atom, 0);
    const Phrase *right = phrase_operand(atom, 1);
    const char *text =
        right->say == SAY_CONSTANT ? idiom(speaker, left, atom->say, right->number) : NULL;
    if (text)
        return text;
    speaker->subject = NULL;
    const char *subject = term_name(speaker, left);
    return format(speaker->arena, "%s %s %s", subject, say_facts(atom->say)->name,
                  term_name(speaker, right));
}

// A comparison also fails when its part is absent, so its negation is not the opposite comparison.
static const char *denied_comparison(Speaker *speaker, const Phrase *atom) {
    Arena *arena = speaker->arena;
    const Phrase *left = phrase_operand(atom, 0);
    const Phrase *place = left->say == SAY_VALUE ? phrase_operand(left, 0) : NULL;
    if (!place || !place_is_only(place) || place->kind->shape) {
        speaker->subject = NULL;
        const char *text = format(arena, "not (%s)", comparison_text(speaker, atom));
        speaker->subject = NULL;
        return text;
    }
    const char *subject = place_name(speaker, phrase_operand(place, 0));
    return sentence(speaker, subject,
                    format(arena, "has no %s %s %s", place->kind->name, say_facts(atom->say)->name,
                           term_name(speaker, phrase_operand(atom, 1))));
}

static const char *text_test(Speaker *speaker, const Phrase *atom, bool is_denied) {
    static const char *const verbs[][2] = {
        {"is", "is not"},
        {"contains", "does not contain"},
        {"starts with", "does not start with"},
        {"ends with", "does not end with"},
        {"has only", "has more than"},
        {"matches", "does not match"},
    };
    Arena *arena = speaker->arena;
    const Phrase *text = phrase_operand(atom, 0);
    if (atom->say == SAY_SAME && text->say == SAY_LEAD) {
        const char *part = place_name(speaker, phrase_operand(text, 0));
        return sentence(speaker, part,
                        format(arena, "%s %s", is_denied ? "does not follow" : "follows",
                               term_name(speaker, phrase_operand(atom, 1))));
    }
    const char *subject = term_name(speaker, text);
    const Phrase *other = atom->automaton ? NULL : phrase_operand(atom, 1);
    const Pattern *pattern = other ? NULL : pattern_of(arena, atom->automaton);
    const char *object = pattern ? format(arena, "/%s/", pattern_text(arena, pattern)) : "nothing";
    if (other && atom->say == SAY_SAME && other->say == SAY_LITERAL && other->text.size == 0)
        object = "empty";
    else if (other && atom->say == SAY_CONSISTS && other->say == SAY_CLASS)
        object = class_names[(size_t)other->number][1];
    else if (other)
        object = term_name(speaker, other);
    if (other && atom->say == SAY_SAME && other->say != SAY_LITERAL)
        return sentence(speaker, subject,
                        format(arena, "%s %s", is_denied ? "differs from" : "equals", object));
    return sentence(speaker, subject,
                    format(arena, "%s %s", verbs[atom->say - SAY_SAME][is_denied], object));
}

static const char *presence(Speaker *speaker, const Phrase *place, bool is_denied) {
    const Phrase *from = place->operands.count ? phrase_operand(place, 0) : NULL;
    if (!from || place->kind->shape || place->number > 0)
        return sentence(speaker, place_name(speaker, place),
                        is_denied ? "does not exist" : "exists");
    if (place->say == SAY_NEXT && place->kind == from->kind)
        return sentence(speaker, place_name(speaker, from),
                        is_denied ? "is the last" : "is not the last");
    return having(speaker, from, place->say == SAY_NEXT ? "is followed by" : "has", place->kind,
                  is_denied);
}

static const char *part_test(Speaker *speaker, const Phrase *atom, bool is_denied) {
    Arena *arena = speaker->arena;
    const Phrase *place = phrase_operand(atom, 0);
    if (atom->say == SAY_PRESENT)
        return presence(speaker, place, is_denied);
    const char *subject = place_name(speaker, place);
    if (atom->say == SAY_INSIDE)
        return sentence(speaker, subject,
                        is_denied
                            ? format(arena, "is outside any %s", atom->kind->name)
                            : format(arena, "is inside %s", with_article(arena, atom->kind->name)));
    if (atom->say == SAY_NULL)
        return sentence(speaker, subject, is_denied ? "is not null" : "is null");
    return sentence(speaker, subject,
                    is_denied ? "differs from all earlier ones" : "equals an earlier one");
}

static const char *truth_text(Speaker *speaker, const Phrase *truth, bool is_nested);

// Names an item as "m[i][j]", and gives the indexes as "i, j".
static const char *indexed_name(Speaker *speaker, const Kind *kind, Buffer *indexes) {
    if (!kind->parent || !kind->parent->parent)
        return kind->name;
    const char *outer = indexed_name(speaker, kind->parent, indexes);
    if (kind->member)
        return format(speaker->arena, "%s%s", outer, kind->name + strlen(kind->parent->name));
    speaker->index = format(speaker->arena, "%c", 'i' + (int)((indexes->size + 2) / 3));
    buffer_format(indexes, "%s%s", indexes->size ? ", " : "", speaker->index);
    return format(speaker->arena, "%s[%s]", outer, speaker->index);
}

// Whether it has a value for every item.
static bool is_total(const Phrase *term) {
    const Shape *shape = term->kind ? term->kind->shape : NULL;
    bool is_sure = term->say != SAY_NEXT && term->say != SAY_LAST && !term->needs_subject &&
                   (term->say != SAY_NTH || (shape && term->kind->member)) &&
                   (term->say != SAY_MODULO || phrase_operand(term, 1)->say == SAY_CONSTANT) &&
                   (!shape || (!shape->is_nullable && shape->kind != SHAPE_UNKNOWN));
    array_each (operand, &term->operands)
        is_sure &= is_total(*operand);
    return is_sure;
}

// What holds of an item when `body` does not, if that is no harder to say.
static const Phrase *contrary_of(Arena *arena, const Phrase *body) {
    if (body->say == SAY_NOT)
        return phrase_operand(body, 0);
    if (!say_is_comparison(body->say) || !is_total(body))
        return NULL;
    return phrase_make(arena, (Phrase){say_opposite(body->say), body->operands}, NULL, NULL);
}

static const char *some_text(Speaker *speaker, const Phrase *some, bool is_denied, bool is_nested) {
    Arena *arena = speaker->arena;
    const Phrase *body = phrase_operand(some, 0);
    const char *it = "it";
    Speaker inner = {arena, format(arena, "some %s", some->kind->name), it};
    const char *text;
    speaker->subject = NULL;
    if (some->kind->shape) {
        Buffer indexes = {.arena = arena};
        inner.it = inner.it_again = indexed_name(&inner, some->kind, &indexes);
        const Phrase *contrary = is_denied ? contrary_of(arena, body) : NULL;
        text = truth_text(&inner, contrary ? contrary : body, false);
        text = format(arena, "%s for %s %s", text,
                      contrary    ? "every"
                      : is_denied ? "no"
                                  : "some",
                      buffer_str(&indexes).data);
    } else if (is_denied) {
        inner.it = format(arena, "no %s", some->kind->name);
        text = truth_text(&inner, body, false);
        // "No x is a and is b" would read as two denials.
        if (body->atoms > 1 || !str_starts_with(str_of(text), STR("no "))) {
            inner = (Speaker){arena, it, it};
            text = format(arena, "there is no %s such that %s", some->kind->name,
                          truth_text(&inner, body, false));
        }
    } else {
        text = truth_text(&inner, body, false);
    }
    return is_nested && (body->atoms > 1 || some->kind->shape) ? format(arena, "(%s)", text) : text;
}

// An order comparison, written from its low side to its high side.
typedef struct {
    const Phrase *low, *high;
    const char *sign;
} Step;

static Step step_of(const Phrase *atom) {
    if (!say_is_comparison(atom->say) || atom->say == SAY_EQUAL || atom->say == SAY_UNEQUAL)
        return (Step){0};
    bool is_rising = atom->say < SAY_EQUAL;
    return (Step){phrase_operand(atom, !is_rising), phrase_operand(atom, is_rising),
                  say_facts(is_rising ? atom->say : say_mirrored(atom->say))->name};
}

// The unused operand that goes on from `term`, upwards or downwards; it is then used.
static Step take_step(Phrases *operands, const Phrase *term, bool is_upwards) {
    array_each (operand, operands) {
        Step step = *operand ? step_of(*operand) : (Step){0};
        if (step.sign && term->say != SAY_CONSTANT &&
            (is_upwards ? step.low : step.high)->hash == term->hash) {
            *operand = NULL;
            return step;
        }
    }
    return (Step){0};
}

// Joins `first` and those of `operands` that go on from it, as "y < x < z". NULL when none does.
static const char *chain_text(Speaker *speaker, const Phrase *first, Phrases *operands) {
    Array(Step) steps = {0};
    Step start = step_of(first);
    for (Step step = start; step.sign; step = take_step(operands, step.low, false))
        array_push(speaker->arena, &steps, step);
    size_t below = steps.count;
    for (Step step = start; step.sign && (step = take_step(operands, step.high, true)).sign;)
        array_push(speaker->arena, &steps, step);
    if (steps.count < 2)
        return NULL;
    const char *text = term_name(speaker, steps.items[below - 1].low);
    for (size_t i = 0; i < steps.count; i++) {
        const Step *step = &steps.items[i < below ? below - 1 - i : i];
        text = format(speaker->arena, "%s %s %s", text, step->sign, term_name(speaker, step->high));
    }
    return text;
}

static const char *junction_text(Speaker *speaker, const Phrase *junction, bool is_nested) {
    bool is_and = junction->say == SAY_AND;
    Phrases operands = phrase_members(speaker->arena, junction->say, junction);
    Buffer out = {.arena = speaker->arena};
    size_t count = 0;
    speaker->subject = NULL;
    for (size_t i = 0; i < operands.count; i++) {
        const Phrase *operand = operands.items[i];
        operands.items[i] = NULL;
        if (!operand)
            continue;
        const char *text = is_and ? chain_text(speaker, operand, &operands) : NULL;
        speaker->subject = text ? NULL : speaker->subject;
        text = text ? text : truth_text(speaker, operand, true);
        buffer_format(&out, "%s%s", count++ == 0 ? "" : is_and ? " and " : " or ", text);
    }
    speaker->subject = NULL;
    if (count == 0)
        return is_and ? "always" : "never";
    return format(speaker->arena, is_nested && count > 1 ? "(%s)" : "%s", buffer_str(&out).data);
}

static const char *truth_text(Speaker *speaker, const Phrase *truth, bool is_nested) {
    bool is_denied = truth->say == SAY_NOT;
    const Phrase *atom = is_denied ? phrase_operand(truth, 0) : truth;
    if (is_denied && atom->say <= SAY_NOT)
        return format(speaker->arena, "not (%s)", truth_text(speaker, atom, false));
    if (phrase_is_junction(atom))
        return junction_text(speaker, atom, is_nested);
    if (atom->say == SAY_SOME)
        return some_text(speaker, atom, is_denied, is_nested);
    if (say_is_comparison(atom->say))
        return is_denied ? denied_comparison(speaker, atom) : comparison_text(speaker, atom);
    return atom->say <= SAY_MATCHES ? text_test(speaker, atom, is_denied)
                                    : part_test(speaker, atom, is_denied);
}

const char *english_of(Arena *arena, const Phrase *phrase) {
    Speaker speaker = {arena};
    return say_facts(phrase->say)->sort == 't' ? truth_text(&speaker, phrase, false)
                                               : term_name(&speaker, phrase);
}
