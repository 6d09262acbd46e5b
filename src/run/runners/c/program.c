// A C program that reads stdin, or one function of a C file, built with $CC, $CFLAGS and -lm.
#include "os/file.h"
#include "run/project/checks.h"
#include "run/runners/c/function.h"
#include "run/sanitizers.h"
#include "run/subject_imports.h"
#include "text/words.h"

#include <string.h>

enum { MEMORY_LIMIT = 1 << 30 };

// What an uninitialised local holds in a switched build. A pattern exposes the fault on every
// probe; zero is closer to the truth for a program that passes by luck.
static const char *const flavours[] = {"-ftrivial-auto-var-init=pattern",
                                       "-ftrivial-auto-var-init=zero"};

typedef struct {
    Strings compiler;
    bool is_sanitized;
    bool has_gold;
    const CFunction *function; // NULL for a program
} Toolchain;

static Strings included_files(Arena *arena, const Target *target, const char *includer,
                              const char *name) {
    (void)target;
    Strings files = {0};
    if (path_has_extension(name, ".c .h"))
        array_push(arena, &files, path_join(arena, path_folder(arena, includer), name));
    return files;
}

static Error *detect(Arena *arena, Target *target) {
    const Config *config = target->config;
    const char *first = config->programs.count ? config->programs.items[0] : config->function_file;
    if (!first || !path_has_extension(first, config->function_file ? ".c .h" : ".c"))
        return NULL;
    Toolchain *toolchain = target->state = NEW(arena, Toolchain);
    words_split(arena, getenv("CC"), &toolchain->compiler);
    if (toolchain->compiler.count == 0)
        array_push(arena, &toolchain->compiler, "cc");
    if (!path_find_program(arena, toolchain->compiler.items[0]))
        return error_new(arena, ERROR_PROJECT,
                         "install gcc or clang, or set CC to a compiler on PATH",
                         "the C compiler `%s` was not found", toolchain->compiler.items[0]);
    words_split(arena, getenv("CFLAGS"), &target->flags);
    strings_append(arena, &target->flags, config->c_flags);
    words_split(arena, config->sanitizes ? SANITIZER_FLAGS(" ") : NULL, &target->flags);
    array_each (flag, &target->flags)
        toolchain->is_sanitized |= str_starts_with(str_of(*flag), STR("-fsanitize="));
    toolchain->has_gold = path_find_program(arena, "ld.gold") != NULL;
    strings_append(arena, &target->editable, config->programs);
    if (config->function_file) {
        TRY(c_function_find(arena, target, &toolchain->function));
        array_push(arena, &target->editable, config->function_file);
    }
    subject_add_imports(arena, target, included_files);
    target->runner = &runner_c_program;
    target->title = toolchain->function ? "C function" : "C program";
    return NULL;
}

static Error *translate(Arena *arena, const Target *target, Probe *probe) {
    const Toolchain *toolchain = target->state;
    return toolchain->function ? c_function_translate(arena, toolchain->function, probe) : NULL;
}

// `is_tuned` adds what an older toolchain may refuse.
static void add_switched_flags(Arena *arena, const Target *target, const Build *build,
                               bool is_tuned, Strings *arguments) {

    const Toolchain *toolchain = target->state;
    strings_add(arena, arguments, "-O0", "-g0", "-w", "-Wno-fatal-errors",
                "-fdiagnostics-color=never", "-pipe", "-fno-asynchronous-unwind-tables",
                "-Wl,-z,now");
    if (is_tuned)
        array_push(arena, arguments, flavours[build->flavour]);
    if (is_tuned && toolchain->has_gold)
        array_push(arena, arguments, "-fuse-ld=gold");
}

static Strings compiler_call(Arena *arena, const Target *target, const Build *build,
                             bool is_tuned) {
    const Toolchain *toolchain = target->state;
    Strings arguments = {0};
    strings_append(arena, &arguments, toolchain->compiler);
    strings_append(arena, &arguments, target->flags);
    if (build->switched)
        add_switched_flags(arena, target, build, is_tuned, &arguments);
    return arguments;
}

