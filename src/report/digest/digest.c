#include "report/digest.h"

#include "base/utf8.h"
#include "os/file.h"
#include "report/render.h"

#include <string.h>

enum { LONGEST_DETAIL = 2000 };

static const char *top_of(Arena *arena, const char *root) {
    for (const char *folder = root; strcmp(folder, "/") != 0; folder = path_folder(arena, folder))
        if (file_exists(path_join(arena, folder, ".git")))
            return folder;
    return root;
}

static const char *home_of(Arena *arena, const Config *config) {
    static const char *const marks[] = {"darn.yml",       "package.json", "pyproject.toml",
                                        "CMakeLists.txt", "meson.build",  "Makefile",
                                        "configure.ac",   "setup.py",     "README.md"};
    if (config->programs.count || config->function_file)
        return config->programs.count ? config->programs.items[0] : config->function_file;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (file_exists(path_join(arena, config->root, marks[i])))
            return marks[i];
    return ".";
}

Digest *digest_new(Arena *arena, const char *command, const Config *config) {
    Digest *digest = NEW(arena, Digest);
    *digest = (Digest){arena, {{.arena = arena}}, command, .home = "."};
    if (config) {
        digest->root = config->root;
        digest->top = top_of(arena, config->root);
        digest->home = home_of(arena, config);
    }
    return digest;
}

void digest_error(Digest *digest, const Error *error) {
    digest->error_text = format(digest->arena, "%s\nhint: %s", error->message, error->hint);
    if (!digest->status)
        digest_conclude(digest, TONE_BAD, "error", "darn could not finish");
}

const char *digest_path(const Digest *digest, const char *path) {
    const char *below = digest->root ? path_beneath(digest->top, digest->root) : NULL;
    path = path ? path : digest->home;
    // GitHub shows no result in a file that is a link.
    const char *target;
    if (digest->root &&
        !path_resolve(digest->arena, path_join(digest->arena, digest->root, path), &target) &&
        !file_is_folder(target) && path_beneath(digest->top, target))
        return path_beneath(digest->top, target);
    return below && *below ? path_join(digest->arena, below, path) : path;
}

const char *digest_place(const Digest *digest, const DigestItem *item) {
    return item->path && item->line ? format(digest->arena, "%s:%u", item->path, item->line)
                                    : item->path;
}

Str digest_message(const Digest *digest, const DigestItem *item) {
    Buffer message = {.arena = digest->arena};
    buffer_add_string(&message, item->title);
    if (item->badge)
        buffer_format(&message, " (%s)", item->badge);
    array_each (detail, &item->details) {
        buffer_format(&message, "\n%s: ", detail->label);
        buffer_add(&message, detail->text);
    }
    return buffer_str(&message);
}

DigestItem *digest_add(Digest *digest, DigestItem item) {
    array_push(digest->arena, &digest->items, item);
    return &array_last(&digest->items);
}

static void add_detail(Digest *digest, DigestItem *item, DigestDetail detail) {
    if (detail.text.size > LONGEST_DETAIL) {
        Buffer cut = {.arena = digest->arena};
        buffer_add(&cut, str_slice(detail.text, 0, utf8_round_down(detail.text, LONGEST_DETAIL)));
        buffer_add_string(&cut, "...");
        detail.text = buffer_str(&cut);
    }
    array_push(digest->arena, &item->details, detail);
}

void digest_detail(Digest *digest, DigestItem *item, const char *label, const char *text) {
    if (text)
        add_detail(digest, item, (DigestDetail){label, str_of(text)});
}

void digest_code(Digest *digest, DigestItem *item, const char *label, Str code) {
    add_detail(digest, item, (DigestDetail){label, text_without_newline(code), true});
}

void digest_assessment(Digest *digest, DigestItem *item, const PatchAssessment *assessment) {
    static const DigestTone tones[] = {[STRENGTH_WEAK] = TONE_DOUBTFUL,
                                       [STRENGTH_FAIR] = TONE_PLAIN,
                                       [STRENGTH_STRONG] = TONE_GOOD};
    if (!assessment->strength)
        return;
    item->badge = format(digest->arena, "%s evidence", strength_names[assessment->strength]);
    item->tone = tones[assessment->strength];
    if (assessment->changes_when)
        digest_code(digest, item, "Matters only when", str_of(assessment->changes_when));
    else if (shows_changed_count(assessment))
        digest_detail(digest, item, "Changes",
                      format(digest->arena, "the result of %zu of %s", assessment->changed,
                             page_count(&digest->page, assessment->inputs, "input")));
    if (assessment->example && assessment->effects.count == 0)
        digest_code(digest, item, "Example", str_of(assessment->example));
    array_each (effect, &assessment->effects) {
        digest_detail(digest, item, "Changes", sentence_of_effect(&digest->page, effect));
        if (effect->example)
            digest_code(digest, item, "Example", str_of(effect->example));
    }
    if (assessment->flipped_tests.count)
        digest_detail(digest, item, "Fixes", page_names(&digest->page, assessment->flipped_tests));
    if (assessment->not_covered.count)
        digest_detail(digest, item, "Not compared",
                      page_names(&digest->page, assessment->not_covered));
    digest_detail(digest, item, "Differs from the best", assessment->difference);
    digest_detail(digest, item, "Evidence", assessment->reason);
    if (assessment->witness)
        digest_code(digest, item, "Doubtful input", str_of(assessment->witness));
}

void digest_conclude(Digest *digest, DigestTone tone, const char *status, const char *headline) {
    digest->tone = tone;
    digest->status = status;
    digest->headline = headline;
}

void digest_count(Digest *digest, uint64_t count, const char *noun) {
    Str label = str_of(page_count(&digest->page, count, noun));
    Str value = {0};
    str_next(&label, ' ', &value);
    array_push(digest->arena, &digest->figures,
               (DigestFigure){str_terminated(digest->arena, value), label.data});
}
