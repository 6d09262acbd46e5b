#include "cli/help.h"

enum { COMMAND_WIDTH = 9, NAME_WIDTH = 22 };

const char *help_usage(Arena *arena, const OptionInfo *option) {
    Buffer usage = {.arena = arena};
    if (option->alias)
        buffer_format(&usage, "%s, ", option->alias);
    buffer_add_string(&usage, option->name);
    if (option->value)
        buffer_format(&usage, option->type == TAKES_OPTIONAL_COUNT ? "[=%s]" : " %s",
                      option->value);
    return buffer_str(&usage).data;
}

static void add_options(Page *page, CommandId command) {
    page_heading(page, "Flags");
    for (const OptionInfo *option = option_table; option->name; option++)
        if (option_applies(option, command))
            page_add(page, INK_PLAIN, "  %-*s  %s\n", NAME_WIDTH,
                     help_usage(page->text.arena, option), option->help);
}

static void add_overview(Page *page) {
    page_add(page, INK_PLAIN, "darn finds small patches that make failing tests pass.\n");
    page_heading(page, "Usage");
    page_add(page, INK_PLAIN, "  darn COMMAND [FLAG...]\n");
    page_heading(page, "Commands");
    for (CommandId command = 0; command < COMMAND_NONE; command++)
        page_add(page, INK_PLAIN, "  %-*s  %s\n", COMMAND_WIDTH, command_table[command].name,
                 command_table[command].summary);
    add_options(page, COMMAND_NONE);
    page_heading(page, "Examples");
    for (CommandId command = 0; command < COMMAND_NONE; command++)
        page_add(page, INK_PLAIN, "  %s\n", command_table[command].examples[0]);
    page_add(page, INK_PLAIN, "\n`darn COMMAND --help` lists the flags of a command.\n");
}

void help_write(Page *page, CommandId command) {
    if (command == COMMAND_NONE) {
        add_overview(page);
        return;
    }
    const CommandInfo *info = &command_table[command];
    page_add(page, INK_PLAIN, "%s.\n", info->summary);
    page_heading(page, "Usage");
    page_add(page, INK_PLAIN, "  darn %s [FLAG...] %s\n", info->name, info->operands);
    add_options(page, command);
    page_heading(page, "Examples");
    for (size_t i = 0; i < COUNT_OF(info->examples) && info->examples[i]; i++)
        page_add(page, INK_PLAIN, "  %s\n", info->examples[i]);
}