static void add_programs(Arena *arena, const Config *config, Strings *arguments) {
    array_each (program, &config->programs)
        array_push(arena, arguments,
                   **program == '-' || **program == '@' ? path_join(arena, ".", *program)
                                                        : *program);
}

static Error *run_compiler(Arena *arena, Box *box, Strings arguments, const char *product,
                           Build *build) {
    Buffer log = {.arena = arena};
    buffer_format(&log, "$ %s\n", strings_join(arena, arguments, " "));
    strings_add(arena, &arguments, "-o", product);
    TRY(build_by_command(arena, box, &(Command){arguments}, build));
    buffer_add(&log, build->log);
    build->log = buffer_str(&log);
    return NULL;
}

static Error *compile(Arena *arena, const Target *target, Box *box, Build *build, bool is_tuned) {
    const Toolchain *toolchain = target->state;
    Strings arguments = compiler_call(arena, target, build, is_tuned);
    BuildChecks checks = {0};
    if (build->has_hooks)
        checks = checks_find(arena, target, box, compiler_call(arena, target, build, false));
    if (checks.note && !strings_contain(build->notes, checks.note))
        array_push(arena, &build->notes, checks.note);
    strings_append(arena, &arguments, checks.compile);
    // A function's driver would be put into every file of the call, so other files are built apart.
    if (toolchain->function && target->config->programs.count) {
        const char *others = format(arena, "%s.o", build->product);
        Strings apart = compiler_call(arena, target, build, is_tuned);
        words_split(arena, "-r -nostdlib -fuse-ld=bfd", &apart);
        add_programs(arena, target->config, &apart);
        TRY(run_compiler(arena, box, apart, others, build));
        if (!build->succeeded)
            return NULL;
        array_push(arena, &arguments, others);
    }
    if (build->switched || toolchain->function)
        array_push(arena, &arguments, path_join(arena, target->runtime, "c/runtime.o"));
    if (toolchain->function)
        TRY(c_function_add_sources(arena, target, toolchain->function, build, box_shelf(box),
                                   &arguments));
    else
        add_programs(arena, target->config, &arguments);
    array_push(arena, &arguments, "-lm");
    strings_append(arena, &arguments, checks.link);
    return run_compiler(arena, box, arguments, build->product, build);
}

static Error *build_program(Arena *arena, const Target *target, Box *box, Build *build) {
    const char *name = build->switched ? format(arena, "switched-%zu", build->flavour) : "plain";
    build->product = path_join(arena, box_shelf(box), name);
    TRY(compile(arena, target, box, build, true));
    if (!build->succeeded && build->switched && !str_contains(build->log, STR(BLAME_PREFIX)))
        TRY(compile(arena, target, box, build, false));
    return NULL;
}

static Command worker(Arena *arena, const Target *target, Box *box, const Build *build) {
    (void)box;
    const Toolchain *toolchain = target->state;
    // A sanitizer reserves far more address space than any limit allows.
    Command command = {.memory_limit = toolchain->is_sanitized ? 0 : MEMORY_LIMIT,
                       .fixed_addresses = build->switched};
    array_push(arena, &command.arguments, build->product);
    if (toolchain->is_sanitized)
        sanitizers_configure(arena, &command, !build->switched);
    if (build->has_hooks)
        checks_configure(arena, &command);
    return command;
}

static Error *run_plain(Arena *arena, const Target *target, Box *box, const Build *build,
                        const PlainRun *run, Reports *reports) {
    Command command = worker(arena, target, box, build);
    return run_command_on(arena, box, &command, run, reports);
}

const Runner runner_c_program = {
    .flavours = COUNT_OF(flavours),
    .least_steps = 10000,
    .least_seconds = 0.05,
    .detect = detect,
    .translate = translate,
    .build = build_program,
    .run_plain = run_plain,
    .worker = worker,
};
