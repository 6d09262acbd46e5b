#include "explain/steer.h"

#include <math.h>
#include <stdio.h>

enum { MOST_STEPS = 12, BODY_STEPS = 4, PATTERN_EDITS = 8 };

double number_beside(double number, bool is_real, bool is_upwards) {
    if (!is_real)
        return is_upwards ? floor(number) + 1 : ceil(number) - 1;
    double step = number == 0 ? 1e-12 : pow(10, floor(log10(fabs(number))) - 6);
    char text[32];
    snprintf(text, sizeof text, "%.12g", is_upwards ? number + step : number - step);
    return strtod(text, NULL);
}

// The part, or else NULL and an input that is nearer to having it.
static const Part *reach(Scene *scene, const Phrase *place, const View **nearer) {
    const Part *part = scene_part(scene, place);
    if (part || place->operands.count == 0)
        return part;
    const View *view = scene->view;
    const Part *from = reach(scene, phrase_operand(place, 0), nearer);
    if (from && place->say == SAY_NEXT)
        from = &view->parts.items[from->datum ? from->parent : 0];
    if (from)
        *nearer = rewrite_adding(scene->writer, view, from, place->kind);
    return NULL;
}

static const Part *pick(Scene *scene, Parts parts) {
    return parts.count ? parts.items[random_below(scene->writer->random, parts.count)] : NULL;
}

// Changes something a little above a part, which may remove it.
static const View *disturb(Scene *scene, const Part *part) {
    const View *view = scene->view;
    do
        part = &view->parts.items[part->parent];
    while (part != view->parts.items && writer_chance(scene->writer, 2));
    return rewrite_within(scene->writer, view, part);
}

static const View *remove_text(Scene *scene, const Part *part, Str needle) {
    size_t at = str_find(part->text, needle);
    if (at == STR_NOT_FOUND)
        return NULL;
    Str rest = text_splice(scene->writer->arena, part->text, at, at + needle.size, STR(""));
    return rewrite_text(scene->writer, scene->view, part, rest);
}

static const View *aim_measure(Scene *scene, const Phrase *term, const Part *part, double target) {
    Writer *writer = scene->writer;
    const View *view = scene->view;
    if (term->say == SAY_VALUE)
        return rewrite_number(writer, view, part, target);
    if (term->say == SAY_LENGTH)
        return rewrite_length(writer, view, part, target);
    if (term->say == SAY_RESULT)
        return rewrite_text(writer, view, part, str_of(constant_text(writer->arena, target)));
    if (term->say == SAY_POSITION)
        return NULL;
    double lack = target - scene_number(scene, term);
    if (term->say == SAY_OCCURRENCES)
        return lack > 0 ? rewrite_inserting(writer, view, part, term->text)
                        : remove_text(scene, part, term->text);
    const Part *item = pick(scene, view_parts(view, term->kind, part));
    if (!item || (term->say == SAY_COUNT && lack > 0))
        return rewrite_adding(writer, view, part, term->kind);
    return term->say == SAY_SUM ? rewrite_number(writer, view, item, item->number + lack)
                                : disturb(scene, item);
}

static const View *aim_arithmetic(Scene *scene, const Phrase *term, double target) {
    const Phrase *a = phrase_operand(term, 0);
    const Phrase *b = phrase_operand(term, 1);
    double left = scene_number(scene, a);
    double right = scene_number(scene, b);
    if (isnan(left) || isnan(right))
        return steer_number(scene, isnan(left) ? a : b, target);
    if (term->say == SAY_MODULO)
        return right == 0
                   ? steer_number(scene, b, 2)
                   : steer_number(scene, a, floor(left / fabs(right)) * fabs(right) + target);
    bool moves_left = writer_chance(scene->writer, 2);
    double other = moves_left ? right : left;
    if (term->say == SAY_TIMES && other == 0)
        return steer_number(scene, moves_left ? b : a, 1);
    double value = term->say == SAY_PLUS    ? target - other
                   : term->say == SAY_TIMES ? target / other
                   : moves_left             ? target + other
                                            : other - target;
    return steer_number(scene, moves_left ? a : b, value);
}

const View *steer_number(Scene *scene, const Phrase *term, double target) {
    if (term->say == SAY_CONSTANT || term->say == SAY_SIGHTED)
        return NULL;
    if (term->say == SAY_ABSOLUTE)
        return steer_number(scene, phrase_operand(term, 0),
                            writer_chance(scene->writer, 2) ? target : -target);
    if (term->operands.count == 2)
        return aim_arithmetic(scene, term, target);
    const Phrase *place = phrase_operand(term, 0);
    if (term->say == SAY_OCCURRENCES && place->say != SAY_TEXT)
        return NULL;
    const View *nearer = NULL;
    const Part *part =
        reach(scene, place->say == SAY_TEXT ? phrase_operand(place, 0) : place, &nearer);
    return part ? aim_measure(scene, term, part, target) : nearer;
}

