// Which projects take the general path, at once or when their runner's worker cannot start.
#include "os/file.h"
#include "run/fallback.h"
#include "run/node/manifest.h"
#include "run/project/project.h"
#include "run/python/python.h"
#include "run/runners/general/general.h"

#include <string.h>

typedef struct {
    ProjectState project; // first, since the functions of project.h take the state for one
    ScriptPlan plan;
} General;

const ScriptPlan *general_plan(const Target *target) {
    return &((const General *)target->state)->plan;
}

// A package's script does its own building, and a worker's target has none to keep.
static General *general_new(Arena *arena, const Config *config, ScriptPlan plan) {
    General *general = NEW(arena, General);
    *general = (General){{arena, .has_scripts = true}, plan};
    const TestCommand *first = plan.commands.items;
    if (config->build_command ? !plan.builder : !first->package && !first->python)
        recipe_detect(arena, config, &general->project.recipe);
    return general;
}

static const char *title_of(const Config *config, TestCommands commands) {
    array_each (command, &commands)
        if (command->harness)
            return command->harness->title;
    return config->test_command ? "test command" : "npm test";
}

// The plan is for when the target cannot run its tests.
static void fall_back_to(Arena *arena, Target *target, ScriptPlan plan) {
    Target *next = NEW(arena, Target);
    *next = (Target){target->config,      &runner_general,
                     target->title,       target->editable,
                     .notes = plan.notes, .state = general_new(arena, target->config, plan)};
    target->fallback = next;
}

// For a script that darn may have misread: the command as the user would type it. A harness that
// is called by name would only fail again.
static void add_whole_command(Arena *arena, Target *target) {
    const Config *config = target->config;
    const char *text = config->test_command ? config->test_command : "npm test";
    array_each (command, &general_plan(target)->commands)
        if (command->calls_harness || !command->package || strcmp(command->text, text) == 0)
            return;
    if (!config->test_command && !package_script(arena, config->root, "test"))
        return;
    ScriptPlan plan = {0};
    array_push(arena, &plan.commands, command_from_text(arena, text, config->root));
    plan.commands.items[0].must_show_tests = true;
    fall_back_to(arena, target, plan);
}

static Error *detect_commands(Arena *arena, Target *target, bool is_sure) {
    const Config *config = target->config;
    if (config->programs.count || config->function_file || config->command ||
        (config->cases && !config->test_command))
        return NULL;
    ScriptPlan plan = script_plan(arena, config, is_sure);
    if (plan.commands.count == 0 && (is_sure || !config->test_command))
        return NULL;
    ProjectState found = {0};
    Strings editable = project_find_sources(arena, config, false, &found);
    if (found.has_c || (editable.count == 0 && config->files.count && !config->test_command))
        return NULL;
    if (plan.commands.count == 0)
        array_push(arena, &plan.commands, command_from_text(arena, config->test_command, NULL));
    array_each (command, &plan.commands)
        editable = project_without_checks(arena, config, command->text, editable);
    *target = (Target){config,   &runner_general,     title_of(config, plan.commands),
                       editable, .notes = plan.notes, .state = general_new(arena, config, plan)};
    add_whole_command(arena, target);
    return NULL;
}

Error *general_detect(Arena *arena, Target *target) {
    return detect_commands(arena, target, false);
}

static Error *detect_harness(Arena *arena, Target *target) {
    return detect_commands(arena, target, true);
}

const Runner runner_harness = {.detect = detect_harness};

static TestCommand command_of_python(Arena *arena, const Target *target) {
    const PythonState *python = target->state;
    TestCommand command = {target->title, .preamble = "",
                           .python = arena_copy(arena, target, sizeof *target),
                           .harness = harness_called(arena, target->config->root, python->kind),
                           .must_show_tests = true};
    command.calls_harness = command.harness;
    strings_append(arena, &command.words, python->interpreter);
    // Django's arguments start with its script or its module.
    if (strcmp(python->kind, "django") != 0)
        strings_add(arena, &command.words, "-m", python->kind);
    command.program_words = command.words.count;
    strings_append(arena, &command.words, python->arguments);
    return command;
}

void fallback_add(Arena *arena, Target *target) {
    ScriptPlan plan = script_plan_without_worker(arena, target);
    if (target->runner == &runner_python)
        array_push(arena, &plan.commands, command_of_python(arena, target));
    if (plan.commands.count)
        fall_back_to(arena, target, plan);
}
