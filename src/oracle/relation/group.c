// Applying a relation to one source input: the precondition, the follow-ups and what must hold.
#include "oracle/relation/relation.h"
#include "text/spelling.h"

#include <assert.h>
#include <math.h>

typedef struct {
    const Relation *relation;
    const Domain *domain;
    Arena *arena;
    OutcomeMemo *memo;
    uint64_t seed;
    Values variables; // darn's own, which hide fields of the same name
    Values fields;
    GroupReading *reading;
} GroupRun;

static void bind(GroupRun *run, const char *stem, size_t member, Value value) {
    value.key = str_of(member ? format(run->arena, "%s%zu", stem, member + 1) : stem);
    array_push(run->arena, &run->variables, value);
}

// Returns the input's fields, with their names as keys.
static Values bind_input(GroupRun *run, size_t member, Input input) {
    Values values;
    if (!domain_split(run->domain, run->arena, input, &values))
        values.count = values.count == run->domain->fields.count ? values.count : 0;
    for (size_t i = 0; i < values.count; i++)
        values.items[i].key = str_of(run->domain->fields.items[i].name);
    bind(run, "text", member, value_text(input.text));
    bind(run, "input", member, (Value){VALUE_MAP, .items = values});
    return values;
}

static const char *naming_hint(const GroupRun *run, const char *name) {
    Arena *arena = run->arena;
    const RelationEnvironment *environment = run->relation->environment;
    const char *known = format(arena, "out out2 text text2 abs min max map near same %s",
                               relation_field_names(arena, environment, " "));
    const char *nearest =
        str_of(name).size > 2 ? spelling_nearest(arena, str_of(name), known) : NULL;
    if (nearest && !str_is(str_of(nearest), name))
        return format(arena, "did you mean `%s`?", nearest);
    return run->domain->fields.count
               ? format(arena,
                        "the fields are %s; `out` is the source's output, and in `holds`, `out2` "
                        "is the follow-up's",
                        relation_field_names(arena, environment, ", "))
               : "the input has no fields; declare them in `inputs.fields`, or use `text`";
}

static void record_fault(GroupRun *run, const char *origin, const char *hint, const char *cause,
                         bool is_mistake) {
    const RelationText *text = run->relation->text;
    GroupReading *reading = run->reading;
    reading->state = GROUP_VIOLATED;
    reading->is_mistake = is_mistake;
    reading->fault = error_new(run->arena, ERROR_INPUT, hint, "%s: relation `%s`: %s",
                               origin ? origin : text->origin, text->name, cause);
}

static ScriptResult evaluation_of(const GroupRun *run, const ScriptExpression *compiled) {
    Values all = {0};
    array_append(run->arena, &all, run->variables);
    array_append(run->arena, &all, run->fields);
    return script_evaluate(run->relation->environment->script, run->arena, compiled, all,
                           run->seed);
}

static bool is_missing_output(const Value *variable) {
    bool is_table = variable->kind == VALUE_LIST || variable->kind == VALUE_MAP;
    return str_starts_with(variable->key, STR("out")) &&
           (variable->kind == VALUE_NULL || (is_table && variable->items.count == 0) ||
            (variable->kind == VALUE_TEXT && variable->text.size == 0));
}

// With each missing output unbound, or else with a number in its place.
static ScriptResult evaluation_without_missing(GroupRun run, const ScriptExpression *compiled,
                                               bool has_stand_in) {
    Values given = run.variables;
    run.variables = (Values){0};
    array_each (variable, &given)
        if (!is_missing_output(variable))
            array_push(run.arena, &run.variables, *variable);
        else if (has_stand_in)
            array_push(run.arena, &run.variables,
                       (Value){VALUE_INTEGER, .integer = 1, .key = variable->key});
    return evaluation_of(&run, compiled);
}

