// A hooked function keeps its head, and so its name, its length and its sort. Its parameters and
// its body move into an inner function, which the runtime is shown with the call as it was passed,
// and can call again. A class's constructor stays whole, since only `new` can run it.
#include "lang/js/hook.h"

#include "lang/js/component.h"
#include "lang/js/function.h"

// As in runtime/node/origin.cjs.
enum { KEEPS_THIS = 1, IS_ARROW = 2, IS_GENERATOR = 4 };
enum { MOST_VARIABLES = 64, DEEPEST_CALLEE = 2 };

static const char helpers[] =
    "function @k(i,k,f,t,a,v,n){return(@H||@h()).f?@H.f().enter(i,k,f,t,a,v,n,globalThis):f}"
    "function @p(c,f,s){(@H||@h()).f&&@H.f().reveal(c,f,s)}"
    "function @d(i,p){(@H||@h()).f&&@H.f().define(i,p,globalThis)}\n";

static bool is_hook(const Site *site) {
    return site && site->kind == SITE_CALL && !site->is_omitted;
}

static const Site *hook_of(const Emitter *emitter, const Node *function) {
    const Site *site = mutant_schema_find(emitter->schema, function, SITE_CALL);
    return is_hook(site) && !emitter->in_alternative ? site : NULL;
}

static bool has_hooks(const MutantSchema *schema) {
    for (size_t id = schema->marks; id < schema->sites.count; id++)
        if (is_hook(schema->sites.items[id]))
            return true;
    return false;
}

// Only an arrow shares these with the function around it.
static bool keeps_this(const Node *function) {
    return node_has(function, JS_IS_ARROW) || js_function_has(function, "super new.target");
}

const char *js_hook_obstacle(Arena *arena, const Node *function) {
    JsFunction facts = js_function_of(arena, function);
    if (node_has(function, NODE_IS_FROZEN) || !facts.parameters || !facts.body)
        return "darn leaves its code as it is";
    if (facts.is_class_constructor)
        return NULL;
    Nodes parameters = js_parameter_nodes(arena, facts.parameters);
    array_each (parameter, &parameters)
        if (str_starts_with((*parameter)->text, STR("@")))
            return "a parameter has a decorator";
    if (node_has(function, JS_IS_ARROW) || !keeps_this(function))
        return NULL;
    return facts.is_generator ? "it is a generator that uses `super`"
           : js_function_has(function, "arguments")
               ? "it uses `arguments` beside `super` or `new.target`"
               : NULL;
}

// The variables around a function that its hook can read.
typedef struct {
    Arena *arena;
    const Node *function;
    Symbols named, others;
    Map seen;
} Variables;

// The import or the declaration by which a name comes from another module, or NULL.
static const Node *import_of(const Node *name) {
    for (const Node *node = name; node->parent && node->kind != NODE_FUNCTION;
         node = node->parent) {
        const Node *value = node->kind == NODE_VARIABLE ? node_kid(node, ROLE_VALUE) : NULL;
        if (value || node_is_statement(node))
            return str_starts_with_any((value ? value : node)->text, "require(|import |import{")
                       ? node
                       : NULL;
    }
    return NULL;
}

// Says whether the symbol is one from outside the function that has not been met before.
static bool meets(Variables *variables, const Symbol *symbol) {
    const Node *function = variables->function;
    return symbol && !symbol->is_hidden && !str_is(symbol->name, "this") &&
           !span_contains(function->span, symbol->scope) &&
           unit_lookup(function->unit, symbol->name, function->span.end - 1) == symbol &&
           js_may_read(function, symbol->name) &&
           map_add(variables->arena, &variables->seen, symbol->name);
}

static bool is_from_package(const Node *import) {
    return import && !str_contains_any(import->text, "'.|\".");
}

// Also those that the functions which it names do.
static void add_named(Variables *variables, const Node *node, int depth) {
    for (size_t i = 0; i < node->count; i++)
        add_named(variables, node->kids[i], depth);
    if (node->kind != NODE_NAME || !meets(variables, node->symbol))
        return;
    const Node *name = js_declaration_of(node->unit, node->symbol);
    if (is_from_package(import_of(name)) || variables->named.count == MOST_VARIABLES)
        return;
    array_push(variables->arena, &variables->named, node->symbol);
    const Node *code = name->role == ROLE_NAME ? name->parent : NULL;
    code = code && code->kind == NODE_VARIABLE ? node_kid(code, ROLE_VALUE) : code;
    if (code && code->kind == NODE_FUNCTION && !node->symbol->is_parameter &&
        depth < DEEPEST_CALLEE)
        add_named(variables, code, depth + 1);
}

