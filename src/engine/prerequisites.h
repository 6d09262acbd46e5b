// Tests that fail because this machine lacks a variable, a program or a package.
#pragma once

#include "engine/study.h"

// Sets the study's `lacking` and adds a note for each thing that is missing. While any other
// failure can be searched, those tests are left out of the search. It is an ERROR_PROJECT when
// every test fails for want of something that is not installed.
MUST_CHECK Error *prerequisites_check(Study *study);
