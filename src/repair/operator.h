// An operator proposes edits for one node. It is written once, against the neutral form, and a new
// one is a file in operators/ and a line in propose.c.
#pragma once

#include "lang/language.h"
#include "repair/clues.h"
#include "repair/edit.h"
#include "repair/scope.h"

typedef struct {
    Arena *arena;
    Maker maker;
    const Syntax *syntax;
    const Clues *clues;
    Stock stock;
    Scope scope; // at the node

    const char *operator_name;
    Edits edits;
    Map seen;
    Edit dropped;
} Proposer;

typedef void Operator(Proposer *proposer, const Node *node);

// Each returns the edit, so that the operator can add to it. An edit that lacks a node, changes
// nothing or was proposed before is dropped, and then a spare is returned: there is nothing to
// check.
Edit *propose_changes(Proposer *proposer, double cost, size_t count, const Change *changes);
Edit *propose_change(Proposer *proposer, double cost, Change change);
// Replacements of equal code by equal code are alike.
Edit *propose_replacement(Proposer *proposer, double cost, const Node *target, const Node *code);
Edit *propose_hole(Proposer *proposer, double cost, Change change);
// An edit that needs a rebuild.
Edit *propose_splices(Proposer *proposer, double cost, const Node *anchor, Splices splices,
                      const char *summary);

// A likeness for the operator at work and two numbers of its choice.
uint64_t likeness_of(const Proposer *proposer, uint64_t first, uint64_t second);

// An expression whose value is read: no place, callee or statement of its own.
bool is_read(const Node *node);
// All that is assigned or returned.
bool is_whole_value(const Node *node);
// Whether the node may be of that sort; for a dynamic language, also when its type is unknown.
bool may_be(const Node *node, Sort sort);
// A marked statement that can be deleted, guarded or moved.
bool is_movable(const Node *node);
// A marked statement beside which another can stand.
bool has_room_beside(const Node *node);
// An `if` with no else, to which one that follows would belong.
bool can_take_else(const Node *node);
// The name by which a call calls, without its object.
Str callee_name(const Node *call);

Operator operator_argument, operator_array_size, operator_boolean, operator_branch, operator_callee,
    operator_clause, operator_constant, operator_declared_type, operator_delete,
    operator_drop_prefix, operator_exit, operator_expression, operator_field, operator_format,
    operator_guard, operator_initialiser, operator_insert, operator_list, operator_message,
    operator_move, operator_off_by_one, operator_regroup, operator_swap_operands, operator_symbol,
    operator_unwrap, operator_variable, operator_wrap;
