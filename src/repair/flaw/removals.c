// Patches that pass by taking away what stood in the way of a test. Some real fixes do that too, so
// these flaws weigh less than the others.
#include "lang/language.h"
#include "repair/flaw/rules.h"

static bool reports_error(const FlawScope *scope, const Node *call) {
    Str callee = call->kids[0]->text;
    int64_t status;
    if (str_is_one_of(node_callee_name(call), "exit _exit"))
        return call->count == 2 && !(node_integer(call->kids[1], &status) && status == 0);
    return flaw_name_has(scope->arena, callee,
                         "error errors perror errx fail assert abort fatal panic die reject") &&
           !flaw_name_has(scope->arena, callee, "clear reset pop free remove get is has");
}

static bool is_error(const FlawScope *scope, Nodes side, const Node *node) {
    (void)side;
    if (node->kind == NODE_STATEMENT)
        return flaw_is_raise(node) || str_starts_with_any(node->text, "assert |assert(");
    const Node *call = (node->kind == NODE_EFFECT || node->kind == NODE_RETURN) && node->count == 1
                           ? node_bare(node->kids[0])
                           : NULL;
    return call && call->kind == NODE_CALL && reports_error(scope, call);
}

// An `if` that only gives up, with null or a negative number.
static bool is_guard(const FlawScope *scope, Nodes side, const Node *node) {
    (void)scope, (void)side;
    const Node *then = node->kind == NODE_IF ? node_kid(node, ROLE_THEN) : NULL;
    if (then && then->kind == NODE_BLOCK && then->count == 1)
        then = then->kids[0];
    const Node *result =
        then && then->kind == NODE_RETURN && then->count == 1 ? node_bare(then->kids[0]) : NULL;
    return result && (result->kind == NODE_NULL ||
                      (result->op == OP_NEGATE && result->kids[0]->kind == NODE_NUMBER));
}

static bool is_branch(const FlawScope *scope, Nodes side, const Node *node) {
    (void)scope, (void)side;
    return node->kind == NODE_IF;
}

static bool is_clause(const FlawScope *scope, Nodes side, const Node *node) {
    (void)scope, (void)side;
    bool is_joined =
        node->parent && node->parent->kind == NODE_BINARY && op_is_logical(node->parent->op);
    return (is_joined || node_has(node, NODE_IS_TRUTH)) && node->kind != NODE_PAREN &&
           node->op != OP_NOT && !op_is_logical(node->op);
}

// The value that a clause tests for being null, or NULL.
static const Node *null_tested(const Node *clause) {
    if (clause->kind != NODE_BINARY)
        return clause->type->kind == TYPE_POINTER && node_is_path(clause) ? clause : NULL;
    for (size_t i = 0; op_is_comparison(clause->op) && i < 2; i++)
        if (node_bare(clause->kids[i])->kind == NODE_NULL)
            return node_bare(clause->kids[1 - i]);
    return NULL;
}

// A test for null of a value whose contents the new code goes on to use.
static bool is_needed_null_test(const FlawScope *scope, Nodes side, const Node *node) {
    const Node *value = is_clause(scope, side, node) ? null_tested(node) : NULL;
    array_each (use, &scope->new)
        if (value && (*use)->count && (*use)->kids[0]->hash == value->hash &&
            ((*use)->kind == NODE_FIELD || (*use)->kind == NODE_INDEX ||
             (*use)->op == OP_DEREFERENCE))
            return true;
    return false;
}

// The check may then have moved into what is called, or a result may have taken the error's place.
static bool brings_new_work(const FlawScope *scope) {
    Map known = {0};
    array_each (node, &scope->old) {
        map_add(scope->arena, &known, KEY_OF((*node)->hash));
        if ((*node)->kind == NODE_CALL)
            map_add(scope->arena, &known, node_callee_name(*node));
    }
    array_each (each, &scope->new) {
        const Node *node = *each;
        bool is_new_result = node->kind == NODE_RETURN && node->count &&
                             node->kids[0]->kind != NODE_NULL &&
                             !map_get(&known, KEY_OF(node->kids[0]->hash));
        if (is_new_result || (node->kind == NODE_CALL && !map_get(&known, node_callee_name(node))))
            return true;
    }
    return false;
}

Flaw flaw_deleted_check(const FlawScope *scope) {
    if (brings_new_work(scope))
        return (Flaw){0};
    const Node *error = flaw_removed(scope, is_error);
    if (error)
        return flaw_at(scope, FLAW_DELETED_CHECK, "deletes the error $0", error);
    const Node *guard = flaw_removed(scope, is_guard);
    const Node *check = NULL;
    if (guard && (flaw_removed(scope, is_branch) || scope->new.count + 2 <= scope->old.count))
        check = node_kid(guard, ROLE_CONDITION);
    else if (flaw_removed(scope, is_clause))
        check = flaw_removed(scope, is_needed_null_test);
    return flaw_at(scope, FLAW_DELETED_CHECK, "deletes the check $0", check);
}

static bool reads_parameter(const Node *node) {
    return node->kind == NODE_NAME && node->symbol && node->symbol->is_parameter &&
           node->role != ROLE_NAME && node->span.start >= node->symbol->declaration.end &&
           !(node->parent->kind == NODE_ASSIGN && node->parent->op == OP_NONE &&
             node->parent->kids[0] == node) &&
           (!node_has(node, NODE_IS_PLACE) || node_is_expression(node->parent));
}

static bool has_parameter(const FlawScope *scope, const Node *function, Str name) {
    Symbols parameters = unit_parameters(scope->arena, function);
    array_each (parameter, &parameters)
        if (str_equal((*parameter)->name, name))
            return true;
    return false;
}

static bool is_unread_parameter(const FlawScope *scope, Str name) {
    bool is_declared = false;
    array_each (node, &scope->new) {
        if (reads_parameter(*node) && str_equal((*node)->text, name))
            return false;
        is_declared |= (*node)->kind == NODE_FUNCTION && has_parameter(scope, *node, name);
    }
    return is_declared;
}

Flaw flaw_unused_parameter(const FlawScope *scope) {
    Map seen = {0};
    array_each (each, &scope->old) {
        const Node *read = *each;
        const LanguageIdioms *idioms = &read->unit->language->idioms;
        if (reads_parameter(read) && map_add(scope->arena, &seen, read->text) &&
            !str_is_one_of(read->text, idioms->receivers) &&
            !str_is_one_of(read->text, idioms->class_receivers) &&
            is_unread_parameter(scope, read->text))
            return flaw_at(scope, FLAW_UNUSED_PARAMETER, "no longer uses the parameter $0", read);
    }
    return (Flaw){0};
}
