// Calls as Python code. One that runtime/python/darn_describe.py has tried has a "$way", which is
// null when no code was seen to do what the call does, and otherwise has:
//
//   module        the name by which the function's file is imported
//   is_inherited  the receiver's class has this very function under its name
//   unwraps       how many decorators stand between that name and the function
//
// Without one, these are judged from the source.
#include "lang/lexical.h"
#include "lang/parameters.h"
#include "lang/python/write.h"

#include <string.h>

enum { LONGEST_DESCRIBED_GLOBAL = 60 };

// These leave what a call gives as it is.
static const char plain_decorators[] =
    "staticmethod classmethod property getter setter deleter cached_property abstractmethod "
    "lru_cache cache override final";

typedef struct {
    Str module;
    Str owner;       // the path of its class; may be empty
    Str name;        // in its class or module
    Strs decorators; // the last word of each
    bool is_inherited;
    int64_t unwraps;
    bool is_reachable;
} Callee;

static Str module_of(Arena *arena, const char *file) {
    Str path = str_of(file);
    if (!str_skip(&path, "src/"))
        str_skip(&path, "lib/");
    Str ending = str_ends_with(path, STR("/__init__.py")) ? STR("/__init__.py") : STR(".py");
    return str_replace(arena, str_head(path, path.size - MIN(ending.size, path.size)), STR("/"),
                       STR("."));
}

static Str last_part(Str path) {
    Str part = path;
    while (str_next(&path, '.', &part)) {
    }
    return part;
}

static bool is_lambda(const Node *function) {
    return function->precedence == PYTHON_LAMBDA;
}

static Strs decorators_of(Arena *arena, const Node *function) {
    Strs names = {0};
    for (size_t i = 0; !is_lambda(function) && i + 1 < function->parent->count; i++) {
        Str text = function->parent->kids[i]->text;
        if (str_skip(&text, "@"))
            array_push(arena, &names,
                       lexical_first_word(last_part(str_trim(str_before(text, "(")))));
    }
    return names;
}

// The private names of a class have its own before them.
static Str mangled(Arena *arena, Str owner, Str name) {
    if (!owner.size || !str_starts_with(name, STR("__")) || str_ends_with(name, STR("__")))
        return name;
    Str class = last_part(owner);
    while (str_skip(&class, "_")) {
    }
    return str_of(format(arena, "_%.*s%.*s", STR_ARG(class), STR_ARG(name)));
}

static Callee read_callee(Arena *arena, const Node *function, const char *name) {
    Callee callee = {module_of(arena, function->unit->source.path),
                     .decorators = decorators_of(arena, function), .is_reachable = true};
    for (const Node *owner = python_owner(function); owner->parent; owner = python_owner(owner)) {
        if (!python_is_class(owner)) {
            callee.is_reachable = false;
            break;
        }
        callee.owner = str_of(format(arena, "%.*s%s%.*s", STR_ARG(owner->kids[0]->text),
                                     callee.owner.size ? "." : "", STR_ARG(callee.owner)));
    }
    const Node *bound = is_lambda(function) ? function->parent : function;
    bool is_named =
        !is_lambda(function) || (bound->kind == NODE_ASSIGN && bound->kids[0]->kind == NODE_NAME);
    callee.is_reachable &= is_named;
    callee.name = mangled(arena, callee.owner, is_named ? bound->kids[0]->text : str_of(name));
    return callee;
}

static bool is_of_class(const Value *receiver, Str path) {
    const Value *code = receiver->kind == VALUE_OPAQUE ? value_member(receiver, STR("code")) : NULL;
    return str_equal(python_class_of(receiver).path, path) ||
           (code && code->kind == VALUE_TEXT && str_equal(code->text, path));
}

