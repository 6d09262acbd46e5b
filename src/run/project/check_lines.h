// Reading the lines of a script, in Python or JavaScript, that checks a project.
#pragma once

#include "base/str.h"

// `lines` are as text_lines gives them.
bool lines_have_check(Strs lines);

// Whether the line at `index` checks something, and is not reached only by a failure.
bool line_is_check(Strs lines, size_t index);

// Whether the line does nothing but call, in no loop, and nothing follows it in its function or,
// with `in_file`, in its file. Nothing is lost when the process exits in such a call.
bool line_is_last_call(Strs lines, size_t index, bool in_file);
