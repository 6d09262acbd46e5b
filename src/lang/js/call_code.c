#include "lang/js/call_code.h"

#include "lang/js/function.h"
#include "lang/js/hook.h"

#include <string.h>

static Values arguments_of(const Value *call) {
    const Value *list = value_member(call, STR("arguments"));
    return list && value_has_items(list) ? list->items : (Values){0};
}

static bool is_step(Values path, size_t at, const char *key) {
    return at < path.count && path.items[at].kind == VALUE_TEXT && str_is(path.items[at].text, key);
}

// With a negative `argument`, whether the receiver does.
static bool changes_at(CallChanges changes, int64_t argument) {
    array_each (change, &changes) {
        Values path = change->path;
        if (argument < 0 ? is_step(path, 0, "self")
                         : is_step(path, 0, "arguments") && path.count > 1 &&
                               path.items[1].integer == argument)
            return true;
    }
    return false;
}

// The parameter that takes an argument, or NULL. A rest parameter takes it as its item `*index`.
static const Node *parameter_for(Arena *arena, const Node *function, size_t *index) {
    const Node *list = js_function_of(arena, function).parameters;
    Nodes parameters = list ? js_parameter_nodes(arena, list) : (Nodes){0};
    for (size_t i = 0; i < parameters.count && i <= *index; i++) {
        const Node *target = js_parameter_target(parameters.items[i]);
        if (i < *index && !str_starts_with(target->text, STR("...")))
            continue;
        *index -= i;
        return target;
    }
    return NULL;
}

static const char *argument_name(Arena *arena, const Node *function, size_t index) {
    const Node *target = parameter_for(arena, function, &index);
    return target && target->kind == NODE_NAME ? str_terminated(arena, target->text) : "argument";
}

static const char *receiver_name(Arena *arena, const Value *self) {
    char *name =
        (char *)format(arena, "%s", self->kind == VALUE_OBJECT ? self->class_name : "self");
    *name = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
    return name;
}

// Whether the receiver is the very class or object in which the function is defined.
static bool is_owner(const JsWriter *writer, const JsFunction *facts, const Value *self) {
    if (!facts->owner || !facts->is_top || facts->is_of_instances || !facts->member.size)
        return false;
    // A function that has been given the owner's methods, as by a mixin, has a state of its own.
    for (size_t i = 0; self->kind == VALUE_OBJECT && i < self->items.count; i++)
        if (!js_has_code(writer, &self->items.items[i]))
            return false;
    return self->kind == VALUE_OBJECT
               ? str_starts_with(str_of(self->class_name), STR("function "))
               : self->kind == VALUE_MAP && value_member(self, facts->member) != NULL;
}

// The owner has its methods already, and is given its data.
static void fill_owner(JsWriter *writer, const char *owner, const Value *self) {
    for (size_t i = 0; i < self->items.count; i++) {
        const Value *field = &self->items.items[i];
        const char *place = js_item_place(writer->arena, owner, self, i, false);
        writer->is_code &= place != NULL;
        if (!place || field->kind == VALUE_OPAQUE)
            continue;
        const char *code = js_write(writer, field, str_terminated(writer->arena, field->key));
        array_push(writer->arena, &writer->setup, format(writer->arena, "%s = %s;", place, code));
    }
}

// Only the function's own file can assign to them, and nothing can to those of a closure.
static void set_globals(JsWriter *writer, const Value *globals) {
    const Unit *unit = writer->function->unit;
    for (size_t i = 0; globals && value_has_keys(globals) && i < globals->items.count; i++) {
        const Value *global = &globals->items.items[i];
        if (str_is(global->key, "$then")) // see runtime/node/returned.cjs
            continue;
        const Symbol *symbol = unit_lookup(unit, global->key, writer->function->span.start);
        const char *name = str_terminated(writer->arena, global->key);
        const char *code = js_write(writer, global, format(writer->arena, "%sValue", name));
        writer->needs_module = true;
        writer->is_code &= symbol && !symbol->is_local && !symbol->is_read_only;
        array_push(writer->arena, &writer->setup, format(writer->arena, "%s = %s;", name, code));
    }
}

