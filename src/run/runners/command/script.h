// A command that only starts Python or Node on a script of the project. That script can be served
// warm, as a `program` is.
#pragma once

#include "run/runner.h"
#include "run/runners/command/template.h"

typedef struct {
    Target target; // of the script as a program; its runner is NULL for any other command
    size_t words;  // those of the command that are not the script's arguments
} CommandScript;

CommandScript script_detect(Arena *arena, const Config *config, const Template *template);
