// The man page, made from the option table.
#pragma once

#include "base/str.h"

void manual_write(Buffer *out);
