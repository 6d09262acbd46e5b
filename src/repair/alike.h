// The same edit at all like sites: a slip is often copied.
#pragma once

#include "repair/propose/proposer.h"

// Adds, for the edits proposed so far that share a likeness, their union within each statement,
// each chain of branches, each function and each file.
void alike_propose(Proposer *proposer, Nodes region);
