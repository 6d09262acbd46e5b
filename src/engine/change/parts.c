// Sorts a change's files into code, other parts, and what no run of the program depends on.
#include "engine/change/parts.h"

#include "engine/change/versions.h"
#include "lang/language.h"
#include "os/file.h"
#include "project/glob.h"
#include "project/manifests.h"
#include "project/sources.h"

#include <string.h>

// What people, git and other tools read, and what they leave behind.
static const char inert_names[] =
    "README* CHANGELOG* CHANGES CHANGES.* NEWS NEWS.* HISTORY.* LICENSE* LICENCE* COPYING* NOTICE* "
    "AUTHORS* CONTRIBUTING* CONTRIBUTORS* CODEOWNERS TODO .gitignore .editorconfig .mailmap "
    ".gitlab-ci.yml .DS_Store darn.yml darn.yaml";
static const char leftover_names[] = "*.diff *.patch *.orig *.rej *.log *.sarif *.pyc *.o *.swp *~";
static const char prose_names[] = "*.md *.markdown *.mdx *.rst *.adoc";
static const char illustration_names[] = "*.txt *.html *.css *.png *.jpg *.gif *.svg *.pdf *.1 *.3";
static const char documentation_folders[] = "doc docs documentation man";

static bool is_named(Arena *arena, const char *path, const char *patterns) {
    Str rest = str_of(patterns);
    for (Str pattern; str_next_word(&rest, &pattern);)
        if (glob_matches(str_terminated(arena, pattern), path_name(path)))
            return true;
    return false;
}

// Prose deeper in the project may well be a template.
static bool looks_like_documentation(Arena *arena, const char *path) {
    bool is_among_docs = path_has_folder(path, documentation_folders);
    return is_named(arena, path, inert_names) || is_named(arena, path, manifests_of_linters) ||
           path_has_folder(path, ".github .vscode .idea") ||
           (is_named(arena, path, prose_names) && (is_among_docs || !strchr(path, '/'))) ||
           (is_among_docs && is_named(arena, path, illustration_names));
}

// Whether a string in the project's code ends in the file's name.
static bool is_named_by_code(Arena *arena, const ChangeParts *parts, const char *path) {
    Str quoted[] = {str_of(format(arena, "%s\"", path_name(path))),
                    str_of(format(arena, "%s'", path_name(path)))};
    return parts_files_with(arena, parts, quoted[0]).count ||
           parts_files_with(arena, parts, quoted[1]).count;
}

static Str without_comment_lines(Arena *arena, Str text) {
    Buffer kept = {.arena = arena};
    for (Str line; str_next(&text, '\n', &line);)
        if (str_trim(line).size && !str_starts_with(str_trim(line), STR("#")))
            buffer_format(&kept, "%.*s\n", STR_ARG(line));
    return buffer_str(&kept);
}

static bool is_no_part(Arena *arena, const ChangeParts *parts, const char *path) {
    const Config *config = parts->config;
    const char *absolute = path_join(arena, config->root, path);
    if (versions_is_source(config, path))
        return false;
    if (sources_is_test(path) || (config->file && strcmp(config->file, absolute) == 0) ||
        (config->grammar && strcmp(config->grammar, absolute) == 0) ||
        (config->cases && path_beneath(config->cases, absolute)))
        return true;
    return (looks_like_documentation(arena, path) || is_named(arena, path, leftover_names)) &&
           !is_named_by_code(arena, parts, path);
}

static Str interpreter_line(Str text) {
    return str_starts_with(text, STR("#!")) ? span_text(text, text_line_at(text, 0)) : STR("");
}

static CodeChange code_change(Arena *arena, const FileChange *change) {
    const char *path = change->new_path;
    CodeChange code = {
        path, outline_of_code(arena, (Source){path, change->old_path ? change->before : (Str){0}}),
        outline_of_code(arena, (Source){path, change->after})};
    code.changes = outline_changes(arena, &code.before, &code.after);
    return code;
}

