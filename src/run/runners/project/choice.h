// The `chooser` of runner_project.
#pragma once

#include "run/test_choice.h"

extern const TestChooser project_chooser;
