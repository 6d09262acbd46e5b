#include "explain/naming.h"

#include "inputs/grammar.h"

#include <string.h>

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

bool place_is_only(const Phrase *place) {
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

const char *place_name(Speaker *speaker, const Phrase *place) {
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

const char *term_name(Speaker *speaker, const Phrase *term) {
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

const char *class_plural(ByteClass class) {
    return class_names[class][1];
}
