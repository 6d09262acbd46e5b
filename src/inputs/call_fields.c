// The fields of a function's calls, from the signatures of its two versions and the calls that were
// captured. A call that darn makes must be one that both versions take.
#include "inputs/call.h"
#include "inputs/call_form.h"
#include "inputs/infer_shape.h"
#include "inputs/literals.h"
#include "inputs/signature.h"
#include "inputs/values.h"
#include "lang/language.h"
#include "lang/parameters.h"

#include <assert.h>

// What each version declares of a field. Either may be NULL.
typedef struct {
    const Parameter *sides[2];
    bool is_shared; // the old version takes it too
} Declared;

typedef struct {
    Arena *arena;
    Domain *domain;
    Parameters parameters[2]; // without the receiver
    const char *receiver;
    Array(Declared) declared; // by field
} Builder;

static bool any_call_has(const Domain *domain, const char *member) {
    array_each (call, &domain->examples)
        if (value_member(&call->value, str_of(member)))
            return true;
    return false;
}

static Parameters own_parameters(Builder *builder, const Node *function) {
    Arena *arena = builder->arena;
    const char *this_word = function->unit->language->idioms.this_word;
    Parameters all = parameters_all(arena, function);
    bool has_receiver = builder->domain->examples.count
                            ? any_call_has(builder->domain, HOOK_RECEIVER)
                            : parameters_receiver(arena, function) != NULL;
    builder->receiver = this_word ? this_word : "object";
    if (this_word || !has_receiver || all.count == 0 || all.items[0].kind != PARAMETER_POSITIONAL)
        return all;
    builder->receiver = str_terminated(arena, all.items[0].name);
    return (Parameters){all.items + 1, all.count - 1};
}

static const Parameter *parameter_named(Parameters parameters, Str name) {
    array_each (parameter, &parameters)
        if (name.size && str_equal(parameter->name, name))
            return parameter;
    return NULL;
}

static const Parameter *parameter_of_kind(Parameters parameters, ParameterKind kind) {
    array_each (parameter, &parameters)
        if (parameter->kind == kind)
            return parameter;
    return NULL;
}

static void add_field(Builder *builder, Str name, FieldRole role, Declared declared) {
    static const Shape unknown;
    array_each (field, &builder->domain->fields)
        if (role >= FIELD_KEYWORD && str_is(name, field->name) &&
            (field->role == role || (role == FIELD_KEYWORD && field->role == FIELD_ARGUMENT)))
            return;
    array_push(builder->arena, &builder->domain->fields,
               (Field){str_terminated(builder->arena, name), &unknown, role});
    array_push(builder->arena, &builder->declared, declared);
}

// The old parameter is that of the same name, or else the one in its place if that was renamed.
static Declared pair_up(const Builder *builder, size_t index) {
    Parameters olds = builder->parameters[0];
    const Parameter *new = &builder->parameters[1].items[index];
    const Parameter *old = parameter_named(olds, new->name);
    if (!old && index < olds.count &&
        olds.items[index].kind == new->kind &&new->kind != PARAMETER_KEYWORD &&
        !parameter_named(builder->parameters[1], olds.items[index].name))
        old = &olds.items[index];
    return (Declared){{old, new}, old != NULL};
}

static Str numbered(const Builder *builder) {
    return str_of(format(builder->arena, "arg%zu", builder->domain->fields.count + 1));
}

static void add_positional(Builder *builder) {
    Parameters news = builder->parameters[1];
    size_t most = 0;
    array_each (call, &builder->domain->examples)
        most = MAX(most, call_arguments(&call->value).count);
    for (size_t i = 0; i < news.count; i++) {
        const Parameter *new = &news.items[i];
        if (new->kind == PARAMETER_POSITIONAL || new->kind == PARAMETER_REST)
            add_field(builder, new->name.size ? new->name : numbered(builder),
                      new->kind == PARAMETER_REST ? FIELD_REST : FIELD_ARGUMENT,
                      pair_up(builder, i));
    }
    while (!parameter_of_kind(news, PARAMETER_REST) && builder->domain->fields.count < most)
        add_field(builder, numbered(builder), FIELD_ARGUMENT, (Declared){0});
}

static void add_captured(Builder *builder, const char *group, FieldRole role) {
    array_each (call, &builder->domain->examples) {
        const Value *map = value_member(&call->value, str_of(group));
        for (size_t i = 0; map && value_has_keys(map) && i < map->items.count; i++)
            add_field(builder, map->items.items[i].key, role, (Declared){0});
    }
}

static void add_keywords(Builder *builder) {
    Parameters news = builder->parameters[1];
    for (size_t i = 0; i < news.count; i++)
        if (news.items[i].kind == PARAMETER_KEYWORD)
            add_field(builder, news.items[i].name, FIELD_KEYWORD, pair_up(builder, i));
    const Parameter *rest = parameter_of_kind(news, PARAMETER_KEYWORD_REST);
    if (rest && parameter_of_kind(builder->parameters[0], PARAMETER_KEYWORD_REST)) {
        Strs keys =
            input_clues_of(builder->domain->clues, str_terminated(builder->arena, rest->name))
                ->keys;
        array_each (key, &keys)
            add_field(builder, *key, FIELD_KEYWORD, (Declared){.is_shared = true});
    }
    add_captured(builder, "keywords", FIELD_KEYWORD);
}

