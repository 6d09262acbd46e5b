#include "engine/rerun.h"

#include "engine/inquiry.h"
#include "os/file.h"

#include <string.h>

struct Rerun {
    Inquiry inquiry;
    ExplainOptions options;
    Strings notes;
};

static bool has_subject(Arena *arena, const char *root, const SavedSubject *subject) {
    const char *colon = subject->function ? strrchr(subject->function, ':') : NULL;
    const char *file =
        subject->programs.count ? subject->programs.items[0]
        : colon ? format(arena, "%.*s", (int)(colon - subject->function), subject->function)
        : subject->new.count ? subject->new.items[0].path
                             : NULL;
    return file && file_exists(path_join(arena, root, file));
}

static Error *load_config(Arena *arena, const Config *here, const Saved *saved, Config *config) {
    const SavedSubject *subject = &saved->subject;
    if (!subject->root)
        return error_new(arena, ERROR_INPUT, "save it again", "the file does not name it");
    bool is_here = has_subject(arena, here->root, subject) || !file_is_folder(subject->root);
    Flags flags = {.folder = is_here ? here->root : subject->root,
                   .programs = subject->programs,
                   .function = subject->function,
                   .command = subject->command};
    TRY(config_load(arena, &flags, config));
    // The saved grammar stands for all that the project says of its inputs.
    config->grammar = saved->is_arguments ? NULL : "text";
    config->examples.count = 0;
    config->fields.count = 0;
    return NULL;
}

Error *rerun_open(Arena *arena, const Request *request, const Saved *saved, Rerun **opened) {
    Rerun *rerun = *opened = NEW(arena, Rerun);
    Config *config = NEW(arena, Config);
    TRY(load_config(arena, request->config, saved, config));
    InquiryRequest inquiry = {request, &rerun->options, {config, config}, .notes = &rerun->notes};
    Domain form = {.is_arguments = saved->is_arguments};
    array_each (example, &saved->examples)
        array_push(arena, &inquiry.seen, domain_read(&form, arena, *example));
    TRY(changeset_between(arena, config->root, saved->subject.old, saved->subject.new,
                          &inquiry.changeset));
    return inquiry_open(arena, &inquiry, &rerun->inquiry);
}

void rerun_close(Rerun *rerun) {
    if (rerun)
        inquiry_close(&rerun->inquiry, &(Stats){0});
}

const Contrast *rerun_contrast(const Rerun *rerun) {
    return &rerun->inquiry.contrast;
}