// An expression that fails after it has read a missing output is not to blame, unless it would go
// on to an unknown name. Returns the evaluation to report.
static ScriptResult examine_failure(GroupRun *run, const ScriptExpression *compiled,
                                    ScriptResult failed) {
    bool has_missing = false;
    array_each (variable, &run->variables)
        has_missing |= is_missing_output(variable);
    if (!has_missing ||
        evaluation_without_missing(*run, compiled, false).status != EVALUATION_MISNAMED)
        return failed;
    ScriptResult further = evaluation_without_missing(*run, compiled, true);
    run->reading->lacks_answer = further.status != EVALUATION_MISNAMED;
    return run->reading->lacks_answer ? failed : further;
}

// False after a fault.
static bool accept(GroupRun *run, ScriptResult *evaluation, const char *origin,
                   const ScriptExpression *compiled) {
    Arena *arena = run->arena;
    const char *text = compiled->text;
    if (evaluation->status == EVALUATION_FAILED)
        *evaluation = examine_failure(run, compiled, *evaluation);
    if (evaluation->status == EVALUATION_MISNAMED)
        record_fault(run, origin, naming_hint(run, evaluation->message),
                     format(arena, "unknown name `%s` in `%s`", evaluation->message, text), true);
    else if (evaluation->status != EVALUATED)
        record_fault(
            run, origin,
            evaluation->status == EVALUATION_EXHAUSTED
                ? "remove the endless loop, or do less work"
                : "correct the expression; if the output holds more than the answer, set `extract`",
            format(arena, "`%s` failed: %s", text, evaluation->message),
            evaluation->status == EVALUATION_EXHAUSTED);
    return evaluation->status == EVALUATED;
}

static bool evaluate(GroupRun *run, const ScriptExpression *compiled, const char *origin,
                     Value *value) {
    ScriptResult evaluation = evaluation_of(run, compiled);
    *value = evaluation.value;
    return accept(run, &evaluation, origin, compiled);
}

static bool is_true(const Value *value) {
    return value->kind != VALUE_NULL && (value->kind != VALUE_BOOLEAN || value->integer);
}

static Error *run_member(GroupRun *run, Input input) {
    const BehaviourReader *reader = run->relation->environment->reader;
    GroupReading *reading = run->reading;
    GroupMember member = {input};
    TRY(memo_run(run->memo, input, &member.outcome));
    member.behaviour = behaviour_of(reader, run->arena, member.outcome);
    if (member.outcome->is_broken)
        reading->state = GROUP_BROKEN;
    else if (member.behaviour.kind != BEHAVIOUR_RETURNS)
        reading->state = GROUP_VIOLATED;
    else
        bind(run, "out", reading->members.count,
             behaviour_value(reader, run->arena, &member.behaviour));
    array_push(run->arena, &reading->members, member);
    return NULL;
}

static bool wants_output(const ScriptResult *evaluation) {
    return evaluation->status == EVALUATION_MISNAMED && str_is(str_of(evaluation->message), "out");
}

// Lua's division and powers give reals, also where the result is whole.
static void make_whole(const Shape *shape, Value *value) {
    if (value->kind == VALUE_FLOAT && shape->kind != SHAPE_FLOAT && fabs(value->real) < 0x1p63 &&
        value->real == trunc(value->real))
        *value = (Value){VALUE_INTEGER, .integer = (int64_t)value->real};
    if (value->kind == VALUE_LIST && shape->kind == SHAPE_LIST)
        array_each (item, &value->items)
            make_whole(shape->item, item);
}

static Input input_with(const GroupRun *run, Values values) {
    for (size_t i = 0; i < MIN(values.count, run->domain->fields.count); i++)
        make_whole(run->domain->fields.items[i].shape, &values.items[i]);
    return domain_join(run->domain, run->arena, values);
}

