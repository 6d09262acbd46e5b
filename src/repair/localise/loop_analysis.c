#include "repair/localise/loop_analysis.h"

#include "lang/language.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const MutantSchema *schema;
    const bool *is_late; // by site
} Coverage;

typedef struct {
    const Node *node;
    const Node *condition; // may be NULL
    Nodes nodes;           // all of it
    Nodes running;         // those that ran late
    Nodes elsewhere;       // the nodes outside it that did
    const Node *statement; // one of its body that ran late and can be watched, or NULL
    bool has_lasted;
} Loop;

static bool ran_late(const Coverage *coverage, const Node *statement) {
    const Site *site =
        statement ? mutant_schema_find(coverage->schema, statement, SITE_STATEMENT) : NULL;
    return site && coverage->is_late[site->id];
}

static Loop loop_of(const Coverage *coverage, const Node *node, bool is_silent) {
    const Node *start = node_kid(node, ROLE_START);
    Loop loop = {node, node_kid(node, ROLE_CONDITION)};
    bool has_body = false;
    node_collect(coverage->arena, node, &loop.nodes);
    array_each (part, &loop.nodes) {
        const Node *statement = node_statement(*part);
        bool is_late = ran_late(coverage, statement);
        has_body |= statement != node;
        if (is_late && node_loop(statement) == node) {
            loop.has_lasted = true;
            if (!loop.statement && !node_has(statement, NODE_IS_SCOPING))
                loop.statement = statement;
        }
        if (is_late || (statement == node && !(start && node_is_within(*part, start))))
            array_push(coverage->arena, &loop.running, *part);
    }
    loop.has_lasted |= !has_body && is_silent;
    return loop;
}

static Nodes running_outside(const Coverage *coverage, const Node *loop) {
    Nodes nodes = {0};
    for (size_t mark = 0; mark < coverage->schema->marks; mark++) {
        const Node *statement = coverage->schema->sites.items[mark]->node;
        if (coverage->is_late[mark] && !node_is_within(statement, loop))
            node_collect(coverage->arena, statement, &nodes);
    }
    return nodes;
}

static bool is_write(const Node *node) {
    return node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE;
}

static bool calls_one_of(const Node *node, const char *names) {
    return node->kind == NODE_CALL && str_is_one_of(node_callee_name(node), names);
}

static bool prints(const Node *node) {
    return calls_one_of(node, node->unit->language->syntax->printers) ||
           calls_one_of(node, node->unit->language->idioms.writers);
}

// 1 when the node adds a constant to its place, -1 when it takes one away, and otherwise 0.
static int direction_of(const Node *write) {
    int64_t amount = 0;
    if (write->kind == NODE_UPDATE)
        return write->op == OP_INCREMENT ? 1 : -1;
    const Node *value = node_bare(write->kids[write->count - 1]);
    Op op = write->op;
    if (op == OP_NONE && value->kind == NODE_BINARY &&
        value->kids[0]->hash == write->kids[0]->hash) {
        op = value->op;
        value = value->kids[1];
    }
    if (!node_integer(value, &amount) || amount <= 0)
        return 0;
    return op == OP_ADD ? 1 : op == OP_SUBTRACT ? -1 : 0;
}

// The direction in which the left side of an ordering moves to make it false.
static int way_out(const Node *ordering) {
    return ordering->op == OP_LESS || ordering->op == OP_LESS_EQUAL ? 1 : -1;
}

// Whether the writes narrow the gap between the sides of a comparison, and none does anything else.
static bool closes_gap(const Node *comparison, Nodes nodes) {
    int rise = way_out(comparison);
    bool closes = false;
    array_each (write, &nodes) {
        if (!is_write(*write))
            continue;
        bool is_left = node_mentions(comparison->kids[0], (*write)->kids[0]);
        bool is_right = node_mentions(comparison->kids[1], (*write)->kids[0]);
        if (!is_left && !is_right)
            continue;
        if (is_left == is_right || direction_of(*write) != (is_left ? rise : -rise))
            return false;
        closes = true;
    }
    return closes;
}

