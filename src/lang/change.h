// One change to a file, in neutral terms, and its text.
#pragma once

#include "lang/make.h"

typedef enum {
    CHANGE_REPLACE, // `target` by `code`
    CHANGE_AND,     // the condition `target` by `target && condition`
    CHANGE_OR,      // the condition `target` by `target || condition`
    CHANGE_DELETE,  // the statement `target`
    CHANGE_GUARD,   // run the statement `target` only if `condition` holds
    CHANGE_BEFORE,  // insert the statement `code` before `target`
    CHANGE_AFTER,   // insert it after `target`
    CHANGE_ELSE,    // insert it as the else of the `if` that is `target`
} ChangeKind;

typedef struct {
    ChangeKind kind;
    const Node *target; // an original
    const Node *code;
    const Node *condition; // an inserted statement runs only if it holds; may then be NULL
} Change;

typedef Array(Change) Changes;

// The code that the change puts in place of its target, or inserts; NULL for a deletion.
const Node *change_result(Arena *arena, const Change *change);

// Appends the splices that make the change, in the file's own style.
void change_splice(Arena *arena, const Change *change, Splices *splices);