// One expression gives the whole text, or the only field, or a table of all fields.
static Input input_from_whole(const GroupRun *run, Value whole) {
    const Domain *domain = run->domain;
    Value arguments;
    if (whole.kind == VALUE_TEXT && domain->is_arguments &&
        value_parse(run->arena, whole.text, &arguments) && arguments.kind == VALUE_LIST &&
        arguments.items.count == domain->fields.count)
        return input_with(run, arguments.items);
    bool is_table = whole.kind == VALUE_LIST && domain->fields.count > 1;
    return input_with(run, is_table ? whole.items : (Values){&whole, 1});
}

// False when there is none; the reading then says why.
static bool write_follow_up(GroupRun *run, size_t index, Input *input) {
    const FollowUp *text = &run->relation->text->follow_ups.items[index];
    Values values = {0};
    for (size_t i = 0; i < text->parts.count; i++) {
        const ScriptExpression *part = &run->relation->follow_ups[index].items[i];
        ScriptResult evaluation = evaluation_of(run, part);
        bool lacks_output = run->reading->state == GROUP_VIOLATED &&
                            evaluation.status == EVALUATION_MISNAMED &&
                            str_starts_with(str_of(evaluation.message), STR("out"));
        if (lacks_output || !accept(run, &evaluation, text->parts.items[i].origin, part))
            return false;
        array_push(run->arena, &values, evaluation.value);
    }
    assert(values.count > 0);
    *input = text->is_list ? input_with(run, values) : input_from_whole(run, values.items[0]);
    return true;
}

static bool remake_source(GroupRun *run, Input *input) {
    static const Shape text_shape = {SHAPE_STRING};
    static Field whole_text = {"text", &text_shape};
    const Relation *relation = run->relation;
    const GroupMember *source = run->reading->members.items;
    PatternInput remake = {
        run->arena, {run->seed}, run->domain, run->domain->fields, relation->field};
    Value fields = value_list(run->fields);
    remake.values = value_copy(run->arena, &fields).items;
    if (remake.fields.count == 0 && !run->domain->is_arguments) {
        remake.fields = (Fields){&whole_text, 1};
        array_push(run->arena, &remake.values, source->input.value);
    }
    if (relation->pattern->reads_output && source->behaviour.kind != BEHAVIOUR_RETURNS)
        return false;
    if (relation->by.text && !evaluate(run, &relation->by, relation->text->by.origin, &remake.by))
        return false;
    remake.out = behaviour_value(relation->environment->reader, run->arena, &source->behaviour);
    if (!relation->pattern->remake(&remake)) {
        run->reading->state = GROUP_OUTSIDE;
        return false;
    }
    bind(run, "by", 0, remake.by);
    *input = domain_join(run->domain, run->arena, remake.values);
    return true;
}

static Error *run_follow_ups(GroupRun *run, const RelationGroup *group, bool is_hasty) {
    const Relation *relation = run->relation;
    GroupReading *reading = run->reading;
    size_t count =
        relation->pattern ? 1 : MAX(relation->text->follow_ups.count, group->inputs.count - 1);
    for (size_t i = 0; i < count && reading->state <= (is_hasty ? GROUP_HOLDS : GROUP_VIOLATED);
         i++) {
        Input input = group->inputs.items[MIN(i + 1, group->inputs.count - 1)];
        if (group->inputs.count == 1 &&
            !(relation->pattern ? remake_source(run, &input) : write_follow_up(run, i, &input)))
            break;
        if (!domain_admits(run->domain, run->arena, input)) {
            reading->state = GROUP_OUTSIDE;
            break;
        }
        bind_input(run, i + 1, input);
        TRY(run_member(run, input));
    }
    return NULL;
}

static bool is_rejected(const GroupReading *reading) {
    array_each (member, &reading->members)
        if (member->behaviour.kind != BEHAVIOUR_RAISES ||
            !str_equal(member->behaviour.shown, reading->members.items[0].behaviour.shown))
            return false;
    return true;
}