// The function's owner, as the code can name it.
static const char *write_owner(JsWriter *writer, const JsFunction *facts, const char *name) {
    writer->is_code &= facts->owner && facts->is_top;
    return !facts->owner   ? name
           : facts->is_top ? js_write_import(writer, facts->owner)
                           : facts->owner;
}

static const char *write_callee(JsWriter *writer, const JsFunction *facts, const char *name) {
    if (facts->member.size && facts->is_top && !facts->is_of_instances)
        return js_write_import(
            writer, format(writer->arena, "%s.%.*s", facts->owner, STR_ARG(facts->member)));
    const char *owner = write_owner(writer, facts, name);
    return facts->member.size
               ? format(writer->arena, "%s%s.%.*s", owner,
                        facts->is_of_instances ? ".prototype" : "", STR_ARG(facts->member))
               : owner;
}

// The object whose member is used; NULL when the function is called by itself.
static const char *write_receiver(JsWriter *writer, const JsFunction *facts, const char *name,
                                  const Value *self, bool changes) {
    Arena *arena = writer->arena;
    if (self && is_owner(writer, facts, self)) {
        const char *owner = write_owner(writer, facts, name);
        fill_owner(writer, owner, self);
        return owner;
    }
    if (self)
        return (changes ? js_write_named : js_write)(writer, self, receiver_name(arena, self));
    if (facts->is_of_instances)
        return format(arena, "new %s()", write_owner(writer, facts, name));
    return facts->is_getter || facts->is_setter ? write_owner(writer, facts, name) : NULL;
}

JsCall js_write_call(JsWriter *writer, const char *name, const Value *call, CallChanges changes) {
    Arena *arena = writer->arena;
    JsFunction facts = js_function_of(arena, writer->function);
    const Value *self = value_member(call, STR("self"));
    bool is_accessor = facts.is_getter || facts.is_setter;
    bool is_member = facts.member.size && (self ? self->kind == VALUE_OBJECT ||
                                                      is_owner(writer, &facts, self) || is_accessor
                                                : facts.is_of_instances || is_accessor);
    const char *callee = is_member ? NULL : write_callee(writer, &facts, name);
    JsCall code = {.self = write_receiver(writer, &facts, name, self, changes_at(changes, -1))};
    Values arguments = arguments_of(call);
    for (size_t i = 0; i < arguments.count; i++)
        array_push(arena, &code.arguments,
                   (changes_at(changes, (int64_t)i) ? js_write_named : js_write)(
                       writer, &arguments.items[i], argument_name(arena, writer->function, i)));
    set_globals(writer, value_member(call, STR("globals")));
    const char *list = strings_join(arena, code.arguments, ", ");
    writer->is_code &= !str_starts_with(facts.member, STR("#"));
    if (!is_member) {
        code.expression =
            code.self ? format(arena, "%s.call(%s%s%s)", callee, code.self, *list ? ", " : "", list)
                      : format(arena, "%s%s(%s)", facts.is_constructor ? "new " : "", callee, list);
        return code;
    }
    const char *member = format(arena, *code.self == '{' ? "(%s).%.*s" : "%s.%.*s", code.self,
                                STR_ARG(facts.member));
    code.expression = facts.is_getter ? member
                      : facts.is_setter
                          ? format(arena, "%s = %s", member, *list ? list : "undefined")
                          : format(arena, "%s(%s)", member, list);
    return code;
}

static CallCode write_call(Arena *arena, const Node *function, const char *name,
                           const Value *call) {
    JsWriter writer = js_writer_new(arena, function, call);
    CallCode code = {.expression = js_write_call(&writer, name, call, (CallChanges){0}).expression};
    for (size_t i = 0; !writer.needs_module && i < writer.imports.count; i++)
        array_push(arena, &code.imports,
                   js_import_code(arena, writer.imports.items[i], writer.imports.items[i].module,
                                  js_is_module(function->unit)));
    code.setup = writer.setup;
    code.is_code = writer.is_code;
    return code;
}

static const Value *item_at(const Value *value, const Value *step) {
    if (!value || !value_has_items(value))
        return NULL;
    if (step->kind == VALUE_TEXT)
        return value_has_keys(value) ? value_member(value, step->text) : NULL;
    return (uint64_t)step->integer < value->items.count ? &value->items.items[step->integer] : NULL;
}