// An import that the function does not name may be only a type.
static void add_others(Variables *variables) {
    const Node *function = variables->function;
    Symbols visible = unit_visible(variables->arena, function->unit, function->span.start);
    array_each (symbol, &visible) {
        if (variables->others.count == MOST_VARIABLES || !meets(variables, *symbol))
            continue;
        const Node *import = import_of(js_declaration_of(function->unit, *symbol));
        if (!import || (import->kind == NODE_VARIABLE && !is_from_package(import)))
            array_push(variables->arena, &variables->others, *symbol);
    }
}

// A Cell of runtime/node/state.cjs. In `place`, "@" is the object.
static void add_cell(Emitter *emitter, Str name, const char *place, bool is_writable) {
    Buffer *out = &emitter->printer.out;
    const char *prefix = emitter->prefix;
    place = str_replace(out->arena, str_of(place), STR("@"), str_of(prefix)).data;
    buffer_format(out, "[\"%.*s\",%s=>%s", STR_ARG(name), prefix, place);
    if (is_writable)
        buffer_format(out, ",(%s,%sw)=>{%s=%sw}", prefix, prefix, place, prefix);
    buffer_add_string(out, "],");
}

static void add_variables(Emitter *emitter, const Node *function) {
    Variables variables = {emitter->printer.out.arena, function};
    bool may_assign = !js_is_svelte(function->unit); // its compiler would see a reactive change
    add_named(&variables, function, 0);
    add_others(&variables);
    const Symbols *lists[] = {&variables.named, &variables.others};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        emit_pattern(emitter, NULL, i ? "],[" : "()=>[[");
        array_each (symbol, lists[i])
            add_cell(emitter, (*symbol)->name, str_terminated(variables.arena, (*symbol)->name),
                     may_assign && !(*symbol)->is_read_only);
    }
    emit_pattern(emitter, NULL, "]]");
}

void js_hook_enter(Emitter *emitter, const Node *function) {
    const Site *site = hook_of(emitter, function);
    if (!site || !js_function_of(emitter->printer.out.arena, function).is_class_constructor)
        return;
    Str name = js_class_name(function->parent);
    emit_pattern(emitter, site, "@k(#,0,");
    buffer_add(&emitter->printer.out, name.size ? name : STR("new.target"));
    emit_pattern(emitter, site, ",void 0,arguments,");
    add_variables(emitter, function);
    emit_pattern(emitter, site, ",new.target);");
}

// Those that count for the function's length, by their own names where they have one.
static const char *outer_parameters(const Emitter *emitter, const Node *function,
                                    const JsFunction *facts) {
    Arena *arena = emitter->printer.out.arena;
    Nodes parameters = js_parameter_nodes(arena, facts->parameters);
    Strings names = {0};
    array_each (parameter, &parameters) {
        const Node *target = js_parameter_target(*parameter);
        bool has_default = target != *parameter && (*parameter)->count > 1;
        if (!facts->is_setter && (has_default || str_starts_with(target->text, STR("..."))))
            break;
        array_push(arena, &names,
                   target->kind == NODE_NAME
                       ? str_terminated(arena, target->text)
                       : format(arena, "%s%zu", emitter->prefix, names.count));
    }
    if (node_has(function, JS_IS_ARROW))
        array_push(arena, &names, format(arena, "...%sr", emitter->prefix));
    return strings_join(arena, names, ",");
}

static void add_inner(Emitter *emitter, const Node *function, const JsFunction *facts) {
    bool is_bare = facts->parameters->kind == NODE_NAME;
    bool is_arrow = keeps_this(function);
    emit_pattern(emitter, NULL, node_has(function, JS_IS_ASYNC) ? "async " : "");
    emit_pattern(emitter, NULL, is_arrow ? "" : facts->is_generator ? "function*" : "function");
    emit_pattern(emitter, NULL, is_bare ? "(" : "");
    print_node(&emitter->printer, facts->parameters);
    emit_pattern(emitter, NULL, is_bare ? ")=>" : is_arrow ? "=>" : "");
    print_node(&emitter->printer, facts->body);
}

// Sloppy code would turn its `this` into an object.
static bool asks_for_strictness(const Node *body) {
    for (size_t i = 0; i < body->count && node_has(body->kids[i], JS_IS_DIRECTIVE); i++)
        if (str_contains(body->kids[i]->text, STR("use strict")))
            return true;
    return false;
}

