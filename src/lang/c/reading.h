// The facts of a file in all the ways in which the build compiles it.
#pragma once

#include "lang/c/facts.h"

MUST_CHECK Error *reading_gather_facts(Arena *arena, const ParseRequest *request, Facts *facts);
