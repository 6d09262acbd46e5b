#include "cli/commands.h"
#include "cli/help.h"

#include <string.h>

static const struct {
    const char *name;
    void (*write)(Buffer *out);
} generators[] = {
    {"man", manual_write},
    {"bash", completions_write_bash},
    {"zsh", completions_write_zsh},
    {"fish", completions_write_fish},
};

const Error *command_generate(Job *job) {
    Strings operands = job->options->operands;
    for (size_t i = 0; operands.count == 1 && i < COUNT_OF(generators); i++) {
        if (strcmp(operands.items[0], generators[i].name) == 0) {
            generators[i].write(&job->page.text);
            return NULL;
        }
    }
    return error_new(job->arena, ERROR_INPUT, "as in `darn generate bash`",
                     "`darn generate` takes one of man, bash, zsh and fish");
}
