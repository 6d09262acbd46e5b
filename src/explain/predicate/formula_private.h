// What a formula is made of.
#pragma once

#include "explain/predicate/expr.h"
#include "explain/predicate/formula.h"

struct Formula {
    const InputModel *model;
    const Expr *condition;
};
