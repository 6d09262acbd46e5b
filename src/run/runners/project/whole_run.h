// One run of the project's whole test command also shows what each of its test programs did, so
// that a slow one need not run a second time.
#pragma once

#include "run/project/invocation.h"

// Has the witness mark each program's part of the command's output.
void whole_run_mark(Arena *arena, const Invocation *whole, Command *command);
// Takes the marks out of the outcome. Returns the Outcome of each program that ran while no other
// did, by name.
Map whole_run_split(Arena *arena, Outcome *outcome);
// Sets `*outcome` from these parts, unless the program has none or had better run alone: a quick
// one does, which shows that it can.
bool whole_run_take(const Map *parts, const Invocation *program, Outcome *outcome);
