// The `chooser` of runner_node.
#pragma once

#include "run/test_choice.h"

extern const TestChooser node_chooser;
