#include "run/runners/node/launch.h"

#include "base/json.h"
#include "base/map.h"
#include "os/file.h"
#include "run/node/manifest.h"
#include "run/node/shell.h"

#include <string.h>

static const size_t worker_memory_limit = (size_t)4 << 30;
static const char next_plan[] = "next.json";
// Runs the first worker, and starts runtime/node/relay.cjs only if that hands over.
static const char relay_script[] = "handover=$1 relay=$2; shift 2; export DARN_RELAY=$$; \"$@\"; "
                                   "test -e \"$handover\" && exec node \"$relay\"";

static const char *failing_path(Arena *arena, const Target *target) {
    return path_join(arena, target->runtime, "node/failing");
}

Error *launch_note_failing(Arena *arena, const Target *target, Strs files) {
    Buffer text = {.arena = arena};
    array_each (file, &files) {
        buffer_add(&text, *file);
        buffer_add_byte(&text, '\0');
    }
    return file_write(arena, failing_path(arena, target), buffer_str(&text));
}

Str key_of_file(Str key) {
    while (key.size && key.data[key.size - 1] != KEY_SEPARATOR)
        key.size--;
    return key;
}

static Strs first_files(Arena *arena, const Target *target) {
    Strs files = {0};
    Map known = {0};
    array_each (probe, &target->expected)
        if (!probe->is_plain_only && map_add(arena, &known, key_of_file(probe->input)))
            array_push(arena, &files, key_of_file(probe->input));
    Str rest = {0};
    if (files.count == 0 &&
        !file_read(arena, failing_path(arena, target), SOURCE_SIZE_LIMIT, &rest))
        for (Str file; str_next(&rest, '\0', &file);)
            array_push(arena, &files, file);
    return files;
}

static Strings arguments_for(Arena *arena, const Target *target, const Box *box,
                             const NodeInvocation *invocation, bool serves) {
    // See runtime/node/children.cjs. It comes last, since the preamble may set NODE_OPTIONS too.
    const char *children =
        serves ? ": >\"$DARN_TRIAL\" && export NODE_OPTIONS=\"$DARN_PRELOAD $NODE_OPTIONS\" && "
               : "";
    const char *preload = invocation->wrapper ? invocation->framework->preload : NULL;
    const char *text =
        format(arena, "%s%s%sexec%s%s%s \"$@\"%s", invocation->preamble, children,
               preload ? "export NODE_OPTIONS=\"$NODE_OPTIONS $1\" && shift && " : "",
               invocation->launcher ? invocation->launcher : "",
               invocation->wrapper ? invocation->wrapper : " node",
               invocation->wrapper ? "" : invocation->node_flags, invocation->arguments);
    Strings arguments = npm_shell(arena, target, box, invocation->folder, text);
    NodeSetup setup = {.runtime = path_join(arena, target->runtime, "node"),
                       .cache = path_join(arena, box_shelf(box), "cache"),
                       .serves = serves,
                       .is_wrapped = invocation->wrapper};
    if (preload)
        array_push(arena, &arguments, format(arena, "--require \"%s/%s\"", setup.runtime, preload));
    if (invocation->package) {
        setup.package = npm_path_in_box(arena, target, box, invocation->package);
        setup.major_version = package_major_version(arena, invocation->package);
    }
    invocation->framework->add_arguments(arena, &setup, &arguments);
    return arguments;
}

static void put_text(Json *map, const char *key, const char *text) {
    json_put(map, key, json_verbatim(str_of(text)));
}

static void put_strs(Json *map, const char *key, Strs items) {
    Json *list = json_list();
    array_each (item, &items)
        json_append(list, json_verbatim(*item));
    json_put(map, key, list);
}

static void put_strings(Json *map, const char *key, Strings items) {
    Json *list = json_list();
    array_each (item, &items)
        json_append(list, json_verbatim(str_of(*item)));
    json_put(map, key, list);
}

static Json *new_plan(Arena *arena, const Target *target, const Box *box,
                      const LaunchSelection *selection, bool serves) {
    Json *plan = json_map();
    json_put(plan, "serves", json_flag(serves));
    json_put(plan, "guesses", json_flag(selection->guesses));
    json_put(plan, "isSelective", json_flag(selection->is_selective));
    json_put(plan, "seed", json_count(target->seed & INT32_MAX));
    json_put(plan, "leastSteps", json_count(target->runner->least_steps));
    put_text(plan, "root", box_tree(box));
    put_text(plan, "cache", path_join(arena, box_shelf(box), "cache"));
    put_strs(plan, "only", selection->only);
    put_strs(plan, "done", selection->done);
    put_strings(plan, "patterns", target->config->test_patterns);
    put_strs(plan, "failing", first_files(arena, target));
    Json *digests = json_map();
    json_put(plan, "digests", digests);
    array_each (file, &selection->files)
        put_text(digests, file->path,
                 format(arena, "%llx", (unsigned long long)str_hash(file->bytes, 0)));
    Json *list = json_list();
    json_put(plan, "invocations", list);
    const NodeInvocations *invocations = invocations_of(target);
    array_each (invocation, invocations) {
        Json *item = json_map();
        json_append(list, item);
        put_strings(item, "command", arguments_for(arena, target, box, invocation, serves));
        if (invocation->package)
            put_text(item, "runner", npm_path_in_box(arena, target, box, invocation->package));
    }
    return plan;
}