// Where a language does not count a call's arguments, code that tests for a missing one expects it.
// To leave out what both versions default to alike would only be another way to pass it.
static bool can_be_left_out(Arena *arena, const Domain *domain, const Field *field,
                            const Declared *declared) {
    const Parameter *old = declared->sides[0];
    const Parameter *new = declared->sides[1];
    const InputClues *clues = domain->clues;
    const NameClues *uses = input_clues_of(clues, field->name);
    bool is_tested = uses->is_truth;
    array_each (value, &uses->values)
        is_tested |= value->kind == VALUE_UNDEFINED || value->kind == VALUE_NULL;
    if (!new)
        return field->role == FIELD_KEYWORD && declared->is_shared;
    if (old && literals_agree(arena, old->default_value, new->default_value))
        return false;
    return field->role != FIELD_REST &&
           ((old ? old : new)->is_optional ||
            (is_tested && domain->is_captured && !clues->has_static_types && !clues->has_keywords));
}

static const Type *type_of(const Domain *domain, const Field *field, const Declared *declared) {
    const Node *function = domain->clues->functions[1];
    if (!domain->clues->has_static_types || declared->sides[1])
        return domain->clues->has_static_types ? declared->sides[1]->type : NULL;
    const Symbol *global = unit_lookup(function->unit, str_of(field->name), function->span.end - 1);
    return global ? global->type : NULL;
}

static const Shape *shape_for(const Builder *builder, size_t index, Values column) {
    static const Shape unknown, any_list = {SHAPE_LIST, .item = &unknown};
    static const Shape never = {.is_optional = true, .is_fixed = true};
    Arena *arena = builder->arena;
    const Domain *domain = builder->domain;
    const Field *field = &domain->fields.items[index];
    assert(builder->declared.items && index < builder->declared.count);
    const Declared *declared = &builder->declared.items[index];
    const Parameter *new = declared->sides[1];
    ShapeEvidence evidence = {field->name, .type = type_of(domain, field, declared)};
    bool is_passed = false;
    array_append(arena, &evidence.samples, column);
    array_each (value, &column)
        is_passed |= !value_is_left_out(value);
    if (field->role == FIELD_REST)
        return shape_infer(arena, domain->clues,
                           (ShapeEvidence){field->name, &any_list, .samples = column});
    if (!is_passed && !declared->is_shared && (column.count || !new || new->is_optional))
        return &never;
    if (can_be_left_out(arena, domain, field, declared))
        array_push(arena, &evidence.defaults, value_left_out());
    for (size_t side = 0; side < 2; side++) {
        const Parameter *parameter = declared->sides[side];
        Value value;
        if (parameter && parameter->default_value &&
            literal_value(arena, parameter->default_value, &value))
            array_push(arena, &evidence.defaults, value);
        if (parameter)
            array_append(arena, &evidence.members, parameter->members);
    }
    evidence.implied = new ? signature_shape(arena, new->type) : NULL;
    return shape_infer(arena, domain->clues, evidence);
}

// For each field, its value in each captured call.
static Values *read_calls(const Builder *builder, CallForm *form) {
    Arena *arena = builder->arena;
    const Domain *domain = builder->domain;
    Values *columns = NEW_ARRAY(arena, Values, domain->fields.count);
    array_each (call, &domain->examples) {
        Values values;
        int64_t origin = (int64_t)call_origin(*call);
        if (origin && !map_get(&form->origins, KEY_OF(origin)))
            map_put(arena, &form->origins, KEY_OF(origin), arena_copy(arena, call, sizeof *call));
        call_form_split(domain, arena, *call, &values);
        call_form_note_states(arena, domain, values, form);
        for (size_t i = 0; i < domain->fields.count; i++)
            array_push(arena, &columns[i], values.items[i]);
    }
    return columns;
}

void call_form_open(Arena *arena, Domain *domain) {
    const InputClues *clues = domain->clues;
    Builder builder = {arena, domain};
    for (size_t side = 0; side < 2; side++)
        builder.parameters[side] = own_parameters(&builder, clues->functions[side]);
    add_positional(&builder);
    add_keywords(&builder);
    if (any_call_has(domain, HOOK_RECEIVER))
        add_field(&builder, str_of(builder.receiver), FIELD_RECEIVER, (Declared){0});
    add_captured(&builder, "globals", FIELD_GLOBAL);

    Fields *fields = &domain->fields;
    CallForm *form = NEW(arena, CallForm);
    *form = (CallForm){clues->has_keywords, NEW_ARRAY(arena, bool, fields->count)};
    domain->form = form;
    Values *columns = read_calls(&builder, form);
    for (size_t i = 0; i < fields->count; i++) {
        assert(builder.declared.items);
        const Parameter *const *sides = builder.declared.items[i].sides;
        Shape *shape = arena_copy(arena, shape_for(&builder, i, columns[i]), sizeof *shape);
        // Without keywords, this stands for one that is left out before another.
        if (shape->is_optional && fields->items[i].role == FIELD_ARGUMENT && !clues->has_keywords)
            shape->other_kinds |= 1U << VALUE_UNDEFINED;
        fields->items[i].shape = shape;
        form->can_be_named[i] =
            sides[0] ? str_equal(sides[0]->name, sides[1]->name) : sides[1] != NULL;
    }
    if (clues->has_static_types)
        shape_tie_lengths(arena, *fields, unit_parameters(arena, clues->functions[1]),
                          clues->functions[1], columns);
}
