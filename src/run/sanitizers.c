#include "run/sanitizers.h"

static void add_options(Arena *arena, Command *command, const char *variable, const char *options,
                        bool shows_stack) {
    const char *own = getenv(variable);
    array_push(arena, &command->environment,
               format(arena, "%s=%s:abort_on_error=1:symbolize=%d:%s", variable, options,
                      shows_stack, own ? own : ""));
}

void sanitizers_configure(Arena *arena, Command *command, bool shows_stack) {
    add_options(arena, command, "ASAN_OPTIONS",
                "detect_leaks=0:verify_asan_link_order=0:print_legend=0", shows_stack);
    add_options(arena, command, "UBSAN_OPTIONS",
                shows_stack ? "print_stacktrace=1" : "print_stacktrace=0", shows_stack);
}