// Frees the plan.
static Error *attach_plan(Arena *arena, const Box *box, Json *plan, const char *name,
                          Command *command) {
    const char *path = path_join(arena, box_shelf(box), name);
    Error *error = file_write(arena, path, json_finish(arena, plan));
    Strings *environment = &command->environment;
    array_push(arena, environment, format(arena, "DARN_PLAN=%s", path));
    array_push(arena, environment, format(arena, "NODE_COMPILE_CACHE=%s/cache/v8", box_shelf(box)));
    // Set when darn itself runs under node:test, it would change how that harness reports.
    array_push(arena, environment, "NODE_TEST_CONTEXT");
    return error;
}

static Error *start(Arena *arena, const Target *target, Box *box, size_t invocation, Json *plan,
                    Service **service) {
    const NodeInvocation *chosen = &invocations_of(target)->items[invocation];
    Command command = {.arguments = arguments_for(arena, target, box, chosen, false)};
    array_push(arena, &command.environment, format(arena, "DARN_INVOCATION=%zu", invocation));
    TRY(attach_plan(arena, box, plan, "plain.json", &command));
    if (!path_beneath(target->config->root, chosen->folder) && !box_confinement(box).overlay)
        return error_new(arena, ERROR_PROJECT, format(arena, "run darn in %s", chosen->folder),
                         "the tests lie outside %s, which is all that darn has copied",
                         target->config->root);
    return service_open(box, arena, &command, service);
}

Error *launch_plain(Arena *arena, const Target *target, Box *box, size_t invocation,
                    const LaunchSelection *selection, Service **service) {
    return start(arena, target, box, invocation, new_plan(arena, target, box, selection, false),
                 service);
}

Error *node_stand_by(Arena *arena, const Target *target, Box *box, Service **service) {
    Json *plan = new_plan(arena, target, box, &(LaunchSelection){.files = target->unsaved}, false);
    put_text(plan, "next", path_join(arena, box_shelf(box), next_plan));
    return start(arena, target, box, 0, plan, service);
}

bool launch_wake(Arena *arena, const Target *target, Box *box, const LaunchSelection *selection,
                 Service *service) {
    return !attach_plan(arena, box, new_plan(arena, target, box, selection, false), next_plan,
                        &(Command){0}) &&
           service_send(service, STR("!"), clock_now() + 1) == TRANSFER_DONE;
}

Command node_worker(Arena *arena, const Target *target, Box *box, const Build *build) {
    const NodeInvocations *invocations = invocations_of(target);
    Command command = {.memory_limit = worker_memory_limit};
    // A test that allocates large buffers otherwise spends a third of its time on page faults.
    if (!getenv("GLIBC_TUNABLES"))
        array_push(arena, &command.environment, "GLIBC_TUNABLES=glibc.malloc.hugetlb=1");
    Strs files = first_files(arena, target);
    const char *first = files.count ? str_terminated(arena, files.items[0]) : "";
    size_t index = MIN(strtoul(first, NULL, 10), invocations->count - 1);
    const char *handover = path_join(arena, box_shelf(box), "handover.json");
    if (invocations->count > 1 || invocations->items[0].framework->has_environments)
        strings_add(arena, &command.arguments, "sh", "-c", relay_script, "sh", handover,
                    path_join(arena, target->runtime, "node/relay.cjs"));
    strings_append(arena, &command.arguments,
                   arguments_for(arena, target, box, &invocations->items[index], true));
    strings_add(arena, &command.environment, format(arena, "DARN_INVOCATION=%zu", index),
                format(arena, "DARN_FIRST=%s", first),
                format(arena, "DARN_TRIAL=%s/trial", box_shelf(box)),
                format(arena, "DARN_PRELOAD=--require \"%s/node/children.cjs\"", target->runtime));
    LaunchSelection selection = {.files = build->files,
                                 .is_selective = build->flavour == NODE_SELECTIVE};
    Json *plan = new_plan(arena, target, box, &selection, true);
    file_remove(handover);
    put_text(plan, "handover", handover);
    // With no plan the worker does not start, and says why.
    if (attach_plan(arena, box, plan, "worker.json", &command))
        file_remove(path_join(arena, box_shelf(box), "worker.json"));
    return command;
}
