// A compiler's tests are built by that compiler, so an edit shows only once they are built again.
// The programs that ran switched code during the build are dated tomorrow, and all that the build
// made with them is then out of date in every trial.
#include "names.h"
#include "run/project/project.h"
#include "sandbox/relocate.h"
#include "text/words.h"

#include <string.h>

static const char postdate[] =
    "sort -u " GENERATORS_FILE " | xargs -r -d '\\n' touch -c -d tomorrow --";

// $1 is the test program, and the nearest build file above it knows how to make it.
static const char make_and_run[] =
    "at=${1%/*}\n"
    "while [ -n \"$at\" ] && ! [ -e \"$at/build.ninja\" -o -e \"$at/Makefile\" -o "
    "-e \"$at/makefile\" -o -e \"$at/GNUmakefile\" ]; do at=${at%/*}; done\n"
    "tool=make\n"
    "[ -e \"$at/build.ninja\" ] && tool=ninja\n"
    "[ -z \"$at\" ] || $tool -C \"$at\" \"${1#\"$at\"/}\" </dev/null >/dev/null 2>&1 || exit 1\n"
    "exec \"$@\"\n";

static void add_assignment(Buffer *flags, const char *word) {
    if (!word_is_assignment(word))
        return;
    buffer_add_byte(flags, ' ');
    for (; *word; word++)
        buffer_format(flags, "%s%c", strchr(" \t\\", *word) ? "\\" : "", *word);
}

// The variables that a command sets, as in `make LDFLAGS=-static`.
static void add_assignments(Buffer *flags, Strings command) {
    Strings words = command;
    if (command.count > 2 && strcmp(command.items[1], "-c") == 0) {
        words = (Strings){0};
        words_split(flags->arena, command.items[2], &words);
    }
    array_each (word, &words)
        add_assignment(flags, *word);
}

void project_regenerate(Arena *arena, const Recipe *recipe, Box *box, const Invocation *invocation,
                        Command *command) {

    // If this fails, the trials reach nothing, and another flavour is taken.
    if (project_run_tool(arena, box, STRINGS("/bin/sh", "-c", postdate), NULL) ||
        !relocate_inside(box, arena, invocation->arguments.items[0]))
        return;
    strings_add(arena, &command->arguments, "/bin/sh", "-c", make_and_run, "sh");
    Buffer flags = {.arena = arena};
    add_assignments(&flags, recipe->build);
    add_assignments(&flags, recipe->test);
    project_set(arena, command, "GNUMAKEFLAGS", buffer_str(&flags).data);
}