// A counter that only indexes or is passed on, as in `a[i] > 0`, says nothing of the end.
static bool is_bounded(const Node *condition, Nodes nodes) {
    condition = node_bare(condition);
    if (condition->kind != NODE_BINARY)
        return false;
    if (condition->op == OP_AND)
        return is_bounded(condition->kids[0], nodes) || is_bounded(condition->kids[1], nodes);
    NodeKind left = node_bare(condition->kids[0])->kind;
    return op_is_ordering(condition->op) && left != NODE_INDEX && left != NODE_CALL &&
           closes_gap(condition, nodes);
}

static bool reads_clock(Nodes nodes) {
    array_each (node, &nodes)
        if (calls_one_of(*node, (*node)->unit->language->idioms.clocks))
            return true;
    return false;
}

// Of the loops with no condition, only `for (;;)` does not.
static bool goes_through_collection(const Node *loop) {
    const Node *body = node_kid(loop, ROLE_BODY);
    Str head = str_slice(loop->text, 0, body ? body->span.start - loop->span.start : 0);
    return !node_kid(loop, ROLE_CONDITION) && !str_contains(head, STR(";"));
}

static bool seems_endless(const Loop *loop) {
    return loop->has_lasted && !reads_clock(loop->running) &&
           !(loop->condition && is_bounded(loop->condition, loop->running));
}

static bool is_index(const Node *node) {
    return node->kind == NODE_INDEX;
}

// Whether this use of a name may change the size or a field of what it holds, or hands that on.
static bool may_change_object(const Node *name) {
    const Node *node = name;
    for (; node_is_expression(node->parent); node = node->parent) {
        const Node *user = node->parent;
        if (node_has(user, NODE_IS_PLACE) || !node_has(user, NODE_IS_PURE))
            return true;
        if (user->kind == NODE_INDEX && user->parent->kind != NODE_STATEMENT)
            return false;
    }
    return node->role != ROLE_CONDITION;
}

// Whether a node leaves one side of an ordering as it is, or moves it only in that direction.
static bool keeps_side(const Node *node, const Node *side, int direction) {
    if (node->kind != NODE_NAME || !node_mentions(side, node))
        return true;
    const Node *user = node->parent;
    if (is_write(user) && user->kids[0] == node)
        return node->hash == side->hash && direction_of(user) == direction &&
               !side->type->is_unsigned;
    return !node_has(node, NODE_IS_PLACE) && (side->kind == NODE_NAME || !may_change_object(node));
}

// Only its condition can end it, which compares a counter with a bound, and the gap never narrows.
static bool keeps_gap(const Loop *loop) {
    const Node *condition = loop->condition ? node_bare(loop->condition) : NULL;
    if (!condition || condition->kind != NODE_BINARY || !op_is_ordering(condition->op) ||
        !node_has(condition, NODE_IS_PURE) || node_holds(condition, is_index) ||
        node_has(loop->node, NODE_HAS_JUMP))
        return false;
    const Node *start = node_kid(loop->node, ROLE_START);
    const Node *counter = node_bare(condition->kids[0]);
    if (counter->kind != NODE_NAME || !counter->symbol || !counter->symbol->is_local)
        return false;
    for (size_t i = 0; i < 2; i++) {
        const Node *side = node_bare(condition->kids[i]);
        int away = i == 0 ? -way_out(condition) : way_out(condition);
        array_each (node, &loop->nodes)
            if (!(start && node_is_within(*node, start)) && !keeps_side(*node, side, away))
                return false;
        array_each (node, &loop->elsewhere)
            if (!keeps_side(*node, side, away))
                return false;
    }
    return true;
}

static bool is_member_access(const Node *node) {
    return node->kind != NODE_NAME && node_is_path(node);
}

static bool is_printed(const Node *node) {
    for (; node_is_expression(node); node = node->parent)
        if (prints(node))
            return true;
    return false;
}

// Whether all that a turn changes is variables, which it assigns by name, and the output.
static bool changes_only_variables(const Loop *loop, bool has_short_input) {
    bool reads = false;
    bool has_inner_loop = false;
    array_each (each, &loop->running) {
        const Node *node = *each;
        bool is_read = calls_one_of(node, node->unit->language->idioms.readers);
        bool is_opaque = node->kind == NODE_CALL || node->op == OP_AWAIT ||
                         (node->kind == NODE_EXPRESSION && !is_printed(node));
        if ((is_opaque && !node_has(node, NODE_IS_PURE) && !is_read && !prints(node)) ||
            (is_write(node) && node_holds(node->kids[0], is_member_access)) ||
            (node->kind == NODE_STATEMENT && node->count))
            return false;
        reads |= is_read;
        has_inner_loop |= node != loop->node && node_is_loop(node);
    }
    return loop->elsewhere.count == 0 && !node_has(loop->node, NODE_HAS_UNIQUE) &&
           (!reads || (has_short_input && !has_inner_loop));
}