static Callee find_callee(Arena *arena, const Node *function, const char *name, const Value *call) {
    Callee callee = read_callee(arena, function, name);
    const Value *way = value_member(call, STR("$way"));
    const Value *receiver = value_member(call, STR("self"));
    const Value *module = way ? value_member(way, STR("module")) : NULL;
    const Value *is_inherited = way ? value_member(way, STR("is_inherited")) : NULL;
    const Value *unwraps = way ? value_member(way, STR("unwraps")) : NULL;
    if (module && module->kind == VALUE_TEXT && is_inherited && unwraps) {
        callee.module = module->text;
        callee.is_inherited = is_inherited->integer;
        callee.unwraps = unwraps->integer;
        return callee;
    }
    callee.is_inherited = receiver && is_of_class(receiver, callee.owner);
    callee.is_reachable &= !way;
    array_each (decorator, &callee.decorators)
        callee.is_reachable &= str_is_one_of(*decorator, plain_decorators);
    return callee;
}

static bool has_decorator(const Callee *callee, const char *name) {
    return strs_contain(callee->decorators, str_of(name));
}

// The name of the parameter that takes the further arguments, with `stars` before it; or "".
static Str rest_name(const Node *function, size_t stars) {
    for (size_t i = 0; i + 1 < function->count; i++) {
        Str text = function->kids[i]->text;
        if (strspn(text.data, "*") == stars)
            return lexical_first_word(str_trim(str_from(text, stars)));
    }
    return STR("");
}

// Those before any star.
static Strs positional_names(Arena *arena, const Node *function) {
    Strs names = {0};
    Symbols parameters = unit_parameters(arena, function);
    for (size_t i = parameters_receiver(arena, function) != NULL;
         i < parameters.count && !str_equal(parameters.items[i]->name, rest_name(function, 1)) &&
         !str_equal(parameters.items[i]->name, rest_name(function, 2));
         i++)
        array_push(arena, &names, parameters.items[i]->name);
    return names;
}

const PythonOperand *python_operand_at(const PythonInvocation *invocation, Values *path) {
    array_each (operand, &invocation->operands) {
        size_t size = strcmp(operand->group, "self") == 0 ? 1 : 2;
        if (path->count < size || !str_is(path->items[0].text, operand->group))
            continue;
        const Value *step = &path->items[size - 1];
        if (size == 1 || (step->kind == VALUE_TEXT ? str_equal(step->text, operand->key)
                                                   : step->integer == (int64_t)operand->index)) {
            *path = (Values){path->items + size, path->count - size};
            return operand;
        }
    }
    return NULL;
}

static const char *add_operand(PythonWriter *writer, PythonInvocation *invocation,
                               CallChanges changes, PythonOperand operand, const Value *value,
                               const char *hint) {
    PythonInvocation alone = {.operands = {&operand, 1}};
    bool is_changed = false;
    array_each (change, &changes)
        is_changed |=
            python_operand_at(&alone, &(Values){change->path.items, change->path.count}) != NULL;
    operand.code = python_write(writer, value, hint);
    if (is_changed && !python_is_name(str_of(operand.code)))
        operand.code = python_assign(writer, hint, operand.code);
    array_push(writer->arena, &invocation->operands, operand);
    return operand.code;
}

static Strings write_arguments(PythonWriter *writer, PythonInvocation *invocation,
                               const Node *function, CallChanges changes) {
    Arena *arena = writer->arena;
    Strings parts = {0};
    Strs names = positional_names(arena, function);
    const Value *arguments = value_member(writer->root, STR("arguments"));
    const Value *keywords = value_member(writer->root, STR("keywords"));
    for (size_t i = 0; arguments && i < arguments->items.count; i++)
        array_push(arena, &parts,
                   add_operand(writer, invocation, changes,
                               (PythonOperand){"arguments", .index = i}, &arguments->items.items[i],
                               i < names.count ? str_terminated(arena, names.items[i]) : NULL));
    for (size_t i = 0; keywords && i < keywords->items.count; i++) {
        const Value *item = &keywords->items.items[i];
        const char *code =
            add_operand(writer, invocation, changes, (PythonOperand){"keywords", item->key}, item,
                        str_terminated(arena, item->key));
        array_push(arena, &parts, python_keyword(arena, item->key, code));
    }
    return parts;
}

