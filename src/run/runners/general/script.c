// The commands that a package's test script stands for.
#include "os/file.h"
#include "run/fallback.h"
#include "run/node/build.h"
#include "run/node/manifest.h"
#include "run/node/steps.h"
#include "run/runners/general/general.h"

#include <string.h>

// Under Plug'n'Play, only Yarn can start a package's programs.
static TestCommand command_in(Arena *arena, const char *text, const char *folder) {
    bool needs_yarn = package_has_pnp(arena, folder) && !strpbrk(text, "|>");
    return command_from_text(arena, needs_yarn ? format(arena, "yarn exec %s", text) : text,
                             folder);
}

// What a harness prints is its report, wherever the script sends it. Other output may be judged by
// what follows.
static TestCommand command_of_step(Arena *arena, const ScriptStep *step) {
    TestCommand command = command_in(arena, step->command, step->folder);
    if (str_trim(str_of(step->tail)).size && !command.calls_harness && !step_is_formatted(step))
        command = command_from_text(
            arena,
            str_terminated(arena,
                           str_trim(str_of(format(arena, "%s%s", step->command, step->tail)))),
            step->folder);
    command.preamble = step->preamble;
    command.is_piped = step_is_formatted(step);
    return command;
}

// It starts with a space.
static const char *program_of_runner(Arena *arena, const NodeInvocation *invocation) {
    const char *package = invocation->framework->package;
    if (invocation->wrapper)
        return invocation->wrapper;
    if (!package)
        return format(arena, " node%s --test --test-reporter=tap", invocation->node_flags);
    const char *script = path_join(arena, "node_modules/.bin", package);
    return *invocation->node_flags && file_exists(path_join(arena, invocation->folder, script))
               ? format(arena, " node%s %s", invocation->node_flags, script)
               : format(arena, " %s", package);
}

static TestCommand command_of_runner(Arena *arena, const NodeInvocation *invocation) {
    const char *package = invocation->framework->package;
    const char *program = program_of_runner(arena, invocation);
    const char *text = format(arena, "%s%s%s", invocation->launcher ? invocation->launcher : "",
                              program, invocation->arguments);
    TestCommand command = command_in(arena, text + 1, invocation->folder);
    // Elsewhere than in CI, a wrapper such as react-scripts would go on to watch the files.
    command.preamble = format(arena, "%s%s", invocation->preamble,
                              invocation->wrapper ? "export CI=true && " : "");
    command.harness = package ? command.harness : NULL;
    command.must_show_tests = true;
    return command;
}

// The folders of the packages whose scripts use a harness, and call no runner that has a worker.
static Map folders_with_harness(Arena *arena, const TestScript *script) {
    Map folders = {0};
    array_each (step, &script->steps) {
        const Harness *harness = step->is_unsure ? command_of_step(arena, step).harness : NULL;
        if (harness && harness->package)
            map_add(arena, &folders, str_of(step->folder));
    }
    return folders;
}

bool fallback_takes_script(Arena *arena, const TestScript *script) {
    Map folders = folders_with_harness(arena, script);
    array_each (invocation, &script->invocations)
        if (!map_get(&folders, str_of(invocation->folder)))
            return false;
    return folders.count > 0;
}

static bool may_be_test(const ScriptStep *step) {
    return step->is_unsure && step->effect != EFFECT_BUILDS;
}

static bool has_test_above(const TestScript *script, const char *folder) {
    array_each (step, &script->steps) {
        const char *inner = path_beneath(step->folder, folder);
        if (may_be_test(step) && inner && *inner)
            return true;
    }
    return false;
}

// A copy in which the steps that may be tests are, or NULL when it has none. A workspace's own
// script most likely starts those of its packages, so only one or the other is taken.
static TestScript *with_unsure_tests(Arena *arena, const TestScript *script) {
    Map folders = folders_with_harness(arena, script);
    TestScript *copy = NEW(arena, TestScript);
    array_each (step, &script->steps) {
        array_push(arena, &copy->steps, *step);
        if (!may_be_test(step) || (folders.count ? !map_get(&folders, str_of(step->folder))
                                                 : has_test_above(script, step->folder)))
            continue;
        array_last(&copy->steps).kind = STEP_TEST;
        // It tells the plan of the build where the tests are.
        array_push(arena, &copy->invocations,
                   (NodeInvocation){.folder = step->folder,
                                    .preamble = step->preamble,
                                    .node_flags = "",
                                    .arguments = step->command});
    }
    return copy->invocations.count ? copy : NULL;
}