// A value that stands to `bound` as `say` says: right at it half of the time, else some way off.
static double value_for(Writer *writer, Say say, double bound, bool is_real) {
    if (say == SAY_UNEQUAL)
        say = writer_chance(writer, 2) ? SAY_LESS : SAY_GREATER;
    bool is_upwards = say > SAY_EQUAL;
    bool is_strict = say == SAY_LESS || say == SAY_GREATER;
    if (say == SAY_EQUAL || writer_chance(writer, 2))
        return is_strict ? number_beside(bound, is_real, is_upwards) : bound;
    size_t reach = (size_t)2 << random_below(writer->random, 7);
    double distance = (double)(1 + random_below(writer->random, reach));
    distance /= is_real && writer_chance(writer, 2) ? 8 : 1;
    return is_upwards ? bound + distance : bound - distance;
}

static const View *step_comparison(Scene *scene, const Phrase *atom, bool wanted) {
    Say say = wanted ? atom->say : say_opposite(atom->say);
    size_t side = phrase_operand(atom, 1)->say != SAY_CONSTANT && writer_chance(scene->writer, 2);
    const Phrase *term = phrase_operand(atom, side);
    double bound = scene_number(scene, phrase_operand(atom, !side));
    if (isnan(bound))
        return steer_number(scene, phrase_operand(atom, !side), 0);
    say = side ? say_mirrored(say) : say;
    bool is_real = term_is_real(term) && !writer_chance(scene->writer, 3);
    return steer_number(scene, term, value_for(scene->writer, say, bound, is_real));
}

static Str random_member(Writer *writer, ByteClass class) {
    if (class == CLASS_NON_ASCII)
        return STR("\xC3\xA9");
    char *byte = NEW(writer->arena, char);
    do
        *byte = (char)('\t' + random_below(writer->random, '~' - '\t' + 1));
    while (!byte_class_has(class, *byte) || (*byte > '\n' && *byte < ' '));
    return (Str){byte, 1};
}

// At times a single byte gives way to one like it, which shows whether its class is what matters.
static Str needle_for(Scene *scene, const Phrase *needle) {
    if (needle->say == SAY_CLASS)
        return random_member(scene->writer, (ByteClass)needle->number);
    Str text = scene_text(scene, needle);
    for (ByteClass class = 0; text.size == 1 && class < CLASS_LETTER; class ++)
        if (byte_class_has(class, text.data[0]) && writer_chance(scene->writer, 4))
            return random_member(scene->writer, class);
    return text;
}

// One that some state does not treat as it does most bytes.
static Str telling_byte(Writer *writer, const Automaton *automaton) {
    char *byte = NEW(writer->arena, char);
    size_t seen = 0;
    size_t chosen = 0;
    for (size_t symbol = 1; symbol < automaton->symbols; symbol++) {
        bool is_telling = false;
        for (size_t state = 0; state < automaton->states; state++)
            is_telling |= automaton->next[state][symbol] != automaton->next[state][0];
        chosen = is_telling && writer_chance(writer, ++seen) ? symbol : chosen;
    }
    seen = 0;
    for (size_t code = '\t'; code <= '~'; code++)
        if (automaton->symbol_of[code] == chosen && writer_chance(writer, ++seen))
            *byte = (char)code;
    return (Str){byte, 1};
}

// A wrong move shows only on a text that has several telling bytes close together.
static const View *step_pattern(Scene *scene, const Phrase *atom, const Part *part) {
    Writer *writer = scene->writer;
    Scene edited = *scene;
    for (size_t i = 1 + random_below(writer->random, PATTERN_EDITS); part && i > 0; i--) {
        const View *next =
            rewrite_inserting(writer, edited.view, part, telling_byte(writer, atom->automaton));
        edited.view = next ? next : edited.view;
        part = edited.it ? NULL : scene_part(&edited, phrase_operand(phrase_operand(atom, 0), 0));
    }
    return edited.view == scene->view ? NULL : edited.view;
}

static const View *put_needle(Scene *scene, Say say, const Part *part, Str needle) {
    Writer *writer = scene->writer;
    const View *view = scene->view;
    if (say == SAY_SAME || say == SAY_CONSISTS)
        return rewrite_text(writer, view, part, needle);
    // With a grammar, text fits more easily into one of the parts within.
    size_t index = (size_t)(part - view->parts.items);
    if (say == SAY_CONTAINS) {
        size_t inner =
            writer_chance(writer, 2) ? random_below(writer->random, part->end - index) : 0;
        return rewrite_inserting(writer, view, part + inner, needle);
    }
    size_t at = say == SAY_STARTS ? 0 : part->text.size;
    return rewrite_text(writer, view, part, text_splice(writer->arena, part->text, at, at, needle));
}

