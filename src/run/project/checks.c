#include "run/project/checks.h"

#include "os/file.h"
#include "run/sanitizers.h"
#include "text/words.h"

#define UNDEFINED "signed-integer-overflow,integer-divide-by-zero,vla-bound,float-cast-overflow"
#define BY_DRIVER(more) "-fsanitize=" more UNDEFINED ",shift,bounds -fsanitize-recover=all"
#define CLANG_CHECKS(more) more UNDEFINED ",shift-base,shift-exponent,array-bounds"
// Debian ships clang without its libraries. Its driver, which would link them, is not told.
#define PAST_DRIVER(more)                                                                          \
    "-Xclang -fsanitize=" CLANG_CHECKS(more) " -Xclang -fsanitize-recover=" CLANG_CHECKS(more)
#define NO_ADDRESS                                                                                 \
    "Memory errors in C show only as crashes, since AddressSanitizer cannot be used here."

static const struct {
    const char *compile, *link, *note;
} ways[] = {
    {BY_DRIVER("address,")},
    {PAST_DRIVER("address,"), "-lasan"},
    {BY_DRIVER(""), NULL, NO_ADDRESS},
    {PAST_DRIVER(""), NULL, NO_ADDRESS},
    {.note =
         "Memory errors and undefined behaviour in C show only as crashes, since the sanitizers "
         "cannot be used here."},
};

#define HANDLER(name, words) ",--wrap=__ubsan_handle_" #name
static const char handlers[] = "-Wl"
#include "undefined.h"
    ;

// AddressSanitizer takes over malloc only in a program that was linked with it, and Meson links a
// program again only when the symbols of its shared libraries have changed.
static const char new_symbol[] = "-Wl,--defsym=darn_checked=1";

// An uninitialised local then holds the same in both versions.
static const char fills_locals[] = "-ftrivial-auto-var-init=pattern";

// Each way has two levels, of which the second is for a compiler that cannot fill locals.
enum { NO_CHECKS = 2 * (COUNT_OF(ways) - 1) + 1 };
static const char level_file[] = "checks", off_file[] = "checks-off";
static const double trial_seconds = 30;

static BuildChecks checks_at(Arena *arena, int level) {
    BuildChecks checks = {level, .note = ways[level / 2].note};
    if (level % 2 == 0)
        array_push(arena, &checks.compile, fills_locals);
    words_split(arena, ways[level / 2].compile, &checks.compile);
    words_split(arena, ways[level / 2].link, &checks.link);
    strings_add(arena, &checks.link, handlers, new_symbol);
    return checks;
}

BuildChecks checks_known(Arena *arena, const Box *box) {
    Str level = file_text(arena, box_shelf(box), level_file);
    bool is_off = file_exists(path_join(arena, box_shelf(box), off_file));
    return checks_at(arena,
                     level.size && !is_off ? MIN((uint8_t)*level.data, NO_CHECKS) : NO_CHECKS);
}

Error *checks_turn_off(Arena *arena, const Box *box, bool is_off) {
    file_remove(path_join(arena, box_shelf(box), off_file));
    return is_off ? shelf_write(arena, box, off_file, STR("")) : NULL;
}

// The library may be there and still not start, as under a limit on address space.
static bool work(Arena *arena, const Target *target, Box *box, Strings compiler, BuildChecks checks,
                 bool *lacks_fill) {
    const char *product = path_join(arena, box_shelf(box), "checked");
    Command build = {.merges_errors = true};
    Command run = {STRINGS(product)};
    Finished finished = {0};
    strings_append(arena, &build.arguments, compiler);
    strings_append(arena, &build.arguments, checks.compile);
    strings_add(arena, &build.arguments, "-w", "-xc", "-", "-xnone", "-o", product,
                path_join(arena, target->runtime, "c/runtime.o"));
    strings_append(arena, &build.arguments, checks.link);
    checks_configure(arena, &run);
    Str program = STR("int main(int n, char **words) { return words[n * n] != 0; }\n");
    bool is_built = !box_run(box, arena, &build, program, (RunLimits){trial_seconds}, &finished) &&
                    finished_succeeded(&finished);
    *lacks_fill |= !is_built && str_contains(finished.output, STR("trivial-auto-var-init"));
    return is_built && !box_run(box, arena, &run, STR(""), (RunLimits){trial_seconds}, &finished) &&
           finished_succeeded(&finished);
}

BuildChecks checks_find(Arena *arena, const Target *target, Box *box, Strings compiler) {
    if (file_exists(path_join(arena, box_shelf(box), level_file)))
        return checks_known(arena, box);
    bool lacks_fill = false;
    char level = 0;
    while (level < NO_CHECKS &&
           !work(arena, target, box, compiler, checks_at(arena, level), &lacks_fill))
        level = (char)(level + (level % 2 == 0 && lacks_fill ? 1 : 2));
    Error *unsaved = shelf_write(arena, box, level_file, (Str){&level, 1});
    return unsaved ? checks_at(arena, NO_CHECKS) : checks_known(arena, box);
}

// New blocks are filled and freed ones marked, by the sanitizer or else by glibc.
void checks_configure(Arena *arena, Command *command) {
    sanitizers_override(
        arena, command,
        "halt_on_error=0:suppress_equal_pcs=0:detect_leaks=0:symbolize=0:print_legend=0:"
        "malloc_context_size=0:verify_asan_link_order=0:detect_odr_violation=0:"
        "detect_stack_use_after_return=0:strict_memcmp=0:handle_segv=0:handle_sigbus=0:"
        "handle_sigfpe=0:allocator_may_return_null=1:max_allocation_size_mb=256:"
        "quarantine_size_mb=16:max_malloc_fill_size=1048576");
    array_push(arena, &command->environment,
               "GLIBC_TUNABLES=glibc.malloc.perturb=165:glibc.malloc.tcache_count=0:"
               "glibc.malloc.mxfast=0");
    // The sanitizer reserves far more address space than any limit allows.
    command->memory_limit = 0;
    command->fixed_addresses = true;
}
