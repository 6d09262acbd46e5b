// One function for each command. Each prints its result and returns its exit status.
#pragma once

#include "cli/job.h"

int command_fix(Job *job);
int command_check(Job *job);
int command_explain(Job *job);
int command_relations(Job *job);
int command_inputs(Job *job);
int command_locate(Job *job);
int command_affected(Job *job);
int command_watch(Job *job);
int command_batch(Job *job);
int command_merge(Job *job);
int command_lsp(Job *job);
int command_replay(Job *job);
int command_doctor(Job *job);
int command_init(Job *job);
int command_generate(Job *job);