// Of a file that is not the project's own code. An empty new one is where the shell puts output.
static bool differs_in_substance(Arena *arena, const FileChange *change) {
    if (language_of(change->new_path))
        return code_change(arena, change).changes.count > 0;
    if (is_named(arena, change->new_path, manifests_with_hash_comments))
        return !str_equal(without_comment_lines(arena, change->before),
                          without_comment_lines(arena, change->after));
    return !str_equal(change->before, change->after);
}

static void add_change(Arena *arena, ChangeParts *parts, const FileChange *change) {
    const char *old = change->old_path;
    const char *new = change->new_path;
    bool is_moved = old && new &&strcmp(old, new) != 0;
    bool is_part = (new && !is_no_part(arena, parts, new)) ||
                   (old && (!new || is_moved) && !is_no_part(arena, parts, old));
    if (!is_part)
        return;
    if (!new || is_moved)
        array_push(arena, &parts->files,
                   new ? format(arena, "%s (moved to %s)", old, new)
                       : format(arena, "%s (deleted)", old));
    if (versions_is_source(parts->config, new)) {
        array_push(arena, &parts->code, code_change(arena, change));
        if (old && !str_equal(interpreter_line(change->before), interpreter_line(change->after)))
            array_push(arena, &parts->files, format(arena, "the #! line of %s", new));
    } else if (new && !is_moved && differs_in_substance(arena, change)) {
        array_push(arena, &parts->files, new);
    }
}

ChangeParts parts_of(Arena *arena, const Config *config, const Changeset *changeset) {
    ChangeParts parts = {config, changeset->changes, changeset->new_files, NEW(arena, Sources)};
    array_each (change, &changeset->changes)
        add_change(arena, &parts, change);
    array_append(arena, &parts.files, changeset->left_out);
    return parts;
}

static void read_sources(Arena *arena, const ChangeParts *parts) {
    const char *root = parts->config->root;
    Strings paths = sources_find_with_generated(arena, root, language_extensions(arena));
    array_each (change, &parts->changes)
        if (versions_is_source(parts->config, change->new_path))
            array_push(arena, &paths, change->new_path);
    Map seen = {0};
    array_each (path, &paths) {
        Source source = {*path};
        if (map_add(arena, &seen, str_of(*path)) &&
            !overlay_read(arena, root, parts->new_files, *path, &source.bytes) && source.bytes.data)
            array_push(arena, parts->sources, source);
    }
}

Sources parts_files_with(Arena *arena, const ChangeParts *parts, Str text) {
    Sources found = {0};
    if (parts->sources->count == 0)
        read_sources(arena, parts);
    array_each (source, parts->sources)
        if (str_contains(source->bytes, text))
            array_push(arena, &found, *source);
    return found;
}

static bool is_affected(const CodeChange *code, const Definition *function) {
    bool uses_value = false;
    array_each (change, &code->changes) {
        if (change->after == function)
            return change->before != NULL;
        uses_value |= change->before && change->after && change->after->kind == DEFINITION_VALUE &&
                      strs_contain(function->mentions, change->after->word);
    }
    return uses_value;
}

ChangeDefinitions parts_functions(Arena *arena, const CodeChange *code) {
    ChangeDefinitions functions = {0};
    array_each (definition, &code->after.definitions)
        if (definition->kind == DEFINITION_FUNCTION && is_affected(code, definition))
            array_push(arena, &functions, definition);
    return functions;
}

const char *part_place(Arena *arena, const Outline *outline, const Definition *definition) {
    const Source *source = &outline->source;
    if (definition->kind == DEFINITION_OTHER)
        return format(arena, "the top-level code of %s", source->path);
    return format(
        arena, "%s (%s:%u)",
        definition->kind == DEFINITION_IMPORT ? "an import or export" : definition->name,
        source->path,
        text_line_number(source->bytes, MAX(definition->span.start, definition->name_span.start)));
}