static const View *step_text(Scene *scene, const Phrase *atom, bool wanted) {
    Writer *writer = scene->writer;
    const Phrase *text = phrase_operand(atom, 0);
    const View *changed = NULL;
    const Part *part =
        text->operands.count ? reach(scene, phrase_operand(text, 0), &changed) : NULL;
    if (!part)
        return changed;
    if (text->say == SAY_LEAD)
        return disturb(scene, part);
    if (atom->automaton)
        return part->text.data ? step_pattern(scene, atom, part) : NULL;
    Str needle = needle_for(scene, phrase_operand(atom, 1));
    if (needle.data && part->text.data && wanted)
        changed = put_needle(scene, atom->say, part, needle);
    else if (needle.size > 0 && part->text.data && writer_chance(writer, 2))
        changed = remove_text(scene, part,
                              (Str){needle.data + random_below(writer->random, needle.size), 1});
    return changed ? changed : rewrite_within(writer, scene->view, part);
}

static const View *step_part(Scene *scene, const Phrase *atom, bool wanted) {
    const View *view = scene->view;
    const View *nearer = NULL;
    const Part *part = reach(scene, phrase_operand(atom, 0), &nearer);
    if (!part)
        return nearer;
    if (atom->say == SAY_NULL && wanted)
        return rewrite_null(scene->writer, view, part);
    if (atom->say == SAY_REPEATS && wanted) {
        const Part *other = pick(scene, view_parts(view, part->kind, view->parts.items));
        return other->text.data ? rewrite_text(scene->writer, view, part, other->text)
                                : rewrite_number(scene->writer, view, part, other->number);
    }
    return atom->say == SAY_PRESENT || atom->say == SAY_INSIDE
               ? disturb(scene, part)
               : rewrite_within(scene->writer, view, part);
}

static const View *step(Scene *scene, const Phrase *truth, bool wanted);

// To make it false, one of the parts that make it true is changed; to make it true, any part is.
static const View *step_some(Scene *scene, const Phrase *some, bool wanted) {
    const Phrase *body = phrase_operand(some, 0);
    Scene inner = *scene;
    const View *view = scene->view;
    Parts parts = view_parts(view, some->kind, view->parts.items);
    if (parts.count == 0 || (wanted && writer_chance(scene->writer, 6)))
        return rewrite_adding(scene->writer, view, view->parts.items, some->kind);
    size_t rank = random_below(scene->writer->random, parts.count);
    for (size_t i = 0; !wanted && i < parts.count; i++) {
        inner.it = parts.items[rank = (rank + 1) % parts.count];
        if (scene_holds(&inner, body))
            break;
    }
    const View *changed = NULL;
    for (size_t i = 0; i < BODY_STEPS && rank < parts.count; i++) {
        inner.it = parts.items[rank];
        if (scene_holds(&inner, body) == wanted)
            break;
        const View *next = step(&inner, body, wanted);
        if (!next)
            continue;
        inner.view = changed = next;
        parts = view_parts(next, some->kind, next->parts.items);
    }
    return changed;
}

static const View *step(Scene *scene, const Phrase *truth, bool wanted) {
    if (phrase_is_junction(truth)) {
        const Phrase *chosen = NULL;
        size_t wrong = 0;
        array_each (operand, &truth->operands)
            if (scene_holds(scene, *operand) != wanted && writer_chance(scene->writer, ++wrong))
                chosen = *operand;
        return chosen ? step(scene, chosen, wanted) : NULL;
    }
    if (truth->say == SAY_NOT)
        return step(scene, phrase_operand(truth, 0), !wanted);
    if (truth->say == SAY_SOME)
        return step_some(scene, truth, wanted);
    if (say_is_comparison(truth->say))
        return step_comparison(scene, truth, wanted);
    return truth->say <= SAY_MATCHES ? step_text(scene, truth, wanted)
                                     : step_part(scene, truth, wanted);
}

const View *steer_step(Writer *writer, const View *view, const Phrase *truth, bool wanted) {
    return step(&(Scene){view, writer}, truth, wanted);
}

const View *steer(Writer *writer, const View *view, const Phrase *truth, bool wanted) {
    for (size_t i = 0; view && !writer->error; i++) {
        if (steer_holds(writer, view, truth) == wanted)
            return view;
        if (i == MOST_STEPS)
            break;
        const View *next =
            writer_chance(writer, 6) ? NULL : steer_step(writer, view, truth, wanted);
        next = next ? next : rewrite_mutate(writer, view);
        view = next ? next : view;
    }
    return NULL;
}
