// Only git's plumbing runs here, which never refreshes the index. It therefore also lists files
// that were merely touched, and their bytes decide.
#include "project/revision.h"

#include "base/map.h"
#include "os/file.h"
#include "os/tool.h"
#include "text/words.h"

#include <string.h>

enum { LARGEST_UNTRACKED = 4 << 20 };

static const char dependency_folders[] = "node_modules site-packages __pycache__";

typedef struct {
    Arena *arena;
    const char *root;
    const Stop *stop;
} Repository;

// `fixed` is darn's own text. Whatever comes from outside is one of `operands`.
static Error *try_git(const Repository *repository, const char *fixed, Strings operands, Str input,
                      Finished *finished) {
    Arena *arena = repository->arena;
    Strings arguments = {0};
    words_split(arena, "git --no-optional-locks -c core.fsmonitor= -C", &arguments);
    array_push(arena, &arguments, repository->root);
    words_split(arena, fixed, &arguments);
    array_each (operand, &operands)
        array_push(arena, &arguments, *operand);
    return tool_run(arena, arguments, input, repository->stop, finished);
}

static bool succeeded(const Finished *finished) {
    return finished->ending == ENDING_EXIT && finished->code == 0;
}

static Error *git_failed(const Repository *repository, const Finished *finished) {
    Arena *arena = repository->arena;
    if (str_contains(finished->errors, STR("not a git repository")))
        return error_new(arena, ERROR_INPUT,
                         "run darn in a repository; without one, give the change as a diff",
                         "%s is not in a git repository", repository->root);
    return error_new(arena, ERROR_INPUT, "check that `git status` works in the project",
                     "git cannot read the repository: %.*s", STR_ARG(str_trim(finished->errors)));
}

static Error *git(const Repository *repository, const char *fixed, Strings operands, Str input,
                  Str *output) {
    Finished finished;
    TRY(try_git(repository, fixed, operands, input, &finished));
    *output = finished.output;
    return succeeded(&finished) ? NULL : git_failed(repository, &finished);
}

static Error *resolve(const Repository *repository, const char *name, const char **commit) {
    Arena *arena = repository->arena;
    const char *peeled = format(arena, "%s^{commit}", name);
    Finished finished = {ENDING_EXIT, 1};
    if (*name && *name != '-')
        TRY(try_git(repository, "rev-parse --verify --quiet", (Strings){&peeled, 1}, STR(""),
                    &finished));
    *commit = str_terminated(arena, str_trim(finished.output));
    if (succeeded(&finished))
        return NULL;
    if (finished.ending != ENDING_EXIT || finished.code != 1)
        return git_failed(repository, &finished);
    if (strcmp(name, "HEAD") == 0)
        return error_new(arena, ERROR_INPUT, "commit the old version first",
                         "the repository has no commit yet");
    return error_new(arena, ERROR_INPUT,
                     "name a commit, a branch or a tag; in a shallow clone, fetch it first",
                     "the repository has no revision `%s`", name);
}

static bool is_file_mode(Str mode) {
    return str_starts_with(mode, STR("100"));
}

// Takes one object off what `cat-file --batch` printed: "ID blob SIZE\n", its bytes, and "\n".
static Error *take_object(const Repository *repository, const char *path, Str *rest, Str *bytes) {
    Str header = {0};
    str_next(rest, '\n', &header);
    size_t at = str_find(header, STR(" blob "));
    size_t size = at == STR_NOT_FOUND ? 0 : strtoull(header.data + at + strlen(" blob "), NULL, 10);
    if (at == STR_NOT_FOUND || size >= rest->size)
        return error_new(repository->arena, ERROR_INPUT, "fetch the revision with all its files",
                         "the repository lacks a version of %s", path);
    *bytes = str_copy(repository->arena, str_slice(*rest, 0, size));
    *rest = str_from(*rest, size + 1);
    return NULL;
}

// Where git converts line ends, the stored bytes are not those that it would check out.
static Error *convert_line_ends(const Repository *repository, const char *commit, Str present,
                                Source *file) {
    if (!str_contains(present, STR("\r\n")) || str_contains(file->bytes, STR("\r\n")))
        return NULL;
    const char *object = format(repository->arena, "%s:./%s", commit, file->path);
    return git(repository, "cat-file --filters", (Strings){&object, 1}, STR(""), &file->bytes);
}

