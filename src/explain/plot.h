// The inputs that were tried, plotted along two features that the explanation tests.
#pragma once

#include "difftest/comparison.h"

typedef struct {
    const char *name;   // as in "x - y"
    bool is_truth;      // its values are 0 and 1
    Array(double) cuts; // ascending: the thresholds of the explanation's atoms
} PlotAxis;

typedef struct {
    double at[2]; // NAN where the input lacks the part
    Input input;
    const Comparison *comparison;
    bool differs;
    bool is_predicted; // the explanation holds for it
} PlotPoint;

// It has no points when no input ran.
typedef struct {
    PlotAxis axes[2];
    Array(PlotPoint) points;
} Plot;
