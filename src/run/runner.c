#include "run/runner.h"

#include "lang/language.h"
#include "os/file.h"
#include "project/cases.h"
#include "project/sources.h"
#include "run/advice.h"
#include "run/fallback.h"
#include "sandbox/relocate.h"

// In the order in which they are asked.
static const Runner *const runners[] = {
    &runner_command,  &runner_c_program, &runner_node_subject, &runner_python_subject,
    &runner_mostly_c, &runner_node,      &runner_harness,      &runner_python,
    &runner_general,  &runner_project,
};

Error *target_detect(Arena *arena, const Config *config, Target *target) {
    *target = (Target){.config = config};
    for (size_t i = 0; i < COUNT_OF(runners) && !target->runner; i++)
        TRY(runners[i]->detect(arena, target));
    if (!target->runner)
        return advice_undetected(arena, config);
    Strings allowed = {0};
    array_each (path, &target->editable)
        if (config_allows_editing(config, *path))
            array_push(arena, &allowed, *path);
    // What a subject imports may be generated; the other runners have asked sources_find.
    bool has_subject = config->programs.count || config->function_file || config->command;
    target->editable = has_subject ? sources_keep_own(arena, config, allowed) : allowed;
    if (!target->fallback)
        fallback_add(arena, target);
    TRY(advice_check_language(arena, target));
    const char *passed_over = cases_note(arena, config);
    if (passed_over)
        array_push(arena, &target->notes, passed_over);
    return NULL;
}

const char *runners_install_hint(Arena *arena, const char *root, Missing missing) {
    const char *hint = NULL;
    for (size_t i = 0; i < COUNT_OF(runners) && !hint; i++)
        hint = runners[i]->install_hint ? runners[i]->install_hint(arena, root, missing) : NULL;
    return hint;
}

Target target_part(const Target *whole, const Target *part) {
    Target target = *whole;
    target.config = part->config;
    target.runner = part->runner;
    target.title = part->title;
    target.editable = part->editable;
    target.state = part->state;
    return target;
}

Compilations target_compilations(Arena *arena, const Target *target, const char *path) {
    if (target->runner && target->runner->compilations_of)
        return target->runner->compilations_of(arena, target, path);
    Compilations one = {0};
    array_push(arena, &one, (Compilation){target->flags});
    return one;
}

Error *target_parse(Arena *arena, const Target *target, Source source, Sources laid,
                    const Unit **unit) {
    ParseRequest request = {target->config->root, source,
                            target_compilations(arena, target, source.path), laid};
    return language_parse(arena, &request, unit);
}

Build build_with_unsaved(Arena *arena, const Target *target, const Build *build) {
    Build whole = *build;
    whole.files.capacity = whole.files.count;
    array_each (file, &target->unsaved) {
        bool is_covered = false;
        array_each (own, &build->files)
            is_covered |= str_is(str_of(own->path), file->path);
        if (!is_covered)
            array_push(arena, &whole.files, *file);
    }
    return whole;
}

Error *build_put_files(Arena *arena, Box *box, const Build *build) {
    array_each (file, &build->files)
        TRY(file->bytes.data ? box_put(box, arena, file->path, file->bytes)
                             : box_delete(box, arena, file->path));
    return NULL;
}

Error *build_by_command(Arena *arena, Box *box, const Command *command, Build *build) {
    enum { SECONDS = 120, OUTPUT_LIMIT = 1 << 20 };
    Finished finished;
    TRY(box_run(box, arena, command, STR(""), (RunLimits){SECONDS, OUTPUT_LIMIT}, &finished));
    build->succeeded = finished_succeeded(&finished);
    build->log = finished.errors;
    return NULL;
}

Error *shelf_write(Arena *arena, const Box *box, const char *name, Str bytes) {
    const char *path = path_join(arena, box_shelf(box), name);
    file_remove(path);
    return file_write(arena, path, relocate_text(box, arena, bytes));
}

Error *shelf_note_unchecked(Arena *arena, const Box *box, const char *note) {
    return shelf_write(arena, box, "unchecked", str_of(note));
}

const char *shelf_unchecked_note(Arena *arena, const Box *box) {
    Str note = file_text(arena, box_shelf(box), "unchecked");
    return note.size ? note.data : NULL;
}

Error *run_command_on(Arena *arena, Box *box, const Command *command, const PlainRun *run,
                      Reports *reports) {
    Finished finished;
    Probe probe = run->probes.items[0];
    TRY(box_run(box, arena, command, probe.input, (RunLimits){run->seconds, run->output_limit},
                &finished));
    array_push(arena, reports, (Report){probe, outcome_of_finished(&finished)});
    return NULL;
}
