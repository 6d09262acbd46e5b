#include "run/sanitizers.h"

#include <string.h>

static const char *options_in(Arena *arena, const Command *command, const char *variable) {
    const char *options = getenv(variable);
    const char *start = format(arena, "%s=", variable);
    array_each (setting, &command->environment)
        if (str_starts_with(str_of(*setting), str_of(start)))
            options = *setting + strlen(start);
    return options ? options : "";
}

static void add_options(Arena *arena, Command *command, const char *variable, const char *options,
                        bool shows_stack) {
    const char *own = options_in(arena, command, variable);
    array_push(arena, &command->environment,
               format(arena, "%s=%s:abort_on_error=1:symbolize=%d:%s", variable, options,
                      shows_stack, own));
}

void sanitizers_configure(Arena *arena, Command *command, bool shows_stack) {
    add_options(arena, command, "ASAN_OPTIONS",
                "detect_leaks=0:verify_asan_link_order=0:print_legend=0", shows_stack);
    add_options(arena, command, "UBSAN_OPTIONS",
                shows_stack ? "print_stacktrace=1" : "print_stacktrace=0", shows_stack);
}

void sanitizers_override(Arena *arena, Command *command, const char *options) {
    const char *own = options_in(arena, command, "ASAN_OPTIONS");
    array_push(arena, &command->environment, format(arena, "ASAN_OPTIONS=%s:%s", own, options));
}

void sanitizers_detect_leaks(Arena *arena, Command *command) {
    sanitizers_override(arena, command, "detect_leaks=1");
}
