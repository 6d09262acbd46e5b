// Any command as the subject. Its trials are served in the cheapest way that fits: by a warm Python
// or Node, by a fork server inside the C program, or else by a host that starts the command anew.
#include "names.h"
#include "os/file.h"
#include "run/project/project.h"
#include "run/python/python.h"
#include "run/runners/command/script.h"
#include "run/sanitizers.h"

#include <signal.h>
#include <string.h>

enum { LONGEST_ARGUMENT = 100000, NOT_RUNNABLE = 126, NOT_FOUND = 127, KILLED = 128 };
static const size_t memory_limit = (size_t)2 << 30;

typedef struct {
    ProjectState project; // first, since the functions of project.h take the state for one
    Template template;
    CommandScript script;
} Subject;

static const Runner runner_built_command;

// The first word that names a path in the project, and does not name a script that is there.
static const char *expected_product(Arena *arena, const Config *config, const Template *template) {
    array_each (word, &template->words)
        if (strchr(*word, '/') && **word != '/' && **word != '-' &&
            !(*path_extension(*word) && file_exists(path_join(arena, config->root, *word))))
            return *word;
    return NULL;
}

static Error *detect(Arena *arena, Target *target) {
    const Config *config = target->config;
    if (!config->command)
        return NULL;
    Subject *subject = NEW(arena, Subject);
    ProjectState *project = &subject->project;
    subject->template = template_read(arena, config->command);
    subject->script = script_detect(arena, config, &subject->template);
    const char *product = expected_product(arena, config, &subject->template);
    bool can_build = recipe_for_command(arena, config, product, &project->recipe);
    Strings editable = project_find_sources(arena, config, can_build && product, project);
    if (subject->script.target.runner && project->has_c) {
        project->has_c = false;
        editable = subject->script.target.editable;
    }
    bool builds = config->build_command || (can_build && project->has_c);
    project->packs_all = true;
    *target = (Target){config,
                       builds ? &runner_built_command : &runner_command,
                       "command",
                       editable,
                       .takes_bare_text = !template_reads_stdin(&subject->template),
                       .state = subject};
    return NULL;
}

static Error *translate(Arena *arena, const Target *target, Probe *probe) {
    const Template *template = &((const Subject *)target->state)->template;
    bool fits = probe->input.size <= LONGEST_ARGUMENT && !str_contains(probe->input, STR("\0"));
    if (fits || !(template->takes_text || template->takes_words))
        return NULL;
    return error_new(arena, ERROR_INPUT, "pass the input with {file}, or on stdin",
                     "the input of case %s is too long for an argument, or holds a NUL",
                     probe->name);
}

static Error *build_script(Arena *arena, const Target *target, Box *box, Build *build) {
    Target script = target_part(target, &((const Subject *)target->state)->script.target);
    return script.runner && build->switched ? script.runner->build(arena, &script, box, build)
                                            : NULL;
}

static Strings arguments_for(Arena *arena, const Target *target, Box *box, Str input) {
    return template_fill(arena, &((const Subject *)target->state)->template,
                         path_join(arena, box_shelf(box), "input"), text_without_newline(input));
}

// Writes the file that {file} names, and leaves in the probe what goes to stdin.
static Error *place_input(Arena *arena, const Target *target, Box *box, Probe *probe) {
    const Template *template = &((const Subject *)target->state)->template;
    Str input = probe->input;
    probe->input = template_reads_stdin(template) ? input : STR("");
    return template->takes_file
               ? shelf_write(arena, box, format(arena, "input%s", template->extension), input)
               : NULL;
}

static Error *stage(Arena *arena, const Target *target, Box *box, Probe *probe) {
    const CommandScript *script = &((const Subject *)target->state)->script;
    Strings arguments = arguments_for(arena, target, box, probe->input);
    size_t first = script->target.runner ? MIN(script->words, arguments.count) : 0;
    Strings staged = {arguments.items + first, arguments.count - first};
    TRY(shelf_write(arena, box, "arguments", strings_with_nuls(arena, staged)));
    return place_input(arena, target, box, probe);
}

// A shell turns the crash of what it ran into an exit status.
static void interpret(Arena *arena, const Target *target, const Probe *probe, Outcome *outcome) {
    (void)arena, (void)target, (void)probe;
    int signal = outcome->code - KILLED;
    if (outcome->ending == ENDING_EXIT &&
        (signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS || signal == SIGFPE ||
         signal == SIGILL)) {
        outcome->ending = ENDING_SIGNAL;
        outcome->code = signal;
    }
}

