#include "repair/loops.h"

#include "repair/program.h"
#include "repair/switched.h"

enum { STEP_FACTOR = 40 };
static const double trial_seconds = 1;

typedef struct {
    Arena *arena;
    const Switchboard *board;
    const bool *is_late; // by site
} Coverage;

static bool ran_late(const Coverage *coverage, const Node *statement) {
    const Site *site =
        statement ? switchboard_find(coverage->board, statement, SITE_STATEMENT) : NULL;
    return site && coverage->is_late[site->id];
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

// Whether the writes narrow the gap between the sides of a comparison, and none does anything else.
static bool closes_gap(const Node *comparison, Nodes writes) {
    int rise = comparison->op == OP_LESS || comparison->op == OP_LESS_EQUAL ? 1 : -1;
    bool closes = false;
    array_each (write, &writes) {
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
static bool is_bounded(const Node *condition, Nodes writes) {
    condition = node_bare(condition);
    if (condition->kind != NODE_BINARY)
        return false;
    if (condition->op == OP_AND)
        return is_bounded(condition->kids[0], writes) || is_bounded(condition->kids[1], writes);
    NodeKind left = node_bare(condition->kids[0])->kind;
    return op_is_ordering(condition->op) && left != NODE_INDEX && left != NODE_CALL &&
           closes_gap(condition, writes);
}

static bool reads_clock(Nodes nodes) {
    static const char clocks[] = "time now clock clock_gettime gettimeofday monotonic perf_counter "
                                 "process_time time_ns hrtime getTime";
    array_each (node, &nodes) {
        const Node *callee = (*node)->kind == NODE_CALL ? (*node)->kids[0] : NULL;
        if (callee && callee->kind == NODE_FIELD)
            callee = callee->kids[1];
        if (callee && str_is_one_of(callee->text, clocks))
            return true;
    }
    return false;
}

// Of the loops with no condition, only `for (;;)` does not.
static bool goes_through_collection(const Node *loop) {
    const Node *body = node_kid(loop, ROLE_BODY);
    Str head = str_slice(loop->text, 0, body ? body->span.start - loop->span.start : 0);
    return !node_kid(loop, ROLE_CONDITION) && !str_contains(head, STR(";"));
}

static bool seems_endless(const Coverage *coverage, const Node *loop, bool is_silent) {
    const Node *condition = node_kid(loop, ROLE_CONDITION);
    const Node *start = node_kid(loop, ROLE_START);
    if (ran_late(coverage, loop) || goes_through_collection(loop))
        return false;
    Nodes nodes = {0};
    Nodes running = {0};
    Nodes writes = {0};
    bool has_body = false;
    bool has_lasted = false;
    node_collect(coverage->arena, loop, &nodes);
    array_each (node, &nodes) {
        const Node *statement = node_statement(*node);
        bool is_late = ran_late(coverage, statement);
        has_body |= statement != loop;
        has_lasted |= is_late && node_loop(statement) == loop;
        if (!is_late && (statement != loop || (start && node_is_within(*node, start))))
            continue;
        array_push(coverage->arena, &running, *node);
        if ((*node)->kind == NODE_ASSIGN || (*node)->kind == NODE_UPDATE)
            array_push(coverage->arena, &writes, *node);
    }
    return (has_body ? has_lasted : is_silent) && !reads_clock(running) &&
           !(condition && is_bounded(condition, writes));
}

static bool is_stuck(Arena *arena, const Switchboard *board, const Outcome *outcome) {
    bool *is_late = NEW_ARRAY(arena, bool, board->sites.count);
    for (size_t i = 0; i < outcome->covered_count; i++)
        is_late[outcome->covered[i]] = true;
    Coverage coverage = {arena, board, is_late};
    for (size_t mark = 0; mark < board->marks; mark++) {
        const Node *node = board->sites.items[mark]->node;
        if (node_is_loop(node) && seems_endless(&coverage, node, outcome->covered_count == 0))
            return true;
    }
    return false;
}

static bool ran_out_of_steps(const Trial *trial, const Outcome *outcome) {
    return outcome->ending == ENDING_TIMEOUT && outcome->steps >= trial->step_limit;
}

static Error *try_probe(const Lab *lab, Arena *arena, const Switchboard *board, Trial trial,
                        LoopFinding *finding) {
    Outcome *outcome = &finding->outcome;
    TRY(lane_run(lab->lanes, arena, &trial, false, outcome));
    // The turns of a loop may be slow, as when a number doubles in each.
    if (outcome->ending == ENDING_TIMEOUT && !ran_out_of_steps(&trial, outcome)) {
        trial.step_limit /= STEP_FACTOR;
        TRY(lane_run(lab->lanes, arena, &trial, false, outcome));
    }
    finding->has_ended = outcome->ending != ENDING_TIMEOUT && !outcome->is_broken;
    finding->is_endless = ran_out_of_steps(&trial, outcome) && is_stuck(arena, board, outcome);
    return NULL;
}

static Error *try_probes(const Lab *lab, Arena *arena, Units units, Sources files, Probes probes,
                         LoopFinding *findings) {
    Strings excluded = {0};
    Switchboard board = switchboard_new(arena, units);
    SwitchedRequest request = {lab, units, files, .excluded = &excluded, .lasting = arena};
    Build *build = NEW(arena, Build);
    TRY(switched_build(&request, arena, &board, build));
    Trial trial = {build,
                   board.sites.count,
                   .step_limit = lab->target.runner->least_steps * STEP_FACTOR,
                   .seconds = trial_seconds + lab->target.runner->least_seconds,
                   .output_limit = TEST_OUTPUT_LIMIT,
                   .covers = true,
                   .covers_late = true};
    for (size_t i = 0; build->succeeded && i < probes.count; i++) {
        trial.probe = &probes.items[i];
        if (!trial.probe->is_plain_only)
            TRY(try_probe(lab, arena, &board, trial, &findings[i]));
    }
    return NULL;
}

Error *loops_find_endless(const Lab *lab, Arena *arena, Sources files, Probes probes,
                          LoopFinding **findings) {
    *findings = NEW_ARRAY(arena, LoopFinding, probes.count);
    Target version = lab->target;
    version.unsaved = build_with_unsaved(arena, &lab->target, &(Build){files}).files;
    Program program;
    Error *error = program_load(arena, &version, lab->lane_count, &program);
    lab_rest(lab);
    if (!error)
        error = try_probes(lab, arena, program.units, files, probes, *findings);
    lab_rest(lab);
    error = error_copy(arena, error);
    program_close(&program);
    return error && error->kind != ERROR_PROJECT && error->kind != ERROR_INPUT ? error : NULL;
}