static bool mentions_any(const Node *tree, Nodes names) {
    array_each (name, &names)
        if (node_mentions(tree, *name))
            return true;
    return false;
}

// Whether the value of a name here can decide what runs, given that those of `deciding` can. An
// index can too, by being out of range.
static bool decides(const Node *name, Nodes deciding) {
    for (const Node *node = name; node_is_expression(node); node = node->parent) {
        if (node->kind == NODE_INDEX)
            return true;
        if (prints(node))
            return false;
        if (is_write(node) && (node->parent->kind == NODE_EFFECT || node->role == ROLE_UPDATE))
            return mentions_any(node->kids[0], deciding);
    }
    return true;
}

static Nodes deciding_names(Arena *arena, const Loop *loop) {
    Nodes names = {0};
    for (size_t known = SIZE_MAX; known != names.count;) {
        known = names.count;
        array_each (node, &loop->running)
            if ((*node)->kind == NODE_NAME && !mentions_any(*node, names) && decides(*node, names))
                array_push(arena, &names, *node);
    }
    return names;
}

static bool assigns(const Loop *loop, const Node *name) {
    array_each (node, &loop->nodes)
        if (is_write(*node) && node_mentions((*node)->kids[0], name))
            return true;
    return false;
}

// The state is the variables that the loop assigns and that decide what it does.
static void read_state(Arena *arena, const Loop *loop, LoopAnalysis *analysis) {
    Nodes names = deciding_names(arena, loop);
    Nodes state = {0};
    array_each (name, &names) {
        if (!assigns(loop, *name))
            continue;
        if (!loop->statement || !node_has(*name, NODE_IS_FORMULA))
            return;
        if (unit_can_host((*name)->unit, loop->statement->span.start, *name))
            array_push(arena, &state, *name);
        else if (!(*name)->symbol || (*name)->symbol->scope.start < loop->node->span.start)
            return;
    }
    *analysis = (LoopAnalysis){true, state.count == 0, state.count ? loop->statement : NULL, state};
}

LoopAnalysis loop_analyse(Arena *arena, const MutantSchema *schema, const Outcome *outcome,
                          bool has_short_input) {
    bool *is_late = NEW_ARRAY(arena, bool, schema->sites.count);
    for (size_t i = 0; i < outcome->covered_count; i++)
        is_late[outcome->covered[i]] = true;
    Coverage coverage = {arena, schema, is_late};
    LoopAnalysis analysis = {0};
    for (size_t mark = 0; mark < schema->marks && !analysis.seems_endless; mark++) {
        const Node *node = schema->sites.items[mark]->node;
        if (!node_is_loop(node) || is_late[mark] || goes_through_collection(node))
            continue;
        Loop loop = loop_of(&coverage, node, outcome->covered_count == 0);
        if (!seems_endless(&loop))
            continue;
        loop.elsewhere = running_outside(&coverage, node);
        analysis = (LoopAnalysis){true, keeps_gap(&loop)};
        if (!analysis.is_endless && changes_only_variables(&loop, has_short_input))
            read_state(arena, &loop, &analysis);
    }
    return analysis;
}

bool loop_state_repeats(SiteRecord record) {
    enum { LEAST_ROWS = 128 };
    if (record.rows < LEAST_ROWS)
        return false;
    size_t rows = record.rows / 4;
    const WireValue *tail = record.values + (record.rows - rows) * record.width;
    for (size_t i = 0; i < rows * record.width; i++)
        if (tail[i].kind == WIRE_UNKNOWN || tail[i].kind == WIRE_OBJECT)
            return false;
    for (size_t period = 1; period <= rows / 2; period++)
        if (!memcmp(tail, tail + period * record.width,
                    (rows - period) * record.width * sizeof *tail))
            return true;
    return false;
}
