#include "engine/keep.h"

#include "explain/saved.h"

// Each side holds all files that differ, so that it stays the same once the change is applied.
static SavedSubject subject_of(Arena *arena, const Inquiry *inquiry) {
    const Config *config = inquiry->request.configs[0];
    const Changeset *changeset = &inquiry->request.changeset;
    SavedSubject subject = {config->root, config->programs, .command = config->command};
    if (config->function_name)
        subject.function = format(arena, "%s:%s", config->function_file, config->function_name);
    array_append(arena, &subject.old, changeset->old_files);
    array_append(arena, &subject.new, changeset->new_files);
    array_each (change, &changeset->changes) {
        if (change->old_path && !overlay_find(subject.old, change->old_path))
            array_push(arena, &subject.old, (Source){change->old_path, change->before});
        if (change->new_path && !overlay_find(subject.new, change->new_path))
            array_push(arena, &subject.new, (Source){change->new_path, change->after});
    }
    return subject;
}

Str keep_explanation(Arena *arena, const Inquiry *inquiry, const Account *account) {
    const Explanation *explanation = &account->explanation;
    Saved saved = {inquiry->grammar,           inquiry->domain.is_arguments, explanation->formula,
                   explanation->approximation, explanation->english,         explanation->isla,
                   explanation->precision,     explanation->recall};
    array_each (pair, &explanation->pairs) {
        array_push(arena, &saved.examples, pair->changed.input.text);
        if (pair->same.comparison)
            array_push(arena, &saved.examples, pair->same.input.text);
    }
    if (explanation->needs_subject)
        saved.subject = subject_of(arena, inquiry);
    return saved_write(arena, &saved);
}
