// An explanation as the file that --save writes.
#include "engine/explain/subject.h"

#include "explain/saved.h"

// Each side holds all files that differ, so that it stays the same once the change is applied.
static SavedSubject saved_subject(Arena *arena, const ExplainSubject *subject) {
    const Config *config = subject->request.configs[0];
    const Changeset *changeset = &subject->request.changeset;
    SavedSubject saved = {config->root, config->programs, .command = config->command};
    if (config->function_name)
        saved.function = format(arena, "%s:%s", config->function_file, config->function_name);
    array_append(arena, &saved.old, changeset->old_files);
    array_append(arena, &saved.new, changeset->new_files);
    array_each (change, &changeset->changes) {
        if (change->old_path && !overlay_find(saved.old, change->old_path))
            array_push(arena, &saved.old, (Source){change->old_path, change->before});
        if (change->new_path && !overlay_find(saved.new, change->new_path))
            array_push(arena, &saved.new, (Source){change->new_path, change->after});
    }
    return saved;
}

Str explain_subject_save(Arena *arena, const ExplainSubject *subject,
                         const ExplainAccount *account) {
    const Explanation *explanation = &account->explanation;
    Saved saved = {subject->grammar,           subject->domain.is_arguments, explanation->formula,
                   explanation->approximation, explanation->english,         explanation->isla,
                   explanation->precision,     explanation->recall};
    array_each (pair, &explanation->pairs) {
        array_push(arena, &saved.examples, pair->changed.input.text);
        if (pair->same.comparison)
            array_push(arena, &saved.examples, pair->same.input.text);
    }
    if (explanation->needs_subject)
        saved.subject = saved_subject(arena, subject);
    return saved_write(arena, &saved);
}
