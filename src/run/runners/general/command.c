// Starting a test command, and following its output.
#include "os/file.h"
#include "run/node/shell.h"
#include "run/project/project.h"
#include "run/python/python.h"
#include "run/results/reports.h"
#include "run/runners/general/general.h"
#include "text/words.h"

#include <math.h>
#include <signal.h>
#include <string.h>

enum { OUTPUT_LIMIT = 32 << 20 };
// How many times a test's limit a command may be silent for: one that reports each test as it ends,
// and any other.
static const double test_time_factor = 2.5, command_time_factor = 15;
static const double slowdown = 8; // of a later run, against the first

// The reports that the command writes follow its output. The first argument is a further place.
static const char collect_reports[] =
    "also=$1; shift; stamp=$(mktemp) || exit; \"$@\"; status=$?; "
    "find . \"$also\" \\( -name node_modules -o -name .git -o -name site-packages \\) -prune -o "
    "-type f -name '*.xml' -newer \"$stamp\" -exec grep -q '<testsuite' {} \\; "
    "-exec cat {} \\; -exec rm {} \\; 2>/dev/null; rm -f \"$stamp\"; exit $status";
// The exit status comes last, between two bytes that text does not hold.
static const char to_channel[] = "exec >\"$DARN_CHANNEL/replies\" 2>&1; unset DARN_CHANNEL; "
                                 "\"$@\"; printf '\\0\\377%03d' $?";

static void add_shell(Arena *arena, Strings *arguments, const char *text) {
    strings_add(arena, arguments, "/bin/sh", "-c", text, "sh");
}

static bool is_node(const char *program) {
    return str_is_one_of(str_of(path_name(program)), "node nodejs");
}

TestCommand command_from_text(Arena *arena, const char *text, const char *package) {
    TestCommand command = {text, text, .program_words = 1, .package = package, .preamble = ""};
    Strings words = {0};
    bool is_plain = words_split(arena, text, &words);
    // A step of a script is one command, whatever it expands.
    if (words.count == 0 || !(is_plain || (package && !strpbrk(text, ";&|<>"))) ||
        strchr(text, '\n'))
        return command;
    command.words = words;
    if (!package)
        return command;
    size_t program = words.count > 2 && str_starts_with(str_of(text), STR("yarn exec ")) ? 2 : 0;
    if (is_node(words.items[0]))
        for (size_t i = 1; i < words.count && program == 0; i++)
            program = strstr(words.items[i], "node_modules/") ? i : 0;
    command.harness = harness_called(arena, package, words.items[program]);
    command.must_show_tests = command.calls_harness = command.harness;
    command.program_words += command.harness ? program : 0;
    if (!command.harness && is_node(words.items[0]))
        command.harness = harness_of_scripts(arena, package);
    return command;
}

// The folder of a report that the command is told to write outside the project.
static const char *further_place(Arena *arena, const TestCommand *command) {
    Str rest = str_of(command->text ? command->text : "");
    for (Str word; str_next_word(&rest, &word);) {
        const char *path = str_terminated(arena, word);
        path = strchr(path, '=') ? strchr(path, '=') + 1 : path;
        if (*path == '/' && strcmp(path_extension(path), ".xml") == 0)
            return path;
    }
    return "/dev/null";
}

Strings command_arguments(Arena *arena, const Target *target, const TestListing *listing,
                          const TestSubset *subset) {
    const TestCommand *command = listing->command;
    Strings arguments = {0};
    if (listing->format == REPORT_UNKNOWN || listing->format == REPORT_JUNIT) {
        add_shell(arena, &arguments, collect_reports);
        array_push(arena, &arguments, further_place(arena, command));
    }
    if (subset || !command->text)
        strings_append(arena, &arguments, subset ? subset->arguments : command->words);
    else
        add_shell(arena, &arguments,
                  listing->adds_flags ? format(arena, "%s \"$@\"", command->text) : command->text);
    if (!subset && listing->adds_flags)
        harness_add_flags(arena, command->harness, target->runtime, &arguments);
    return arguments;
}

