#include "explain/scene.h"

#include <assert.h>
#include <math.h>

const Part *scene_part(Scene *scene, const Phrase *place) {
    if (place->say == SAY_INPUT)
        return scene->view->parts.items;
    if (place->say == SAY_IT)
        return scene->it;
    const Part *from = scene_part(scene, phrase_operand(place, 0));
    if (!from)
        return NULL;
    if (place->say == SAY_NEXT)
        return view_next(scene->view, place->kind, from);
    Parts parts = view_parts(scene->view, place->kind, from);
    size_t index = place->say == SAY_LAST ? parts.count - 1 : (size_t)place->number;
    return index < parts.count ? parts.items[index] : NULL;
}

static const Comparison *ask_subject(Scene *scene, Input input) {
    const Comparison *comparison = NULL;
    Writer *writer = scene->writer;
    if (!writer->error)
        writer->error = writer->subject->compare(writer->subject->context, input, &comparison);
    return !writer->error && comparison->is_valid ? comparison : NULL;
}

static const Behaviour *run_on_part(Scene *scene, const Phrase *place) {
    const Part *part = scene_part(scene, place);
    // To say that the whole input gives a certain result would explain nothing.
    bool is_proper = part && part->text.data && part->text.size < scene->view->input.text.size;
    const Comparison *comparison = is_proper ? ask_subject(scene, input_of_text(part->text)) : NULL;
    return comparison && comparison->old.kind == BEHAVIOUR_RETURNS ? &comparison->old : NULL;
}

static const Value *sighted(Scene *scene, Str name) {
    const Comparison *comparison = ask_subject(scene, scene->view->input);
    for (size_t i = 0; comparison && i < comparison->sightings.count; i++)
        if (str_is(name, comparison->sightings.items[i].name))
            return &comparison->sightings.items[i].value;
    return NULL;
}

static double sighted_number(Scene *scene, Str name, Pick pick) {
    const Comparison *comparison = ask_subject(scene, scene->view->input);
    double best = NAN;
    for (size_t i = 0; comparison && i < comparison->sightings.count; i++) {
        const Sighting *sighting = &comparison->sightings.items[i];
        double number = str_is(name, sighting->name) ? view_number_of(&sighting->value) : NAN;
        if (isnan(best) || (pick == PICK_LOWEST && number < best) ||
            (pick == PICK_HIGHEST && number > best) ||
            (pick == PICK_SMALLEST && fabs(number) < fabs(best)))
            best = number;
    }
    return best;
}

static double measure(Scene *scene, const Phrase *term) {
    const Part *part = scene_part(scene, phrase_operand(term, 0));
    if (!part)
        return NAN;
    if (term->say == SAY_VALUE)
        return part->number;
    if (term->say == SAY_LENGTH)
        return part_length(part);
    if (term->say == SAY_POSITION)
        return (double)view_position(scene->view, part);
    Parts parts = view_parts(scene->view, term->kind, part);
    if (term->say == SAY_COUNT)
        return (double)parts.count;
    double sum = 0;
    for (size_t i = 0; i < parts.count; i++)
        sum += parts.items[i]->number;
    return sum;
}

static double count_occurrences(Str text, Str byte) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += str_starts_with(str_from(text, i), byte);
    return text.data ? (double)count : NAN;
}

static double calculate(Say say, double a, double b) {
    if (say == SAY_MODULO) {
        double rest = fmod(a, b);
        return rest < 0 ? rest + fabs(b) : rest;
    }
    return say == SAY_PLUS ? a + b : say == SAY_MINUS ? a - b : a * b;
}

double scene_number(Scene *scene, const Phrase *term) {
    switch (term->say) {
    case SAY_CONSTANT: return term->number;
    case SAY_SIGHTED: return sighted_number(scene, term->text, (Pick)term->number);
    case SAY_RESULT: {
        const Behaviour *side = run_on_part(scene, phrase_operand(term, 0));
        return side ? view_number_in(str_trim(side->output)) : NAN;
    }
    case SAY_ABSOLUTE: return fabs(scene_number(scene, phrase_operand(term, 0)));
    case SAY_OCCURRENCES:
        return count_occurrences(scene_text(scene, phrase_operand(term, 0)), term->text);
    case SAY_PLUS:
    case SAY_MINUS:
    case SAY_TIMES:
    case SAY_MODULO: {
        double left = scene_number(scene, phrase_operand(term, 0));
        return calculate(term->say, left, scene_number(scene, phrase_operand(term, 1)));
    }
    default: return measure(scene, term);
    }
}