static void add_steps(Arena *arena, const TestScript *script, bool are_early,
                      TestCommands *commands) {
    array_each (step, &script->steps)
        if (step->kind == STEP_TEST && step->is_early == are_early)
            array_push(arena, commands, command_of_step(arena, step));
}

static bool may_prepare(const TestCommand *command) {
    return !command->calls_harness &&
           (strchr(command->text, '>') ||
            (!strcasestr(command->text, "test") && !strstr(command->text, "spec")));
}

// A command such as `node fixtures.js` may write what later ones read, and those also run alone.
static void add_preparations(Arena *arena, TestCommands commands) {
    for (size_t later = commands.count; later-- > 1;) {
        TestCommand *command = &commands.items[later];
        for (size_t i = later; i-- > 0;) {
            const TestCommand *earlier = &commands.items[i];
            if (may_prepare(earlier) && strcmp(earlier->package, command->package) == 0)
                command->preamble = format(arena, "{ (%s%s\n) >/dev/null 2>&1 || :; } && %s",
                                           earlier->preamble, earlier->text, command->preamble);
        }
    }
}

// `planned` is a target whose state is the script, and whose runner builds if the script does.
static ScriptPlan plan_of(Arena *arena, Target planned, bool has_runners) {
    const TestScript *script = planned.state;
    ScriptPlan plan = {.notes = planned.notes};
    add_steps(arena, script, true, &plan.commands);
    for (size_t i = 0; has_runners && i < script->invocations.count; i++)
        array_push(arena, &plan.commands, command_of_runner(arena, &script->invocations.items[i]));
    add_steps(arena, script, false, &plan.commands);
    add_preparations(arena, plan.commands);
    plan.builder = planned.runner->build ? arena_copy(arena, &planned, sizeof planned) : NULL;
    return plan;
}

static bool calls_manager(Arena *arena, const char *text) {
    Strings words = command_from_text(arena, text, NULL).words;
    return words.count && str_is_one_of(str_of(words.items[0]), "npm yarn pnpm");
}

ScriptPlan script_plan(Arena *arena, const Config *config, bool is_sure) {
    static const Runner without_build;
    TestScript found = node_find_tests(arena, config);
    bool is_script = !config->test_command || calls_manager(arena, config->test_command);
    if (!fallback_takes_script(arena, &found) && (is_sure || !is_script))
        return (ScriptPlan){0};
    Target planned = {config, &without_build, .state = with_unsure_tests(arena, &found)};
    bool has_runners = !planned.state && found.invocations.count &&
                       package_has_pnp(arena, found.invocations.items[0].folder);
    if (has_runners) {
        planned.state = arena_copy(arena, &found, sizeof found);
        array_push(
            arena, &planned.notes,
            "Under Yarn's Plug'n'Play, darn runs the project's own command, which is slower.");
    }
    if (planned.state) {
        node_plan_build(arena, &planned, planned.state);
        steps_note(arena, planned.state, &planned.notes);
        return plan_of(arena, planned, has_runners);
    }
    // The script does something, and darn cannot tell which part of that is the tests.
    ScriptPlan plan = {0};
    if (!config->test_command && found.steps.count)
        array_push(arena, &plan.commands,
                   command_from_text(arena, "npm test", found.steps.items[0].folder));
    return plan;
}

// A runner that was only guessed may not be the project's at all.
ScriptPlan script_plan_without_worker(Arena *arena, const Target *target) {
    if (target->runner->detect != runner_node.detect)
        return (ScriptPlan){0};
    Target planned = *target;
    planned.state = with_unsure_tests(arena, target->state);
    if (!planned.state)
        return plan_of(arena, *target, true);
    planned.notes = (Strings){0};
    steps_note(arena, planned.state, &planned.notes);
    ScriptPlan plan = plan_of(arena, planned, false);
    array_each (command, &plan.commands)
        command->must_show_tests = true;
    return plan;
}
