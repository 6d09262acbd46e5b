// Finds the tests in a file that also holds the code, and freezes them with all that serves them:
// the loops and helpers around them, and the data that they alone use.
#include "lang/js/js.h"

static const char registrars[] =
    "describe it test suite context specify bench before after beforeEach afterEach beforeAll "
    "afterAll setup teardown suiteSetup suiteTeardown xit fit xtest xdescribe fdescribe";
static const char modifiers[] = "only skip todo each for concurrent sequential shuffle failing "
                                "fails skipIf runIf prop describe it test suite";

typedef struct {
    Arena *arena;
    Map own;     // the names of the file's own functions and parameters
    Map helpers; // the names of functions that hold test code
    Map used;    // the names that the code under test mentions
    bool has_tests;
} Finder;

// The name that a chain of fields and calls starts with, when each field is one of `fields`.
static Str chain_start(const Node *node, const char *fields) {
    while (node->count && (js_is_link(node) || node->kind == NODE_EXPRESSION)) {
        if (fields && node->kind == NODE_FIELD && !str_is_one_of(node->kids[1]->text, fields))
            return STR("");
        node = node->kids[0];
    }
    return node->kind == NODE_NAME ? node->text : STR("");
}

static bool registers_test(const Finder *finder, const Node *call) {
    Str name = chain_start(call, modifiers);
    if (map_get(&finder->helpers, name))
        return true;
    if (!str_is_one_of(name, registrars) || map_get(&finder->own, name) || call->count < 2)
        return false;
    const Node *first = call->kids[1];
    bool is_titled = first->kind == NODE_STRING || first->type == &js_string;
    return (is_titled && call->count > 2) || call->kids[call->count - 1]->kind == NODE_FUNCTION ||
           (call->count == 2 && str_is_one_of(name, "beforeEach afterEach beforeAll afterAll"));
}

static bool is_assertion(const Finder *finder, const Node *call) {
    Str name = chain_start(call, NULL);
    return (str_is_one_of(name, "assert expect chai") && !map_get(&finder->own, name)) ||
           str_is(call->kids[0]->text, "console.assert");
}

// Code under test may assert its own preconditions, but seldom in these ways.
static bool checks_result(const Finder *finder, const Node *call) {
    return is_assertion(finder, call) && (str_is(chain_start(call, NULL), "expect") ||
                                          str_contains(call->kids[0]->text, STR("qual")));
}

static bool is_test_code(const Finder *finder, const Node *node, bool is_top_level) {
    if (node->kind == NODE_FIELD)
        return str_is(node->text, "import.meta.vitest");
    if (node->kind != NODE_CALL)
        return false;
    return registers_test(finder, node) ||
           str_is_one_of(node->kids[0]->text, "fc.assert fc.check jest.mock jest.unmock vi.mock "
                                              "vi.unmock vi.hoisted") ||
           (is_top_level ? is_assertion(finder, node)
                         : finder->has_tests && checks_result(finder, node));
}

// Returns whether test code is in the node, and so in the statements around it.
static bool freeze_tests(Finder *finder, Node *node, bool is_top_level) {
    bool found = is_test_code(finder, node, is_top_level);
    finder->has_tests |= found;
    for (size_t i = 0; !found && i < node->count; i++) {
        Node *kid = (Node *)node->kids[i];
        const Node *callee = node->kind == NODE_CALL && i == 0 ? js_core(kid) : kid;
        const Node *body = callee->kind == NODE_FUNCTION ? node_kid(callee, ROLE_BODY) : NULL;
        // A function that is called on the spot may wrap the code and its tests alike.
        if (body && node->kind == NODE_CALL && i == 0)
            for (size_t j = 0; j < body->count; j++)
                freeze_tests(finder, (Node *)body->kids[j], is_top_level);
        else
            found = freeze_tests(finder, kid, is_top_level && node->kind != NODE_FUNCTION);
    }
    if (found || (node->kind == NODE_EFFECT && node->kids[0]->kind == NODE_CALL &&
                  is_assertion(finder, node->kids[0])))
        node->flags |= NODE_IS_FROZEN;
    const Node *name = found && !node_has(node, JS_IS_ARROW) ? node_kid(node, ROLE_NAME) : NULL;
    const Node *value = node->kind == NODE_VARIABLE ? node_kid(node, ROLE_VALUE) : node;
    if (name && value && value->kind == NODE_FUNCTION)
        map_add(finder->arena, &finder->helpers, name->text);
    return found;
}

static void find_used(Finder *finder, const Node *node) {
    // An export is frozen, but uses what it names.
    if (node_has(node, NODE_IS_FROZEN) && node_is_statement(node) &&
        !str_starts_with_any(node->text, "export|module.exports"))
        return;
    if (node->kind == NODE_NAME && node->role != ROLE_NAME)
        map_add(finder->arena, &finder->used, node->text);
    for (size_t i = 0; i < node->count; i++)
        find_used(finder, node->kids[i]);
}

static bool is_function(const Node *node) {
    return node->kind == NODE_FUNCTION;
}

static bool is_test_data(const Finder *finder, const Node *statement) {
    bool is_data = statement->kind == NODE_DECLARATION && !node_holds(statement, is_function);
    for (size_t i = 0; is_data && i < statement->count; i++) {
        const Node *name = node_kid(statement->kids[i], ROLE_NAME);
        is_data = name && name->kind == NODE_NAME && !map_get(&finder->used, name->text);
    }
    return is_data;
}

void js_freeze_tests(Arena *arena, const Unit *unit) {
    Finder finder = {arena};
    const Node *root = unit->root;
    array_each (symbol, &unit->symbols)
        if ((*symbol)->type == &js_function || (*symbol)->is_parameter)
            map_add(arena, &finder.own, (*symbol)->name);
    // The second pass knows that the file has tests, and the third knows all their helpers.
    for (int pass = 0; pass < 3 && (pass == 0 || finder.has_tests); pass++)
        for (size_t i = 0; i < root->count; i++)
            freeze_tests(&finder, (Node *)root->kids[i], true);
    if (!finder.has_tests)
        return;
    find_used(&finder, root);
    for (size_t i = 0; i < root->count; i++)
        if (is_test_data(&finder, root->kids[i]))
            ((Node *)root->kids[i])->flags |= NODE_IS_FROZEN;
}
