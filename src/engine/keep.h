// An explanation as the text of the file that --save writes.
#pragma once

#include "engine/inquiry.h"

Str keep_explanation(Arena *arena, const Inquiry *inquiry, const Account *account);
