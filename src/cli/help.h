// The text of --help, made from the option table.
#pragma once

#include "cli/options.h"
#include "report/page.h"

// For darn as a whole when `command` is COMMAND_NONE.
void help_write(Page *page, CommandId command);
// As in "-j, --jobs N".
const char *help_usage(Arena *arena, const OptionInfo *option);