static void add_hooked(Emitter *emitter, const Site *site, const JsFunction *facts) {
    Buffer *out = &emitter->printer.out;
    const Node *function = site->node;
    Str source = function->unit->source.bytes;
    bool is_arrow = node_has(function, JS_IS_ARROW);
    const char *names = outer_parameters(emitter, function, facts);
    buffer_add(out, str_slice(source, function->span.start, facts->parameters->span.start));
    buffer_format(out, "(%s)", names);
    buffer_add(out, str_slice(source, facts->parameters->span.end, facts->body->span.start));
    buffer_format(out, "{%s%s%s",
                  !is_arrow && asks_for_strictness(facts->body) ? "'use strict';" : "",
                  facts->is_setter ? "" : "return ",
                  facts->is_generator               ? "yield* "
                  : node_has(function, JS_IS_ASYNC) ? "await "
                                                    : "");
    emit_pattern(emitter, site, "@k(#,");
    buffer_format(out, "%d,",
                  (keeps_this(function) ? KEEPS_THIS : 0) | (is_arrow ? IS_ARROW : 0) |
                      (facts->is_generator ? IS_GENERATOR : 0));
    add_inner(emitter, function, facts);
    // An example needs the object of a method, even if that does not use it.
    bool has_self = facts->uses_this || (!is_arrow && facts->is_of_instances);
    buffer_format(out, ",%s,%s,", has_self ? "this" : "void 0",
                  is_arrow ? format(out->arena, "[%s]", names) : "arguments");
    add_variables(emitter, function);
    bool may_construct =
        !is_arrow && !facts->is_method && !facts->is_generator && !node_has(function, JS_IS_ASYNC);
    buffer_format(out, "%s)%s}", may_construct ? ",new.target" : "",
                  is_arrow ? format(out->arena, "(%s)", names) : ".apply(this,arguments)");
}

static bool is_private(const Node *member) {
    return member->count && member->kids[0]->kind == NODE_WORD &&
           str_starts_with(member->kids[0]->text, STR("#"));
}

static bool has_private(const Node *body) {
    for (size_t i = 0; i < body->count; i++)
        if (is_private(body->kids[i]))
            return true;
    return false;
}

// It comes first, since a later static field may make an object of the class.
static void add_revealing(Emitter *emitter, const Node *body) {
    Buffer *out = &emitter->printer.out;
    Str name = js_class_name(body);
    emit_pattern(emitter, NULL, "{static #@=@p(");
    buffer_add(out, name.size ? name : STR("this"));
    for (int wants_static = 0; wants_static < 2; wants_static++) {
        buffer_add_string(out, ",[");
        for (size_t i = 0; i < body->count; i++) {
            const Node *member = body->kids[i];
            if (is_private(member) && member->kind != NODE_FUNCTION &&
                js_is_static(member) == wants_static)
                add_cell(emitter, member->kids[0]->text,
                         format(out->arena, "@.%.*s", STR_ARG(member->kids[0]->text)), true);
        }
        buffer_add_string(out, "]");
    }
    buffer_add_string(out, ");");
    size_t brace = out->size;
    print_inside(&emitter->printer, body);
    out->data[brace] = ' ';
}

bool js_hook_print(Emitter *emitter, const Node *node) {
    if (node_has(node, JS_IS_CLASS_BODY) && has_private(node) && has_hooks(emitter->schema) &&
        !js_is_svelte(node->unit)) {
        add_revealing(emitter, node);
        return true;
    }
    const Site *site = node->kind == NODE_FUNCTION ? hook_of(emitter, node) : NULL;
    JsFunction facts = site ? js_function_of(emitter->printer.out.arena, node) : (JsFunction){0};
    if (!site || facts.is_class_constructor)
        return false;
    add_hooked(emitter, site, &facts);
    return true;
}

// Lets the runtime get into a function that no test calls. Those calls end at the hook.
static void add_definition(Emitter *emitter, const Site *site) {
    Buffer *out = &emitter->printer.out;
    JsFunction facts = js_function_of(out->arena, site->node);
    if (!facts.owner || !facts.is_top || str_starts_with(facts.member, STR("#")) ||
        str_is(str_before(str_of(facts.owner), "."), JS_DEFAULT_EXPORT))
        return;
    const char *owner = facts.owner;
    const char *use =
        format(out->arena, "%s%.*s%s", facts.member.size ? "." : "", STR_ARG(facts.member),
               facts.is_getter   ? ""
               : facts.is_setter ? "=0"
                                 : "()");
    emit_pattern(emitter, site, facts.is_class_constructor ? "@d(#,[()=>@k(#,0," : "@d(#,[()=>");
    if (facts.is_class_constructor)
        buffer_format(out, "%s,void 0,[],()=>[[],[]],%s)", owner, owner);
    else if (facts.is_of_instances)
        buffer_format(out, "new %s()%s,()=>%s.prototype%s", owner, use, owner, use);
    else
        buffer_format(out, "%s%s%s", facts.is_constructor ? "new " : "", owner, use);
    buffer_add_string(out, "]);\n");
}

void js_hook_finish(Emitter *emitter, const Unit *unit) {
    const MutantSchema *schema = emitter->schema;
    if (!has_hooks(schema))
        return;
    emit_pattern(emitter, NULL, helpers);
    for (size_t id = schema->marks; id < schema->sites.count; id++) {
        const Site *site = schema->sites.items[id];
        if (is_hook(site) && site->node->unit == unit && !component_is_file(unit->source.path))
            add_definition(emitter, site);
    }
}