// The source runs unless the precondition fails without its output.
static Error *run_source(GroupRun *run, Input source) {
    const Relation *relation = run->relation;
    GroupReading *reading = run->reading;
    if (!relation->when.text)
        return run_member(run, source);
    ScriptResult met = evaluation_of(run, &relation->when);
    if (wants_output(&met)) {
        TRY(run_member(run, source));
        if (reading->state != GROUP_HOLDS)
            return NULL;
        met = evaluation_of(run, &relation->when);
    }
    if (!accept(run, &met, relation->text->when.origin, &relation->when))
        return NULL;
    if (!is_true(&met.value))
        reading->state = GROUP_UNMET;
    return reading->state == GROUP_HOLDS && reading->members.count == 0 ? run_member(run, source)
                                                                        : NULL;
}

// An empty list or text may rightly give nothing.
static bool lacks_due_answer(const GroupRun *run) {
    const Relation *relation = run->relation;
    const GroupMember *source = run->reading->members.items;
    array_each (field, &run->fields)
        if ((field->kind == VALUE_LIST && field->items.count == 0) ||
            (field->kind == VALUE_TEXT && field->text.size == 0))
            return false;
    return relation->environment->never_answers && source->input.text.size &&
           str_contains(str_of(relation->holds.text), STR("out")) &&
           !behaviour_is_answer(relation->environment->reader, &source->behaviour);
}

Error *group_read(const RelationGroup *group, Arena *arena, OutcomeMemo *memo, bool is_hasty,
                  GroupReading *reading) {
    const Relation *relation = group->relation;
    Input source = group->inputs.items[0];
    *reading = (GroupReading){GROUP_HOLDS};
    GroupRun run = {relation,
                    relation->environment->domain,
                    arena,
                    memo,
                    str_hash(source.text, relation->environment->seed),
                    .reading = reading};
    run.fields = bind_input(&run, 0, source);
    if (run.fields.count != run.domain->fields.count) {
        reading->state = GROUP_OUTSIDE;
        return NULL;
    }
    TRY(run_source(&run, source));
    if (!reading->fault)
        TRY(run_follow_ups(&run, group, is_hasty));
    if (reading->state == GROUP_VIOLATED && !reading->fault && is_rejected(reading))
        reading->state = GROUP_REJECTED;
    Value verdict;
    const char *origin = relation->text->holds.origin;
    if (reading->state != GROUP_HOLDS || !evaluate(&run, &relation->holds, origin, &verdict))
        return NULL;
    if (verdict.kind != VALUE_BOOLEAN && verdict.kind != VALUE_NULL &&
        !str_contains(str_of(relation->holds.text), STR(":")) &&
        !str_contains(str_of(relation->holds.text), STR("string.")))
        record_fault(&run, origin, "write a comparison, such as `out2 == out`",
                     format(arena, "`%s` is neither true nor false", relation->holds.text), true);
    else if (!is_true(&verdict) || lacks_due_answer(&run))
        reading->state = GROUP_VIOLATED;
    return NULL;
}

bool reading_has_other_input(const GroupReading *reading) {
    array_each (member, &reading->members)
        if (!str_equal(member->input.text, reading->members.items[0].input.text))
            return true;
    return false;
}

const char *reading_describe(Arena *arena, const BehaviourReader *reader,
                             const GroupReading *reading) {
    Buffer text = {.arena = arena};
    for (size_t i = 0; i < reading->members.count; i++) {
        const GroupMember *member = &reading->members.items[i];
        buffer_format(&text, "%s%s %s%s",
                      i == 0                           ? ""
                      : i + 1 < reading->members.count ? ", "
                                                       : ", but ",
                      behaviour_show_input(reader, arena, member->input),
                      member->behaviour.kind == BEHAVIOUR_RETURNS ? "gives " : "",
                      member->behaviour.shown.size ? behaviour_show(arena, &member->behaviour)
                                                   : "no answer");
    }
    return buffer_str(&text).data;
}