Command command_prepare(Arena *arena, const Target *target, Box *box, const Build *build,
                        const TestCommand *command, bool preloads) {
    const char *preload = preloads && command->harness ? command->harness->preload : NULL;
    // It comes last, since the preamble may set NODE_OPTIONS too.
    const char *text =
        format(arena, "%s%sexec \"$@\"", command->preamble,
               preload ? "export NODE_OPTIONS=\"$NODE_OPTIONS $DARN_PRELOAD\" && " : "");
    Strings arguments = {0};
    if (command->package)
        arguments = npm_shell(arena, target, box, command->package, text);
    else
        add_shell(arena, &arguments, text);
    Command prepared = project_command(arena, target, box, build, arguments, 0);
    if (preload)
        project_set(arena, &prepared, "DARN_PRELOAD",
                    format(arena, "--require \"%s/node/%s\"", target->runtime, preload));
    if (command->python) {
        Target python = target_part(target, command->python);
        prepared.folder = ((const PythonState *)python.state)->folder;
        strings_append(arena, &prepared.environment,
                       python_command(arena, &python, box, build).environment);
    }
    project_set(arena, &prepared, "NODE_COMPILE_CACHE",
                format(arena, "%s/cache/v8", box_shelf(box)));
    project_set(arena, &prepared, "npm_config_update_notifier", "false");
    // Set when darn itself runs under node:test, it would change how that harness reports.
    array_push(arena, &prepared.environment, "NODE_TEST_CONTEXT");
    return prepared;
}

typedef struct {
    double silence;        // the most between two bytes
    double silence_in_tap; // the most once TAP has begun
    double total;
} TimeLimits;

static TimeLimits limits_for(const Target *target, const TestListing *listing,
                             const PlainRun *plain) {
    const Harness *harness = listing->command->harness;
    TimeLimits limits = {MAX(plain->seconds * command_time_factor, listing->seconds * slowdown)};
    limits.silence_in_tap = !harness || !harness->is_serial ? limits.silence
                            : target->config->timeout > 0   ? plain->seconds
                                                            : plain->seconds * test_time_factor;
    limits.total = listing->seconds > 0 ? limits.silence : (double)INFINITY;
    return limits;
}

static Transfer follow(Arena *arena, Service *service, TimeLimits limits, Outcome *outcome) {
    enum { STATUS_DIGITS = 3 };
    Buffer output = {.arena = arena};
    double started = clock_now();
    double deadline = started + limits.silence;
    double silence = limits.silence;
    Transfer transfer = TRANSFER_DONE;
    *outcome = (Outcome){ENDING_OVERFLOW};
    for (char byte; output.size < OUTPUT_LIMIT;) {
        transfer = service_receive(service, &byte, 1, MIN(deadline, started + limits.total));
        if (transfer != TRANSFER_DONE)
            break;
        if (byte == '\377' && output.size && output.data[output.size - 1] == '\0') {
            char status[STATUS_DIGITS + 1] = "";
            output.size--;
            transfer = service_receive(service, status, STATUS_DIGITS, clock_now() + silence);
            *outcome = (Outcome){ENDING_EXIT, (int)strtol(status, NULL, 10)};
            break;
        }
        buffer_add_byte(&output, byte);
        if (byte == '\n' && str_ends_with(buffer_str(&output), STR("TAP version 13\n")))
            silence = limits.silence_in_tap;
        deadline = clock_now() + silence;
    }
    if (transfer != TRANSFER_DONE)
        *outcome =
            (Outcome){transfer == TRANSFER_TIMEOUT ? ENDING_TIMEOUT : ENDING_SIGNAL, SIGKILL};
    outcome->output = buffer_str(&output);
    outcome->seconds = clock_now() - started;
    return transfer;
}

Error *command_run(const GeneralRun *general, const TestListing *listing, const TestSubset *subset,
                   CommandRun *run) {
    Arena *arena = general->arena;
    const Target *target = general->target;
    Command command =
        command_prepare(arena, target, general->box, general->build, listing->command, true);
    Strings arguments = {0};
    add_shell(arena, &arguments, to_channel);
    strings_append(arena, &arguments, command.arguments);
    strings_append(arena, &arguments, command_arguments(arena, target, listing, subset));
    command.arguments = arguments;
    Service *service = NULL;
    TRY(service_open(general->box, arena, &command, &service));
    *run = (CommandRun){.subset = subset};
    Transfer transfer =
        follow(arena, service, limits_for(target, listing, general->plain), &run->outcome);
    service_close(service);
    return transfer == TRANSFER_STOPPED ? reports_stopped(arena) : NULL;
}
