// Scripts that complete darn's command line in a shell, made from the option table.
#pragma once

#include "base/str.h"

void completions_write_bash(Buffer *out);
void completions_write_zsh(Buffer *out);
void completions_write_fish(Buffer *out);
