// Choosing the axes of a plot.
#pragma once

#include "explain/evidence.h"
#include "explain/phrase.h"

// `truth` is NULL when no input differs. Nothing runs, and the plot lives in the evidence's arena.
Plot plot_make(Evidence *evidence, const Phrase *truth);