static Str present(Str text) {
    return text.data ? text : STR("");
}

Str scene_text(Scene *scene, const Phrase *term) {
    if (term->say == SAY_LITERAL)
        return present(term->text);
    if (term->say == SAY_SIGHTED_TEXT) {
        const Value *datum = sighted(scene, term->text);
        return datum && datum->kind == VALUE_TEXT ? present(datum->text) : (Str){0};
    }
    if (term->say == SAY_OUTCOME) {
        const Behaviour *side = run_on_part(scene, phrase_operand(term, 0));
        return side ? present(str_trim(side->output)) : (Str){0};
    }
    const Part *part = scene_part(scene, phrase_operand(term, 0));
    if (!part)
        return (Str){0};
    return term->say == SAY_LEAD ? view_lead(scene->view, part) : part->text;
}

bool text_has_class(Say say, Str text, ByteClass class) {
    if (text.size > 0 && (say == SAY_STARTS || say == SAY_ENDS))
        return byte_class_has(class, text.data[say == SAY_STARTS ? 0 : text.size - 1]);
    for (size_t i = 0; i < text.size; i++)
        if (byte_class_has(class, text.data[i]) == (say == SAY_CONTAINS))
            return say == SAY_CONTAINS;
    return say == SAY_CONSISTS;
}

static bool text_test_holds(Scene *scene, const Phrase *atom) {
    Str text = scene_text(scene, phrase_operand(atom, 0));
    if (!text.data)
        return false;
    if (atom->say == SAY_MATCHES)
        return automaton_accepts(atom->automaton, text);
    const Phrase *other = phrase_operand(atom, 1);
    if (other->say == SAY_CLASS)
        return text_has_class(atom->say, text, (ByteClass)other->number);
    Str needle = scene_text(scene, other);
    if (!needle.data)
        return false;
    switch (atom->say) {
    case SAY_CONTAINS: return str_contains(text, needle);
    case SAY_STARTS: return str_starts_with(text, needle);
    case SAY_ENDS: return str_ends_with(text, needle);
    default: return str_equal(text, needle);
    }
}

static bool repeats(const View *view, const Part *part) {
    const Part *within = &view->parts.items[view->schema->domain ? part->parent : 0];
    Parts parts = view_parts(view, part->kind, within);
    for (size_t i = 0; i < parts.count && parts.items[i] != part; i++) {
        const Part *other = parts.items[i];
        if (part->text.data ? other->text.data && str_equal(other->text, part->text)
                            : other->number == part->number)
            return true;
    }
    return false;
}

static bool part_test_holds(Scene *scene, const Phrase *atom) {
    const Part *all = scene->view->parts.items;
    const Part *part = scene_part(scene, phrase_operand(atom, 0));
    if (!part || atom->say == SAY_PRESENT)
        return part != NULL;
    if (atom->say == SAY_NULL)
        return part->datum && part->datum->kind == VALUE_NULL;
    if (atom->say == SAY_REPEATS)
        return repeats(scene->view, part);
    while (part != all) {
        part = &all[part->parent];
        if (part->kind == atom->kind)
            return true;
    }
    return false;
}

static bool some_holds(Scene *scene, const Phrase *some) {
    Parts parts = view_parts(scene->view, some->kind, scene->view->parts.items);
    const Part *outer = scene->it;
    bool holds = false;
    for (size_t i = 0; i < parts.count && !holds; i++) {
        scene->it = parts.items[i];
        holds = scene_holds(scene, phrase_operand(some, 0));
    }
    scene->it = outer;
    return holds;
}

bool scene_holds(Scene *scene, const Phrase *truth) {
    assert(say_facts(truth->say)->sort == 't');
    if (phrase_is_junction(truth)) {
        array_each (operand, &truth->operands)
            if (scene_holds(scene, *operand) == (truth->say == SAY_OR))
                return truth->say == SAY_OR;
        return truth->say == SAY_AND;
    }
    if (truth->say == SAY_NOT)
        return !scene_holds(scene, phrase_operand(truth, 0));
    if (truth->say == SAY_SOME)
        return some_holds(scene, truth);
    if (say_is_comparison(truth->say)) {
        double left = scene_number(scene, phrase_operand(truth, 0));
        return say_compares(truth->say, left, scene_number(scene, phrase_operand(truth, 1)));
    }
    return truth->say <= SAY_MATCHES ? text_test_holds(scene, truth)
                                     : part_test_holds(scene, truth);
}

bool steer_holds(Writer *writer, const View *view, const Phrase *truth) {
    return scene_holds(&(Scene){view, writer}, truth);
}
