// Scopes. Nodes come kids first, so a declaration waits until the scope that it belongs to ends.
#include "lang/js/js.h"

typedef enum { REACH_BLOCK, REACH_FUNCTION, REACH_THIS } Reach;

typedef struct Binding {
    Symbol *symbol;
    Node *name; // NULL when the tree has no node for it
    Reach reach;
    uint32_t ready; // from where it has a value; 0 when it is hoisted
} Binding;

// What the names of one pattern have in common.
typedef struct {
    Reach reach;
    uint32_t start, ready;
    bool is_parameter, is_read_only;
    const Type *type;
} Declaration;

static Str field_text(const Node *node, TSNode syntax, const char *name) {
    return span_text(node->unit->source.bytes, syntax_span(syntax_field(syntax, name)));
}

static const Type *annotated_type(Str annotation) {
    Str text = str_trim(str_from(annotation, annotation.size > 0));
    if (str_contains(text, STR("|")) || str_contains(text, STR("=>")))
        return str_starts_with(text, STR("(")) && !str_ends_with(text, STR("]")) ? &js_function
                                                                                 : &type_unknown;
    if (str_ends_with(text, STR("[]")) || str_starts_with(text, STR("Array<")))
        return &js_array;
    return str_is(text, "number")    ? &js_number
           : str_is(text, "string")  ? &js_string
           : str_is(text, "boolean") ? &type_boolean
                                     : &type_unknown;
}

static Symbol *declare(JsBinder *binder, Str name, Node *node, Declaration how) {
    Symbol *symbol = NEW(binder->arena, Symbol);
    *symbol = (Symbol){SYMBOL_VARIABLE,
                       name,
                       how.type ? how.type : &type_unknown,
                       .declaration = {how.start, node ? node->span.end : how.start + 1},
                       .is_parameter = how.is_parameter,
                       .is_read_only = how.is_read_only};
    array_push(binder->arena, &binder->bindings, (Binding){symbol, node, how.reach, how.ready});
    return symbol;
}

static void declare_pattern(JsBinder *binder, const Node *pattern, Declaration how) {
    if (pattern->kind == NODE_NAME && !str_is(pattern->text, "this"))
        declare(binder, pattern->text, (Node *)pattern, how);
    if (node_has(pattern, JS_IS_DEFAULT) && pattern->count) {
        how.type = pattern->type;
        declare_pattern(binder, pattern->kids[0], how);
    }
    how.type = NULL;
    for (size_t i = 0; node_has(pattern, JS_IS_PATTERN) && i < pattern->count; i++)
        declare_pattern(binder, pattern->kids[i], how);
}

// The local names of an import are those that no `as` follows.
static void note_imports(JsBinder *binder, const Node *node) {
    for (size_t i = 0; i < node->count; i++) {
        const Node *kid = node->kids[i];
        if (kid->kind == NODE_NAME && (kid->role != ROLE_NAME || node->count == 1))
            array_push(binder->arena, &binder->imported, kid);
        if (!str_starts_with(kid->text, STR("type ")))
            note_imports(binder, kid);
    }
}

static Declaration declaration_of(Str keyword, uint32_t start, uint32_t ready) {
    bool is_hoisted = str_starts_with(keyword, STR("var"));
    return (Declaration){is_hoisted ? REACH_FUNCTION : REACH_BLOCK, start, ready,
                         .is_read_only = !is_hoisted && !str_starts_with(keyword, STR("let"))};
}

static void declare_variables(JsBinder *binder, const Node *declaration) {
    for (size_t i = 0; i < declaration->count; i++) {
        const Node *variable = declaration->kids[i];
        Declaration how =
            declaration_of(declaration->text, declaration->span.start, variable->span.end);
        how.type = variable->type;
        if (variable->kind == NODE_VARIABLE && variable->count)
            declare_pattern(binder, variable->kids[0], how);
    }
}

// A name comes into scope once it has a value, unless code before that mentions it.
static uint32_t scope_start(const JsBinder *binder, const Binding *binding, Span scope) {
    const Nodes *mentions = map_get(&binder->mentions, binding->symbol->name);
    for (size_t i = mentions ? mentions->count : 0; i-- > 0;) {
        const Node *mention = mentions->items[i];
        if (mention->span.start < scope.start)
            break;
        if (mention != binding->name && mention->span.start < binding->ready)
            return scope.start;
    }
    return MAX(scope.start, binding->ready);
}

// Gives the scope those waiting declarations within it that reach no farther than `reach`.
static void end_scope(JsBinder *binder, Span scope, Reach reach) {
    size_t kept = binder->bindings.count;
    while (kept > 0 && binder->bindings.items[kept - 1].symbol->declaration.start >= scope.start)
        kept--;
    Map named = {0};
    for (size_t i = kept; i < binder->bindings.count; i++) {
        Binding binding = binder->bindings.items[i];
        if (binding.reach > reach) {
            binder->bindings.items[kept++] = binding;
            continue;
        }
        Symbol *symbol = map_get(&named, binding.symbol->name);
        if (!symbol) {
            symbol = binding.symbol;
            symbol->scope = (Span){scope_start(binder, &binding, scope), scope.end};
            map_put(binder->arena, &named, symbol->name, symbol);
            array_push(binder->arena, &binder->symbols, symbol);
        } else if (binding.symbol->is_parameter) { // and a `var` of the same name
            symbol->is_parameter = true;
            symbol->scope.start = scope.start;
        }
        if (binding.name)
            binding.name->symbol = symbol;
    }
    binder->bindings.count = kept;
}

