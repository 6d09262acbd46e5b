// Evaluating expressions on one input.
#pragma once

#include "explain/predicate/expr.h"
#include "explain/predicate/rewrite.h"

typedef struct {
    const View *view;
    // Runs the subject and keeps its first error, after which all that needs the subject is absent.
    // It may be NULL unless an expression needs the subject.
    Rewriter *rewriter;
    const ViewPart *it; // the part that EXPR_IT stands for
} Evaluator;

bool evaluate_condition(Evaluator *eval, const Expr *condition);
// As evaluate_condition, for a condition on the whole input.
bool condition_holds(Rewriter *rewriter, const View *view, const Expr *condition);
// What is absent is NULL, NAN, or a text whose `data` is NULL.
const ViewPart *evaluate_part(Evaluator *eval, const Expr *place);
double evaluate_number(Evaluator *eval, const Expr *term);
Str evaluate_text(Evaluator *eval, const Expr *term);

// EXPR_CONTAINS, EXPR_STARTS, EXPR_ENDS or EXPR_CONSISTS, for any byte of a class.
bool text_has_class(ExprOp op, Str text, ByteClass class);
