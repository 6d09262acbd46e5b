#include "run/python/unloaded.h"

#include <string.h>

// Whether a test is in a file, a folder, a module or a class, all by the runner's names.
static bool is_within(const char *name, const char *file) {
    size_t size = strlen(file);
    return strncmp(name, file, size) == 0 && name[size] && strchr(":/.", name[size]);
}

static bool has_failed(const Report *report) {
    return report->outcome.ending != ENDING_EXIT || report->outcome.code != 0;
}

static bool is_selected(const Config *config, const char *file) {
    bool is = config->test_patterns.count == 0;
    array_each (pattern, &config->test_patterns)
        is |= strstr(file, *pattern) || is_within(*pattern, file);
    return is;
}

static bool passes_through_editable(Arena *arena, const Target *target, Str traceback) {
    array_each (path, &target->editable)
        if (str_contains(traceback, str_of(format(arena, "/%s\", line", *path))))
            return true;
    return false;
}

static Str first_line(Str text) {
    Str line = {0};
    str_next(&text, '\n', &line);
    return line;
}

// darn edits no imports, and an edit that went round one would be no repair. Another error may be
// the fault that is sought, if the code that may be edited raised it or nothing else fails.
static bool is_beyond_repair(Arena *arena, const Target *target, const Unloaded *file,
                             Reports others) {
    bool is_alone = true;
    array_each (report, &others)
        is_alone &= !has_failed(report);
    return file->is_in_import ||
           !(is_alone || passes_through_editable(arena, target, file->report.outcome.output));
}

Error *unloaded_add_found(Arena *arena, const Target *target, UnloadedFiles files, Strings *notes,
                          Reports *reports) {
    bool selects_any = reports->count > 0;
    array_each (file, &files)
        selects_any |= is_selected(target->config, file->report.probe.name);
    Reports all = {0};
    const Report *hopeless = NULL;
    bool has_hope = reports->count > 0;
    array_each (file, &files) {
        Report *report = &file->report;
        Str cause = report->outcome.output;
        if (selects_any && !is_selected(target->config, report->probe.name)) {
            if (notes)
                array_push(arena, notes,
                           format(arena, "%s cannot be loaded, so --test chose nothing in it: %.*s",
                                  report->probe.name, STR_ARG(first_line(cause))));
            continue;
        }
        if (is_beyond_repair(arena, target, file, *reports))
            report->outcome.remedy = python_remedy(arena, target, cause);
        hopeless = hopeless || !report->outcome.remedy ? hopeless : report;
        has_hope |= !report->outcome.remedy;
        array_push(arena, &all, *report);
    }
    if (hopeless && !has_hope)
        return python_cannot_run(arena, target,
                                 str_of(format(arena, "%s: %.*s", hopeless->probe.name,
                                               STR_ARG(hopeless->outcome.output))));
    array_each (report, reports)
        array_push(arena, &all, *report);
    *reports = all;
    return NULL;
}

void unloaded_add_chosen(Arena *arena, UnloadedFiles files, Reports loaded, Probes chosen,
                         Reports *reports) {
    array_each (file, &loaded) {
        array_each (report, reports)
            if (!has_failed(file) && has_failed(report) &&
                is_within(report->probe.name, file->probe.name))
                file->outcome = report->outcome;
        array_each (part, &files)
            if (!has_failed(file) && is_within(part->report.probe.name, file->probe.name))
                file->outcome = part->report.outcome;
        array_push(arena, reports, *file);
    }
    array_each (file, &files)
        array_each (probe, &chosen)
            if (strcmp(probe->name, file->report.probe.name) == 0 ||
                is_within(probe->name, file->report.probe.name))
                array_push(arena, reports, (Report){*probe, file->report.outcome});
}