static void declare_named(JsBinder *binder, const Node *node, TSNode syntax, const Type *type) {
    Str name = field_text(node, syntax, "name");
    if (name.size)
        declare(binder, name, (Node *)node_kid(node, ROLE_NAME),
                (Declaration){.start = node->span.start, .is_read_only = true, .type = type});
}

static void bind_function(JsBinder *binder, Node *node, TSNode syntax, Str type) {
    for (size_t i = 0; i < node->count; i++)
        if (node_has(node->kids[i], JS_IS_PATTERN) ||
            (node_has(node, JS_IS_ARROW) && node->kids[i]->role == ROLE_NAME))
            declare_pattern(
                binder, node->kids[i],
                (Declaration){.start = node->kids[i]->span.start, .is_parameter = true});
    if (str_is_one_of(type, "function_expression generator_function"))
        declare_named(binder, node, syntax, &js_function);
    end_scope(binder, node->span, node_has(node, JS_IS_ARROW) ? REACH_FUNCTION : REACH_THIS);
    for (size_t i = binder->symbols.count;
         i-- > 0 && span_contains(node->span, binder->symbols.items[i]->scope);)
        ((Symbol *)binder->symbols.items[i])->is_local = true;
    if (str_ends_with(type, STR("_declaration")))
        declare_named(binder, node, syntax, &js_function);
}

static void bind_name(JsBinder *binder, Node *node) {
    Nodes *mentions = map_get(&binder->mentions, node->text);
    if (!mentions) {
        mentions = NEW(binder->arena, Nodes);
        map_put(binder->arena, &binder->mentions, node->text, mentions);
    }
    array_push(binder->arena, mentions, node);
    // As a variable, `this` can be handed to formulas. Like a parameter, it starts with a value.
    if (str_is(node->text, "this"))
        declare(binder, node->text, node,
                (Declaration){REACH_THIS, node->span.start, .is_parameter = true,
                              .is_read_only = true, .type = &js_other});
}

static void bind_loop(JsBinder *binder, const Node *node, TSNode syntax) {
    const Node *place = node_kid(node, ROLE_NAME);
    Str keyword = field_text(node, syntax, "kind");
    if (place && keyword.size)
        declare_pattern(
            binder, place,
            declaration_of(keyword, node->span.start, node->kids[node->count - 1]->span.start));
    else if (place && place->kind == NODE_NAME)
        array_push(binder->arena, &binder->assigned, place);
    end_scope(binder, node->span, REACH_BLOCK);
}

void js_bind(JsBinder *binder, Node *node, TSNode syntax) {
    Str type = str_of(ts_node_type(syntax));
    if (node->kind == NODE_NAME) {
        bind_name(binder, node);
    } else if (node->kind == NODE_ASSIGN && node->kids[0]->kind == NODE_NAME) {
        array_push(binder->arena, &binder->assigned, node->kids[0]);
    } else if (node->kind == NODE_VARIABLE || node_has(node, JS_IS_DEFAULT)) {
        node->type = annotated_type(field_text(node, syntax, "type"));
    } else if (node->kind == NODE_DECLARATION) {
        declare_variables(binder, node);
    } else if (node->kind == NODE_FUNCTION) {
        bind_function(binder, node, syntax, type);
    } else if (node->kind == NODE_LOOP) {
        bind_loop(binder, node, syntax);
    } else if (str_is_one_of(type, "statement_block switch_body")) {
        end_scope(binder, node->span, REACH_BLOCK);
    } else if (node_has(node, JS_IS_CLASS_BODY) || str_is(type, "internal_module")) {
        end_scope(binder, node->span, REACH_THIS);
    } else if (str_is(type, "catch_clause") && node->count == 2) {
        declare_pattern(binder, node->kids[0],
                        (Declaration){.start = node->span.start, .is_parameter = true});
        end_scope(binder, node->span, REACH_BLOCK);
    } else if (str_is_one_of(type,
                             "class_declaration abstract_class_declaration enum_declaration")) {
        declare_named(binder, node, syntax, &js_other);
        if (str_starts_with(node->text, STR("const enum"))) // tsc leaves no object for it
            array_last(&binder->bindings).symbol->is_hidden = true;
    } else if (str_is(type, "import_statement") &&
               !str_starts_with(node->text, STR("import type "))) {
        note_imports(binder, node);
    }
}

// In TypeScript, an import that no expression mentions may be a type, which no code can read.
static void declare_imports(JsBinder *binder) {
    array_each (name, &binder->imported) {
        const Nodes *mentions = map_get(&binder->mentions, (*name)->text);
        if (mentions->count > 1 || !js_is_typescript((*name)->unit))
            declare(binder, (*name)->text, (Node *)*name,
                    (Declaration){.start = (*name)->span.start, .is_read_only = true});
    }
}

Symbols js_bind_file(JsBinder *binder, const Node *root) {
    declare_imports(binder);
    end_scope(binder, root->span, REACH_THIS);
    Unit declared = {.symbols = binder->symbols};
    unit_index_symbols(binder->arena, &declared);
    // Sloppy code may assign to a name that it never declares.
    array_each (name, &binder->assigned)
        if (!str_is_one_of((*name)->text, "arguments eval") &&
            !unit_lookup(&declared, (*name)->text, (*name)->span.start))
            declare(binder, (*name)->text, (Node *)*name,
                    (Declaration){.start = (*name)->span.start});
    end_scope(binder, root->span, REACH_THIS);
    return binder->symbols;
}
