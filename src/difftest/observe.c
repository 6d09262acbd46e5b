#include "difftest/observe.h"

#include "lang/formula.h"
#include "lang/language.h"
#include "os/file.h"
#include "run/exception.h"
#include "text/secret.h"

#include <math.h>

enum { MOST_SIGHTINGS = 24 };

// Each variant runs in folders of its own, whose names are no difference. Secrets are masked.
static Str without_box(Arena *arena, const Variant *variant, Str text) {
    const Box *box = variant->request.lane->box;
    if (!box_confinement(box).overlay)
        text = str_replace(arena, text, str_of(box_tree(box)),
                           str_of(session_config(variant->request.session)->root));
    text = str_replace(arena, text, str_of(path_folder(arena, box_shelf(box))), STR("$TMP"));
    return secret_mask_output(arena, text);
}

// The lines after a function's result say what else it did.
static void add_effects(Arena *arena, const Suite *suite, Str output, Behaviour *behaviour) {
    output = str_trim(output);
    Str shown = output;
    str_skip(&shown, "null\n");
    behaviour->shown = str_replace(arena, shown, STR("\n"), STR(", "));
    behaviour->output = suite_normalise(suite, arena, output);
}

// What a program printed counts even when it then fails.
static Str show_program(Arena *arena, const Config *config, const Behaviour *behaviour) {
    Str shown = text_without_newline(behaviour->output);
    // Where bytes count, a final newline is shown when it is missing.
    if (config->compare == COMPARE_EXACT && shown.size && shown.size == behaviour->output.size)
        shown = str_of(format(arena, "%.*s (no newline)", STR_ARG(shown)));
    return behaviour->kind == BEHAVIOUR_RETURNS
               ? shown
               : str_of(format(arena, "%.*s%s%.*s", STR_ARG(shown), shown.size ? ", " : "",
                               STR_ARG(behaviour->termination)));
}

static void extend(Arena *arena, Behaviour *behaviour, const char *label, Str text) {
    Buffer output = {.arena = arena};
    Buffer shown = {.arena = arena};
    buffer_add(&output, behaviour->output);
    buffer_format(&output, "\n%s\n", label);
    buffer_add(&output, text);
    buffer_format(&shown, "%.*s%s%s", STR_ARG(behaviour->shown), behaviour->shown.size ? ", " : "",
                  label);
    if (text.size)
        buffer_format(&shown, " %s",
                      value_print(arena, &(Value){VALUE_TEXT, .text = str_trim(text)}).data);
    behaviour->output = buffer_str(&output);
    behaviour->shown = buffer_str(&shown);
}

Behaviour observe_behaviour(Arena *arena, const Variant *variant, ObserveOptions options,
                            const Outcome *outcome) {
    const Suite *suite = session_suite(variant->request.session);
    Outcome masked = *outcome;
    if (outcome->ending == ENDING_EXIT)
        masked.output = without_box(arena, variant, outcome->output);
    Behaviour behaviour = behaviour_of(&suite->reader, arena, &masked);
    behaviour.path = outcome_path(outcome);
    behaviour.steps = outcome->steps;
    if (outcome->ending != ENDING_EXIT)
        return behaviour;
    if (!suite->reader.config->function_name || outcome->code)
        behaviour.shown = show_program(arena, suite->reader.config, &behaviour);
    else if (behaviour.kind == BEHAVIOUR_RETURNS)
        add_effects(arena, suite, masked.output, &behaviour);
    Str complaint = options.errors ? exception_of(arena, outcome).complaint : STR("");
    if (complaint.size)
        extend(arena, &behaviour, "stderr", without_box(arena, variant, complaint));
    array_each (written, &outcome->writes)
        extend(arena, &behaviour,
               format(arena, "%s %s", written->bytes.data ? "writes" : "removes", written->path),
               without_box(arena, variant, written->bytes));
    return behaviour;
}

static void leave_box(Arena *arena, const Variant *variant, Value *value) {
    if (value->kind == VALUE_TEXT && str_contains(value->text, STR("/")))
        value->text = without_box(arena, variant, value->text);
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        leave_box(arena, variant, &value->items.items[i]);
}

// A test runner keeps caches of its own in the project.
static bool is_cache(const char *path) {
    for (Str rest = str_of(path), name; str_next(&rest, '/', &name);)
        if (language_is_cache_folder(name) || language_is_package_folder(name))
            return true;
    return false;
}

static void add_write(Arena *arena, const Variant *variant, const Written *written,
                      Behaviour *behaviour) {
    const char *place =
        format(arena, "%s %s", written->bytes.data ? "writes" : "removes", written->path);
    Behaviour alone = {.shown = STR(""), .output = STR("")};
    extend(arena, &alone, place, without_box(arena, variant, written->bytes));
    extend(arena, behaviour, place, without_box(arena, variant, written->bytes));
    array_push(arena, &behaviour->effects,
               (BehaviourEffect){EFFECT_FILE, .place = format(arena, "%s", written->path),
                                 alone.shown.data, str_hash(alone.output, 0)});
}

Behaviour observe_call(Arena *arena, const Variant *variant, const ReplyRules *rules,
                       const CallerResult *result) {
    const Outcome *outcome = &result->answer.outcome;
    Behaviour behaviour = {BEHAVIOUR_CRASHES, STR("ends the process"), STR("ends the process"),
                           STR("")};
    if (result->answer.stage == HOOK_REPLIED || result->answer.reply.items.count) {
        Value both[] = {value_copy(arena, &result->sent), result->answer.reply};
        for (size_t i = 0; i < 2; i++)
            leave_box(arena, variant, &both[i]);
        behaviour =
            reply_behaviour(arena, rules, (ReplyCall){variant->function, &both[0], &both[1]});
        array_each (written, &outcome->writes)
            if (!is_cache(written->path))
                add_write(arena, variant, written, &behaviour);
    } else if (outcome->ending != ENDING_EXIT) {
        behaviour = behaviour_of(&session_suite(variant->request.session)->reader, arena, outcome);
    }
    behaviour.path = outcome_path(outcome);
    behaviour.steps = outcome->steps;
    return behaviour;
}

static bool read_recorded(WireValue recorded, Value *value) {
    double number;
    if (recorded.kind == WIRE_BOOLEAN || recorded.kind == WIRE_NULL ||
        recorded.kind == WIRE_UNDEFINED) {
        *value = (Value){recorded.kind == WIRE_BOOLEAN ? VALUE_BOOLEAN : VALUE_NULL,
                         .integer = recorded.integer};
        return true;
    }
    if (!wire_number(recorded, &number) || !isfinite(number))
        return false;
    bool is_whole = number == floor(number) && fabs(number) < 0x1p62;
    *value = is_whole ? (Value){VALUE_INTEGER, .integer = (int64_t)number}
                      : (Value){VALUE_FLOAT, .real = number};
    return true;
}

ComparisonValues observe_sightings(Arena *arena, Arena *scratch, const Variant *variant,
                                   const Outcome *outcome) {
    const SiteRecord *record = &outcome->record;
    ComparisonValues sightings = {0};
    for (size_t atom = 0; record->rows && atom + 1 < record->width; atom++) {
        const char *name = str_terminated(arena, variant->request.atoms.items[atom]->text);
        Map seen = {0};
        for (size_t row = 0; row < record->rows && seen.count < MOST_SIGHTINGS; row++) {
            WireValue recorded = record->values[row * record->width + atom + 1];
            Value value;
            if (read_recorded(recorded, &value) && map_add(scratch, &seen, KEY_OF(recorded)))
                array_push(arena, &sightings, (ComparisonValue){name, value});
        }
    }
    return sightings;
}
