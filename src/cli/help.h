// The texts that are made from the option table: --help, the man page and the shells' completions.
#pragma once

#include "cli/options.h"
#include "report/page.h"

// For darn as a whole when `command` is COMMAND_NONE.
void help_write(Page *page, CommandId command);
// As in "-j, --jobs N".
const char *help_usage(Arena *arena, const OptionInfo *option);

void manual_write(Buffer *out);
void completions_write_bash(Buffer *out);
void completions_write_zsh(Buffer *out);
void completions_write_fish(Buffer *out);