// A package may have something else under the name of one of its modules.
static const char *write_module(PythonWriter *writer, Str module) {
    Arena *arena = writer->arena;
    if (python_is_name(module) && map_add(arena, &writer->taken, module)) {
        python_need_import(writer, format(arena, "import %.*s", STR_ARG(module)));
        return str_terminated(arena, module);
    }
    python_need_import(writer, "import importlib");
    return python_assign(writer, "module",
                         format(arena, "importlib.import_module(%s)", python_quote(arena, module)));
}

static void write_globals(PythonWriter *writer, PythonInvocation *invocation) {
    Arena *arena = writer->arena;
    const Value *globals = value_member(writer->root, STR("globals"));
    if (!globals || globals->items.count == 0)
        return;
    const char *module = writer->has_setup ? write_module(writer, invocation->module) : NULL;
    array_each (item, &globals->items) {
        PythonOperand operand = {"globals", item->key, .code = str_terminated(arena, item->key)};
        operand.value = python_write(writer, item, python_lower_name(arena, item->key));
        if (module)
            operand.code = format(arena, "%s.%s", module, operand.code);
        Str code = str_of(operand.code);
        if (module)
            operand.owner =
                str_terminated(arena, str_head(code, code.size - last_part(code).size - 1));
        array_push(arena, &invocation->operands, operand);
    }
}

static bool is_blank(const Value *receiver) {
    bool is_empty = value_has_items(receiver) && !receiver->id;
    for (size_t i = 0; is_empty && i < receiver->items.count; i++) {
        const Value *item = &receiver->items.items[i];
        is_empty =
            receiver->kind == VALUE_OBJECT && (str_starts_with(item->key, STR("$")) ||
                                               str_is_one_of(item->key, PYTHON_CONTENT " args"));
    }
    return is_empty;
}

static const char *write_path(PythonWriter *writer, const Callee *callee, bool is_owner) {
    Str path = callee->owner.size ? callee->owner : callee->name;
    const char *code = callee->is_reachable ? python_import_from(writer, callee->module, path)
                                            : str_terminated(writer->arena, path);
    return is_owner || !callee->owner.size
               ? code
               : format(writer->arena, "%s.%.*s", code, STR_ARG(callee->name));
}

// What leads from a class's attribute to the function that takes the receiver first.
static const char *unbinding(const Callee *callee) {
    static const char *const members[][2] = {
        {"setter", ".fset"}, {"deleter", ".fdel"},         {"property", ".fget"},
        {"getter", ".fget"}, {"cached_property", ".func"}, {"classmethod", ".__func__"}};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (has_decorator(callee, members[i][0]))
            return members[i][1];
    return "";
}

static const char *write_on_receiver(Arena *arena, const Callee *callee, const char *receiver,
                                     const char *arguments) {
    const char *key = python_quote(arena, callee->name);
    if (has_decorator(callee, "setter"))
        return format(arena, "setattr(%s, %s, %s)", receiver, key, arguments);
    if (has_decorator(callee, "deleter"))
        return format(arena, "delattr(%s, %s)", receiver, key);
    if (str_is(callee->name, "__call__"))
        return format(arena, "%s(%s)", receiver, arguments);
    if (*unbinding(callee) && !has_decorator(callee, "classmethod"))
        return format(arena, "%s.%.*s", receiver, STR_ARG(callee->name));
    return format(arena, "%s.%.*s(%s)", receiver, STR_ARG(callee->name), arguments);
}

static bool yields(const Node *node) {
    bool found = node->kind == NODE_EXPRESSION && node->precedence == PYTHON_PARENTHESISED &&
                 python_starts_with_word(node, "yield");
    for (size_t i = 0; !found && i < node->count; i++)
        found = node->kids[i]->kind != NODE_FUNCTION && yields(node->kids[i]);
    return found;
}