// The key of the entry at step `at`, where the path goes on to that entry's value; or NULL.
static const Value *map_key_at(const Value *value, Values path, size_t at) {
    bool is_map = value && value->class_name && strcmp(value->class_name, "Map") == 0;
    bool goes_on = is_map && at + 1 < path.count && path.items[at + 1].integer == 1;
    const Value *key =
        goes_on ? item_at(item_at(value, &path.items[at]), &(Value){VALUE_INTEGER}) : NULL;
    return key && key->kind <= VALUE_TEXT && (!key->class_name || key->kind == VALUE_INTEGER)
               ? key
               : NULL;
}

const char *js_follow_path(Arena *arena, const char *place, const Value *value, Values path,
                           size_t from, bool is_inside) {
    for (size_t at = from; place && at < path.count; at++) {
        const Value *step = &path.items[at];
        const Value *key = map_key_at(value, path, at);
        const Value *item = item_at(value, step);
        bool is_collection =
            value && value->class_name && str_is_one_of(str_of(value->class_name), "Map Set");
        if (key) {
            place = format(arena, "%s.get(%s)", place, js_write_value(arena, key, &(bool){true}));
            item = item_at(item, &path.items[++at]);
        } else if (step->kind == VALUE_TEXT) {
            Value holder = {value && value->kind == VALUE_MAP ? VALUE_MAP : VALUE_OBJECT,
                            .items = {&(Value){.key = step->text}, 1}};
            place = js_item_place(arena, place, &holder, 0, is_inside);
        } else {
            place = format(arena, is_collection ? "[...%s][%lld]" : "%s[%lld]", place,
                           (long long)step->integer);
        }
        value = item;
    }
    return place;
}

// A pattern's own name for the part that `step` leads to, or NULL.
static const Node *destructured(const Node *pattern, const Value *step) {
    for (size_t i = 0; node_has(pattern, JS_IS_PATTERN) && i < pattern->count; i++) {
        const Node *entry = pattern->kids[i];
        bool is_pair = entry->count == 2 && entry->kids[0]->kind == NODE_WORD;
        const Node *target = js_parameter_target(is_pair ? entry->kids[1] : entry);
        bool is_found = step->kind == VALUE_TEXT
                            ? pattern->text.data[0] == '{' &&
                                  str_equal((is_pair ? entry->kids[0] : target)->text, step->text)
                            : pattern->text.data[0] == '[' && (size_t)step->integer == i &&
                                  !str_contains_any(pattern->text, "[,|,,|, ,");
        if (is_found && target->kind == NODE_NAME)
            return target;
    }
    return NULL;
}

static const char *write_place(Arena *arena, const Node *function, const Value *call, Values path) {
    const Value *value = path.count ? item_at(call, path.items) : NULL;
    if (is_step(path, 0, "self"))
        return js_follow_path(arena, "this", value, path, 1, true);
    if (path.count < 2)
        return "arguments";
    value = item_at(value, &path.items[1]);
    if (path.items[1].kind == VALUE_TEXT)
        return js_follow_path(arena, str_terminated(arena, path.items[1].text), value, path, 2,
                              true);
    size_t index = (size_t)path.items[1].integer;
    const Node *target = parameter_for(arena, function, &index);
    bool is_rest = target && str_starts_with(target->text, STR("..."));
    const Node *part =
        target && !is_rest && path.count > 2 ? destructured(target, &path.items[2]) : NULL;
    if (part)
        return js_follow_path(arena, str_terminated(arena, part->text),
                              item_at(value, &path.items[2]), path, 3, true);
    const char *name =
        is_rest ? format(arena, "%.*s[%zu]", STR_ARG(str_trim(str_from(target->text, 3))), index)
        : target && target->kind == NODE_NAME
            ? str_terminated(arena, target->text)
            : format(arena, "arguments[%lld]", (long long)path.items[1].integer);
    return js_follow_path(arena, name, value, path, 2, true);
}

const LanguageCalls js_calls = {
    .obstacle = js_hook_obstacle,
    .write_value = js_write_value,
    .write_place = write_place,
    .write_call = write_call,
    .write_tests = js_write_tests,
};