static void add_environment(Arena *arena, const Target *target, Box *box, const Build *build,
                            Command *command) {
    const Subject *subject = target->state;
    bool switched = build->switched;
    python_hide_bytecode(arena, target, box, build);
    array_push(arena, &command->environment, "PYTHONDONTWRITEBYTECODE=1");
    if (!getenv("PYTHONHASHSEED"))
        array_push(arena, &command->environment, "PYTHONHASHSEED=0");
    // With no build step, the command may well compile what it runs.
    if (subject->project.has_c && target->runner != &runner_built_command &&
        (switched || target->config->sanitizes))
        project_add_compiler(arena, target, box, build, command);
    if (target->config->sanitizes)
        sanitizers_configure(arena, command, !switched);
    if (!subject->template.script)
        strings_append(arena, &command->environment, subject->template.settings);
}

static Error *check_found(Arena *arena, const Target *target, const Outcome *outcome) {
    bool is_shell = str_starts_with(outcome->errors, STR("sh: "));
    if (!is_shell || outcome->ending != ENDING_EXIT ||
        (outcome->code != NOT_FOUND && outcome->code != NOT_RUNNABLE))
        return NULL;
    return error_new(arena, ERROR_PROJECT,
                     "check that it runs by hand; give the command that builds it as `tests.build`",
                     "cannot run `%s`: %.*s", target->config->command,
                     STR_ARG(str_trim(outcome->errors)));
}

static Error *run_plain(Arena *arena, const Target *target, Box *box, const Build *build,
                        const PlainRun *run, Reports *reports) {
    Probe probe = run->probes.items[0];
    Command command = {arguments_for(arena, target, box, probe.input)};
    add_environment(arena, target, box, build, &command);
    TRY(place_input(arena, target, box, &probe));
    TRY(run_command_on(arena, box, &command,
                       &(PlainRun){{&probe, 1}, run->seconds, run->output_limit}, reports));
    Report *report = &array_last(reports);
    report->probe = run->probes.items[0];
    interpret(arena, target, &probe, &report->outcome);
    return build->files.count ? NULL : check_found(arena, target, &report->outcome);
}

// Whether the command is a program that holds the runtime, with the same arguments for any input.
static bool serves_itself(Arena *arena, const Target *target, Box *box, const Build *build) {
    const Template *template = &((const Subject *)target->state)->template;
    if (!build->state || template->script || template->takes_text || template->takes_words)
        return false;
    const char *program = template->words.items[0];
    program += str_starts_with(str_of(program), STR("./")) ? 2 : 0;
    return project_has_linked(arena, box, build, path_join(arena, box_tree(box), program));
}

static Command worker(Arena *arena, const Target *target, Box *box, const Build *build) {
    const Subject *subject = target->state;
    Target script = target_part(target, &((const Subject *)target->state)->script.target);
    Command command = {.memory_limit = target->config->sanitizes ? 0 : memory_limit,
                       .fixed_addresses = !target->config->sanitizes};
    add_environment(arena, target, box, build, &command);
    if (script.runner) {
        Command warm = script.runner->worker(arena, &script, box, build);
        command.arguments = warm.arguments;
        strings_append(arena, &command.environment, warm.environment);
    } else if (serves_itself(arena, target, box, build)) {
        command.arguments = arguments_for(arena, target, box, STR(""));
    } else {
        array_push(arena, &command.arguments, path_join(arena, target->runtime, "c/host"));
    }
    if (!script.runner && subject->project.has_scripts) {
        project_add_script_runtimes(arena, target, &command);
        array_push(arena, &command.environment,
                   format(arena, GUEST_VARIABLE "=%s", box_shelf(box)));
    }
    array_push(arena, &command.environment,
               format(arena, ARGUMENTS_VARIABLE "=%s/arguments", box_shelf(box)));
    return command;
}

#define COMMAND_RUNNER                                                                             \
    .flavours = 1, .least_steps = 10000, .least_seconds = 0.5, .translate = translate,             \
    .run_plain = run_plain, .worker = worker, .stage = stage, .interpret = interpret

const Runner runner_command = {COMMAND_RUNNER, .detect = detect, .build = build_script};

static const Runner runner_built_command = {COMMAND_RUNNER, .builds_in_tree = true,
                                            .build = project_build, .restore = project_restore,
                                            .compilations_of = project_compilations_of};