static const char *write_expression(PythonWriter *writer, const Callee *callee,
                                    const char *receiver, Strings arguments) {
    Arena *arena = writer->arena;
    const Value *object = value_member(writer->root, STR("self"));
    bool is_hidden = object && object->kind == VALUE_OBJECT && value_member(object, callee->name);
    bool is_bound = receiver && callee->owner.size && !has_decorator(callee, "staticmethod") &&
                    !str_is(callee->name, "__new__");
    if (is_bound && ((callee->is_inherited && !is_hidden) || !writer->has_setup))
        return write_on_receiver(arena, callee, receiver, strings_join(arena, arguments, ", "));
    Buffer out = {.arena = arena};
    buffer_format(&out, "%s%s", write_path(writer, callee, false),
                  receiver ? unbinding(callee) : "");
    for (int64_t i = 0; i < callee->unwraps; i++)
        buffer_add_string(&out, ".__wrapped__");
    buffer_format(&out, "(%s%s%s)", receiver ? receiver : "",
                  receiver && arguments.count ? ", " : "", strings_join(arena, arguments, ", "));
    return buffer_str(&out).data;
}

PythonInvocation python_invoke(PythonWriter *writer, const Node *function, const char *name,
                               CallChanges changes) {
    Arena *arena = writer->arena;
    Callee callee = find_callee(arena, function, name, writer->root);
    const Value *object = value_member(writer->root, STR("self"));
    PythonInvocation invocation = {.module = callee.module,
                                   .is_async = python_starts_with_word(function, "async"),
                                   .is_generator = yields(function)};
    invocation.makes_receiver =
        callee.owner.size && str_is(callee.name, "__init__") && !callee.unwraps &&
        (!object || (is_blank(object) && (callee.is_inherited || !writer->has_setup)));
    writer->is_code &= callee.is_reachable;
    map_add(arena, &writer->taken,
            lexical_first_word(callee.owner.size ? callee.owner : callee.name));
    const char *receiver = NULL;
    if (object && !invocation.makes_receiver)
        receiver = add_operand(writer, &invocation, changes, (PythonOperand){"self"}, object,
                               python_lower_name(arena, last_part(python_class_of(object).path)));
    Strings arguments = write_arguments(writer, &invocation, function, changes);
    write_globals(writer, &invocation);
    if (invocation.makes_receiver) {
        PythonClass class = object ? python_class_of(object) : (PythonClass){0};
        writer->is_code &= !str_is(class.form, "local");
        invocation.expression =
            format(arena, "%s(%s)",
                   class.module.size ? python_import_from(writer, class.module, class.path)
                                     : write_path(writer, &callee, true),
                   strings_join(arena, arguments, ", "));
    } else {
        invocation.expression = write_expression(writer, &callee, receiver, arguments);
    }
    return invocation;
}

// Statements that cannot be run would only be in the way, so what is no code is on one line.
CallCode python_write_call(Arena *arena, const Node *function, const char *name,
                           const Value *call) {
    PythonWriter writer = python_writer(arena, call, true);
    PythonInvocation invocation = python_invoke(&writer, function, name, (CallChanges){0});
    bool is_code = writer.is_code;
    if (!is_code) {
        writer = python_writer(arena, call, false);
        writer.is_brief = true;
        invocation = python_invoke(&writer, function, name, (CallChanges){0});
    }
    array_each (operand, &invocation.operands)
        if (operand->value && (is_code || strlen(operand->value) <= LONGEST_DESCRIBED_GLOBAL))
            array_push(arena, &writer.setup,
                       format(arena, "%s = %s", operand->code, operand->value));
    if (invocation.is_async && !invocation.is_generator) {
        python_need_import(&writer, "import asyncio");
        invocation.expression = format(arena, "asyncio.run(%s)", invocation.expression);
    }
    return (CallCode){is_code ? writer.imports : (Strings){0}, writer.setup, invocation.expression,
                      is_code};
}

