// What a formula is made of.
#pragma once

#include "explain/formula.h"
#include "explain/phrase.h"

struct Formula {
    const Schema *schema;
    const Phrase *truth;
};
