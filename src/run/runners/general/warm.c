// Test scripts that run again and again in one process; see runtime/node/rerun.cjs.
#include "names.h"
#include "os/file.h"
#include "run/project/invocation.h"
#include "run/project/project.h"
#include "run/runners/general/general.h"
#include "run/wire_message.h"

#include <ctype.h>
#include <string.h>

enum { OUTPUT_LIMIT = 1 << 20, CHECKED_RUNS = 2 };
// A command that takes longer gains little from a warm start.
static const double longest_seconds = 3;
static const double patient_seconds = 10;
static const char staged_arguments[] = "warm-arguments";

Command warm_command(Arena *arena, const Target *target, Box *box, const Build *build,
                     const TestListing *listing) {
    const Harness *harness = listing->command->harness;
    Command command = command_prepare(arena, target, box, build, listing->command, false);
    command.memory_limit = (size_t)GENERAL_MEMORY_GIGABYTES << 30;
    project_set(arena, &command, TESTS_VARIABLE, "1");
    project_set(arena, &command, ARGUMENTS_VARIABLE,
                path_join(arena, box_shelf(box), staged_arguments));
    strings_add(arena, &command.arguments, "node", "--experimental-vm-modules", "--no-warnings",
                "--no-compilation-cache", path_join(arena, target->runtime, "node/rerun.cjs"),
                box_shelf(box), harness ? harness->reloaded : listing->reloaded,
                harness && harness->preload ? harness->preload : "");
    return command;
}

Error *warm_stage(Arena *arena, Box *box, Strings script) {
    return shelf_write(arena, box, staged_arguments, strings_with_nuls(arena, script));
}

// Of `node FILE`, or of a package's program that is a Node script. That package holds its state.
static bool find_script(Arena *arena, TestListing *listing) {
    const TestCommand *command = listing->command;
    Strings words = command->words;
    if (command->harness || !command->package || words.count == 0 ||
        strpbrk(command->text, "*?[{$~`"))
        return false;
    if (strcmp(words.items[0], "node") == 0) {
        listing->script = (Strings){words.items + 1, words.count - 1};
        listing->reloaded = "";
        return words.count > 1 && *words.items[1] != '-';
    }
    const char *link = path_join(arena, "node_modules/.bin", words.items[0]);
    const char *program = path_join(arena, command->package, link);
    Str text = {0};
    if (path_resolve(arena, program, &program) ||
        file_read(arena, program, SOURCE_SIZE_LIMIT, &text) ||
        !str_ends_with(str_trim(str_before(text, "\n")), STR("node")))
        return false;
    for (const char *inner; (inner = strstr(program, "/node_modules/"));)
        program = inner + strlen("/node_modules/");
    listing->reloaded = str_terminated(arena, str_before(str_of(program), "/"));
    array_push(arena, &listing->script, link);
    strings_append(arena, &listing->script, (Strings){words.items + 1, words.count - 1});
    return true;
}

static Str without_digits(Arena *arena, Str text) {
    Buffer rest = {.arena = arena};
    for (size_t i = 0; i < text.size; i++)
        if (!isdigit((unsigned char)text.data[i]))
            buffer_add_byte(&rest, text.data[i]);
    return buffer_str(&rest);
}

// Times differ, and so do the frames of a stack and the way that an exception is named.
static bool was_printed(Arena *arena, Str text, Str first) {
    first = without_digits(arena, first);
    for (Str rest = without_digits(arena, text), line; str_next(&rest, '\n', &line);) {
        size_t name = str_find(line, STR("Error: "));
        line = str_trim(name == STR_NOT_FOUND ? line : str_from(line, name + strlen("Error: ")));
        if (!str_starts_with(line, STR("at ")) && line.size && !str_contains(first, line))
            return false;
    }
    return true;
}

static bool does_the_same(Arena *arena, const TestListing *listing, const Outcome *warm,
                          const Outcome *first) {
    return warm->ending == first->ending && warm->code == first->code &&
           transcript_read(arena, warm->output).passes == listing->whole->passes &&
           was_printed(arena, warm->output, first->output) &&
           was_printed(arena, warm->errors, first->output);
}

// False unless the worker answers, and can go on.
static bool exchange(Arena *arena, Service *service, uint32_t flags, Outcome *outcome) {
    Trial trial = {.step_limit = UINT64_MAX,
                   .seconds = patient_seconds,
                   .output_limit = OUTPUT_LIMIT,
                   .captures_errors = true};
    double deadline = clock_now() + patient_seconds;
    WireReply reply;
    if (service_send(service, message_request(arena, &trial, flags), deadline) != TRANSFER_DONE ||
        service_receive(service, &reply, sizeof reply, deadline) != TRANSFER_DONE ||
        !message_is_sound(&reply, &trial) || (reply.flags & WIRE_RETIRE))
        return false;
    char *body = arena_alloc(arena, reply.size, 1);
    if (service_receive(service, body, reply.size, deadline) != TRANSFER_DONE)
        return false;
    *outcome = message_outcome(arena, &reply, body, &trial);
    return true;
}

Error *warm_try_whole(const GeneralRun *general, TestListing *listing, const Outcome *first) {
    Arena *arena = general->arena;
    bool is_alike = first->ending == ENDING_EXIT && first->code != 0 &&
                    first->seconds < longest_seconds && find_script(arena, listing);
    if (is_alike) {
        Command command =
            warm_command(arena, general->target, general->box, general->build, listing);
        Service *service = NULL;
        Outcome outcome;
        TRY(warm_stage(arena, general->box, listing->script));
        TRY(service_open(general->box, arena, &command, &service));
        is_alike = exchange(arena, service, WIRE_LOAD, &outcome);
        for (size_t run = 0; is_alike && run < CHECKED_RUNS; run++)
            is_alike = exchange(arena, service, 0, &outcome) &&
                       does_the_same(arena, listing, &outcome, first);
        service_close(service);
    }
    if (!is_alike)
        listing->script = (Strings){0};
    return NULL;
}