const Value *python_step(Arena *arena, const Value *value, const Value *step, const char **place) {
    if (step->kind != VALUE_TEXT) {
        bool is_set = value && str_is_one_of(python_class_of(value).path, "set frozenset");
        *place = format(arena, is_set ? "sorted(%s)[%lld]" : "%s[%lld]", *place,
                        (long long)step->integer);
        return value && value_has_items(value) && (size_t)step->integer < value->items.count
                   ? &value->items.items[step->integer]
                   : NULL;
    }
    const char *key = python_quote(arena, step->text);
    bool is_array = value && str_is(python_class_of(value).module, "numpy");
    if (value && value->kind == VALUE_MAP)
        *place = format(arena, "%s[%s]", *place, key);
    else if (str_is_one_of(step->text, "$state __state__"))
        *place = format(arena, "%s.__getstate__()", *place);
    else if (value && str_is(step->text, "_children") && value_member(value, STR("$maker")))
        *place = format(arena, "list(%s)", *place); // of an XML element
    else if (!python_is_name(step->text))
        *place = format(arena, "getattr(%s, %s)", *place, key);
    else if (!str_is(step->text, is_array ? "items" : PYTHON_CONTENT))
        *place = format(arena, "%s.%.*s", *place, STR_ARG(step->text));
    return value ? value_member(value, step->text) : NULL;
}

static const char *parameter_at(Arena *arena, const Node *function, const Value *step) {
    Strs names = positional_names(arena, function);
    if (step->kind != VALUE_TEXT) {
        size_t index = (size_t)step->integer;
        Str rest = rest_name(function, 1).size ? rest_name(function, 1) : STR("args");
        return index < names.count ? str_terminated(arena, names.items[index])
                                   : format(arena, "%.*s[%zu]", STR_ARG(rest), index - names.count);
    }
    bool is_own = rest_name(function, 2).size == 0;
    Symbols parameters = unit_parameters(arena, function);
    array_each (parameter, &parameters)
        is_own |= str_equal((*parameter)->name, step->text);
    return is_own ? str_terminated(arena, step->text)
                  : format(arena, "%.*s[%s]", STR_ARG(rest_name(function, 2)),
                           python_quote(arena, step->text));
}

// A dict with other keys than texts is a list of pairs, so two steps lead to one of its values.
static const Value *find_pair(const Value *value, const Value *steps, size_t count) {
    bool is_pair = value && count > 1 && value->kind == VALUE_LIST && value->class_name &&
                   str_is_one_of(python_class_of(value).path, "dict OrderedDict Counter") &&
                   steps[0].kind == VALUE_INTEGER &&
                   (size_t)steps[0].integer < value->items.count && steps[1].kind == VALUE_INTEGER;
    const Value *pair = is_pair ? &value->items.items[steps[0].integer] : NULL;
    return pair && pair->kind == VALUE_TUPLE && pair->items.count == 2 ? pair : NULL;
}

const char *python_write_place(Arena *arena, const Node *function, const Value *call, Values path) {
    if (path.count == 0)
        return "";
    Str group = path.items[0].text;
    const char *receiver = parameters_receiver(arena, function);
    const char *place = str_is(group, "self") && receiver ? receiver : str_terminated(arena, group);
    const Value *value = value_member(call, group);
    size_t at = 1;
    if (path.count > 1 && str_is_one_of(group, "arguments keywords globals")) {
        value = python_step(arena, value, &path.items[at++], &place);
        place = str_is(group, "globals") ? str_terminated(arena, path.items[1].text)
                                         : parameter_at(arena, function, &path.items[1]);
    }
    for (; at < path.count; at++) {
        value = python_resolve(call, value);
        const Value *pair = find_pair(value, path.items + at, path.count - at);
        if (!pair) {
            value = python_step(arena, value, &path.items[at], &place);
        } else if (path.items[++at].integer) {
            place =
                format(arena, "%s[%s]", place, python_write_value(arena, pair->items.items, NULL));
            value = &pair->items.items[1];
        } else {
            place = format(arena, "list(%s)[%lld]", place, (long long)path.items[at - 1].integer);
            value = pair->items.items;
        }
    }
    return place;
}
