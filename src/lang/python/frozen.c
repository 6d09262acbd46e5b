// What is never edited.
#include "lang/lexical.h"
#include "lang/python/python.h"

static const char test_hooks[] =
    "setup teardown setup_module teardown_module setup_function teardown_function setUp tearDown "
    "setUpModule tearDownModule setUpClass tearDownClass load_tests";
static const char test_decorators[] = "fixture given parametrize composite";

// A statement that holds test code cannot be deleted or moved either.
static void freeze_as_test(Node *node) {
    node->flags |= NODE_IS_FROZEN | NODE_HAS_UNIQUE;
}

// The last name in `@a.b.c(...)`.
static Str decorator_name(const Node *decorator) {
    Str path = str_before(str_from(decorator->text, 1), "(");
    Str name = {0};
    while (str_next(&path, '.', &name))
        continue;
    return str_trim(name);
}

static bool is_test_class(const Node *node) {
    Str name = node->kids[0]->text;
    bool is_test = str_starts_with(name, STR("Test"));
    for (size_t i = 1; i + 1 < node->count; i++)
        is_test |= str_ends_with(node->kids[i]->text, STR("TestCase"));
    // A class that takes its test base from elsewhere still shows in its methods.
    const Node *body = node->kids[node->count - 1];
    for (size_t i = 0; node->count > 2 && i < body->count; i++)
        is_test |= str_starts_with(body->kids[i]->text, STR("def test_"));
    return is_test;
}

static bool is_test_definition(const Node *node) {
    if (python_is_class(node))
        return node->count > 1 && is_test_class(node);
    if (node->kind != NODE_FUNCTION || node->precedence == PYTHON_LAMBDA || node->count == 0)
        return false;
    Str name = node->kids[0]->text;
    bool is_method = text_indent_at(node->unit->source.bytes, node->span.start).size > 0;
    return str_starts_with(name, is_method ? STR("test_") : STR("test")) ||
           (!is_method && str_is_one_of(name, test_hooks));
}

static bool is_decorated_test(const Node *node) {
    if (node->kind != NODE_STATEMENT || !str_starts_with(node->text, STR("@")))
        return false;
    for (size_t i = 0; i + 1 < node->count; i++)
        if (str_is_one_of(decorator_name(node->kids[i]), test_decorators) ||
            str_starts_with(node->kids[i]->text, STR("@pytest.")))
            return true;
    return false;
}

void python_freeze_tests(Node *node) {
    bool is_assertion = node->kind == NODE_STATEMENT && python_starts_with_word(node, "assert");
    if (is_assertion || is_test_definition(node) || is_decorated_test(node))
        freeze_as_test(node);
}

void python_freeze_doctest(Node *node) {
    if (node->kind == NODE_STRING && str_contains(node->text, STR(">>> ")) &&
        str_contains_any(node->text, "\n|\\n"))
        freeze_as_test(node);
}

static bool is_misread(const Node *node, size_t index) {
    const Node *kid = node->kids[index];
    if (kid->kind == NODE_PART && str_starts_with(kid->text, STR("*")))
        return node->kind != NODE_LIST && node->span.start == kid->span.start; // *a.b as (*a).b
    if (node->kind != NODE_BINARY && node->kind != NODE_UNARY && node->kind != NODE_CONDITIONAL)
        return false;
    if (!node_is_expression(kid))
        return kid->kind != NODE_FUNCTION; // `a if b else c as d`
    // It binds ^ tighter than &, and := tighter than `if`.
    return kid->precedence < node->precedence && !(node->op == OP_POWER && index == 1);
}

void python_freeze_misread(Node *node) {
    for (size_t i = 0; i < node->count; i++) {
        const Node *kid = node->kids[i];
        bool extends_star = node_has(kid, NODE_IS_FROZEN) && node->kind != NODE_LIST &&
                            str_starts_with(node->text, STR("*"));
        if (extends_star || is_misread(node, i))
            node->flags |= NODE_IS_FROZEN;
    }
}

static bool starts_at_margin(const Node *node) {
    Str bytes = node->unit->source.bytes;
    Str before = str_slice(bytes, text_line_at(bytes, node->span.start).start, node->span.start);
    return lexical_without_bom(before).size == 0 || str_ends_with(str_trim(before), STR(";"));
}

// Recovery from an error may lift statements out of their block. Then nothing can be trusted.
void python_freeze_broken(Node *root) {
    for (size_t i = 0; i < root->count; i++)
        if (root->kids[i]->kind == NODE_PART || !starts_at_margin(root->kids[i]))
            root->flags |= NODE_IS_FROZEN;
}