// Reads records of ":OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS\0PATH\0". A file that the commit has
// gets empty bytes, and its id is added to `wanted`.
static Sources read_listing(Arena *arena, Str listing, Buffer *wanted) {
    Sources files = {0};
    for (Str record, path; str_next(&listing, '\0', &record) && str_next(&listing, '\0', &path);) {
        Str parts[3] = {0};
        record = str_from(record, 1);
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            str_next(&record, ' ', &parts[i]);
        bool was_file = is_file_mode(parts[0]);
        if ((!was_file && !str_is(parts[0], "000000")) ||
            (!is_file_mode(parts[1]) && !str_is(parts[1], "000000")))
            continue;
        array_push(arena, &files, (Source){str_terminated(arena, path), {was_file ? "" : NULL}});
        if (was_file)
            buffer_format(wanted, "%.*s\n", STR_ARG(parts[2]));
    }
    return files;
}

// What turns the working tree's tracked files into those of a revision.
static Error *overlay_of(const Repository *repository, const char *name, Sources *files) {
    Arena *arena = repository->arena;
    const char *commit;
    Str listing;
    Str objects;
    Buffer wanted = {.arena = arena};
    TRY(resolve(repository, name, &commit));
    TRY(git(repository, "diff-index -z --relative --no-renames --ignore-submodules",
            (Strings){(const char *[]){commit, "--"}, 2}, STR(""), &listing));
    Sources listed = read_listing(arena, listing, &wanted);
    TRY(git(repository, "cat-file --batch", (Strings){0}, buffer_str(&wanted), &objects));
    array_each (file, &listed) {
        Str present;
        TRY(overlay_read(arena, repository->root, (Sources){0}, file->path, &present));
        if (file->bytes.data) {
            TRY(take_object(repository, file->path, &objects, &file->bytes));
            TRY(convert_line_ends(repository, commit, present, file));
        }
        if (!present.data != !file->bytes.data || !str_equal(present, file->bytes))
            array_push(arena, files, *file);
    }
    return NULL;
}

static bool is_dependency(Str path) {
    for (Str folder; str_next(&path, '/', &folder) && path.size;)
        if (str_is_one_of(folder, dependency_folders))
            return true;
    return false;
}

static Error *add_untracked(const Repository *repository, Map *known, Sources *files) {
    Arena *arena = repository->arena;
    Str listing;
    TRY(git(repository, "ls-files -z --others --exclude-standard", (Strings){0}, STR(""),
            &listing));
    for (Str name; str_next(&listing, '\0', &name);) {
        const char *path = str_terminated(arena, name);
        FileFacts facts = file_facts(path_join(arena, repository->root, path));
        if (facts.is_regular && facts.size <= LARGEST_UNTRACKED && !is_dependency(name) &&
            map_add(arena, known, name))
            array_push(arena, files, (Source){path});
    }
    return NULL;
}

Error *revision_changes(Arena *arena, const char *root, const Stop *stop, const char *from,
                        const char *to, Changeset *changeset) {
    Repository repository = {arena, root, stop};
    Sources old_files = {0};
    Sources new_files = {0};
    TRY(overlay_of(&repository, from, &old_files));
    size_t tracked = old_files.count;
    Map known = {0};
    array_each (file, &old_files)
        map_add(arena, &known, str_of(file->path));
    TRY(to ? overlay_of(&repository, to, &new_files)
           : add_untracked(&repository, &known, &old_files));
    TRY(changeset_between(arena, root, old_files, new_files, changeset));
    changeset->old_files.count = tracked;
    return NULL;
}

Error *revision_merge_base(Arena *arena, const char *root, const Stop *stop, const char *base,
                           const char *to, const char **commit) {
    Repository repository = {arena, root, stop};
    const char *commits[2];
    Finished finished;
    to = to ? to : "HEAD";
    TRY(resolve(&repository, base, &commits[0]));
    TRY(resolve(&repository, to, &commits[1]));
    TRY(try_git(&repository, "merge-base", (Strings){commits, 2}, STR(""), &finished));
    *commit = str_terminated(arena, str_trim(finished.output));
    return succeeded(&finished)
               ? NULL
               : error_new(arena, ERROR_INPUT,
                           "in a shallow clone, run `git fetch --unshallow`; or use --from",
                           "`%s` and `%s` have no commit in common", base, to);
}
