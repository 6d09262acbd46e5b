// A first value for a variable that is declared without one.
#include "lang/print.h"
#include "repair/propose/operator.h"

static void initialise(Proposer *proposer, RankWeight rule, const Node *variable,
                       const Node *value) {
    Maker maker = proposer->maker;
    const Node *declaration = variable->parent;
    const Node *assignment = make_assign(maker, make_name(maker, variable->symbol), OP_NONE, value);
    Edit *edit =
        propose_change(proposer, FEATURES(rule),
                       (Change){CHANGE_AFTER, declaration, make_effect(maker, assignment)});
    if (!edit->anchor)
        return;
    const char *space = maker.unit->style.tight ? "" : " ";
    const char *text = print_text(maker.arena, value, STR("")).data;
    Span end = {variable->span.end, variable->span.end};
    array_push(maker.arena, &edit->splices,
               (Splice){end, str_of(format(maker.arena, "%s=%s%s", space, space, text))});
    edit->summary =
        format(maker.arena, "initialise %.*s to %s", STR_ARG(variable->symbol->name), text);
}

static void initialise_array(Proposer *proposer, const Node *variable) {
    Splices splices = {0};
    array_push(proposer->arena, &splices,
               (Splice){{variable->span.end, variable->span.end}, STR(" = {0}")});
    propose_splices(
        proposer, FEATURES(RULE_INITIALISE_AGGREGATE), variable, splices,
        format(proposer->arena, "initialise %.*s to zeros", STR_ARG(variable->symbol->name)));
}

void operator_initialiser(Proposer *proposer, const Node *node) {
    Maker maker = proposer->maker;
    if (node->kind != NODE_VARIABLE || !node->symbol || node_kid(node, ROLE_VALUE) ||
        node->parent->kind != NODE_DECLARATION || !has_room_beside(node->parent))
        return;
    const Type *type = node->symbol->type;
    if (type_is_number(type) || type->kind == TYPE_BOOLEAN || type->kind == TYPE_UNKNOWN) {
        initialise(proposer, RULE_INITIALISE_TO_ZERO, node, make_integer(maker, 0));
        initialise(proposer, RULE_INITIALISE_TO_ONE, node, make_integer(maker, 1));
        initialise(proposer, RULE_INITIALISE_TO_MINUS_ONE, node, make_integer(maker, -1));
    }
    if (type->kind == TYPE_POINTER)
        initialise(proposer, RULE_INITIALISE_TO_NULL, node, make_null(maker));
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD)
        initialise_array(proposer, node);
}
