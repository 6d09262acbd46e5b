#include "project/checkout.h"

#include "os/file.h"
#include "project/changeset.h"
#include "text/encoding.h"

#include <string.h>

enum { LONGEST_POINTER = 1024, LFS_ID_SIZE = 64 };

// What .gitattributes says of a file.
typedef struct {
    Str filter;      // empty for none
    bool is_recoded; // by `ident` or `working-tree-encoding`
    bool takes_crlf;
} Attributes;

// Takes one record of "PATH\0NAME\0VALUE\0". The value is empty unless the attribute is set.
static Str take_attribute(Str *rest) {
    Str value = {0};
    for (size_t field = 0; field < 3; field++)
        str_next(rest, '\0', &value);
    return str_is_one_of(value, "unspecified unset") ? STR("") : value;
}

static Attributes take_attributes(Str *rest) {
    Attributes attributes = {take_attribute(rest)};
    attributes.is_recoded = take_attribute(rest).size > 0;
    attributes.is_recoded |= take_attribute(rest).size > 0;
    attributes.takes_crlf = str_is(take_attribute(rest), "crlf");
    return attributes;
}

// The value is empty when the key is not set.
static Error *read_setting(const GitRepository *repository, const char *key, Str *value) {
    Finished finished;
    TRY(git_try(repository, "config --get", (Strings){&key, 1}, STR(""), &finished));
    *value = str_trim(finished.output);
    return NULL;
}

// The command that checks files out for a filter; empty when the user has configured none.
static Error *find_driver(const GitRepository *repository, Str filter, Str *driver) {
    Arena *arena = repository->arena;
    *driver = STR("");
    if (filter.size)
        TRY(read_setting(repository, format(arena, "filter.%.*s.process", STR_ARG(filter)),
                         driver));
    if (filter.size && driver->size == 0)
        TRY(read_setting(repository, format(arena, "filter.%.*s.smudge", STR_ARG(filter)), driver));
    return NULL;
}

// The id in a pointer of Git LFS; empty for any other file.
static Str lfs_id(Str bytes) {
    static const char lead[] = "\noid sha256:";
    if (bytes.size > LONGEST_POINTER ||
        !str_starts_with(bytes, STR("version https://git-lfs.github.com/spec/")) ||
        !str_contains(bytes, STR("\noid sha256:")))
        return STR("");
    Str id = str_from(bytes, str_find(bytes, str_of(lead)) + strlen(lead));
    return strspn(id.data, "0123456789abcdef") == LFS_ID_SIZE ? str_slice(id, 0, LFS_ID_SIZE)
                                                              : STR("");
}

static Error *find_lfs_object(const GitRepository *repository, Str id, const char **path) {
    Arena *arena = repository->arena;
    Str common;
    Str storage;
    TRY(git_run(repository, "rev-parse --git-common-dir", (Strings){0}, STR(""), &common));
    TRY(read_setting(repository, "lfs.storage", &storage));
    const char *folder =
        path_join(arena, repository->root, str_terminated(arena, text_without_newline(common)));
    folder = path_join(arena, folder, storage.size ? str_terminated(arena, storage) : "lfs");
    *path = format(arena, "%s/objects/%.2s/%.2s/%.*s", folder, id.data, id.data + 2, STR_ARG(id));
    return NULL;
}

// Running git-lfs would download what is missing, and install hooks.
static Error *read_from_lfs(const GitRepository *repository, const char *commit, bool is_managed,
                            StoredFile *stored, bool *is_done) {
    Str id = lfs_id(stored->file.bytes);
    const char *object;
    *is_done = is_managed;
    // A working tree may hold the pointers themselves.
    if (id.size == 0 || lfs_id(stored->present).size)
        return NULL;
    TRY(find_lfs_object(repository, id, &object));
    *is_done |= file_exists(object);
    if (file_exists(object))
        return file_read(repository->arena, object, CHANGED_FILE_LIMIT, &stored->file.bytes);
    if (!is_managed)
        return NULL;
    return error_new(
        repository->arena, ERROR_INPUT,
        format(repository->arena, "darn fetches nothing; run `git lfs fetch origin %s`", commit),
        "Git LFS has not downloaded the version of %s in %.12s", stored->file.path, commit);
}

// A filter or a conversion may lose something, so that a checkout would not give the file back.
static Error *is_unmodified(const GitRepository *repository, const StoredFile *stored,
                            bool *is_same) {
    const char *path = stored->file.path;
    Finished finished = {ENDING_EXIT, 1};
    if (stored->present.data)
        TRY(git_try(repository, "hash-object --", (Strings){&path, 1}, STR(""), &finished));
    *is_same = finished_succeeded(&finished) && str_is(str_trim(finished.output), stored->id);
    return NULL;
}

// Unless a filter is required, git passes the stored bytes on when it fails. It does so too, with
// only a message, when an encoding fails.
static Error *check_out(const GitRepository *repository, const char *commit, Str filter,
                        Source *file) {
    Arena *arena = repository->arena;
    const char *words[] = {"-c", format(arena, "filter.%.*s.required=true", STR_ARG(filter)),
                           "cat-file", "--filters", format(arena, "%s:./%s", commit, file->path)};
    size_t skipped = filter.size ? 0 : 2;
    Finished finished;
    TRY(git_try(repository, "", (Strings){words + skipped, COUNT_OF(words) - skipped}, STR(""),
                &finished));
    if (!finished_succeeded(&finished) ||
        (filter.size == 0 && finished.errors.size && str_equal(finished.output, file->bytes)))
        return error_new(arena, ERROR_INPUT,
                         "unlock the repository, or mend the filter or the encoding that "
                         ".gitattributes gives that file",
                         "git cannot check out the version of %s in %.12s:\n%.*s", file->path,
                         commit, STR_ARG(str_trim(finished.errors)));
    file->bytes = str_copy(arena, finished.output);
    return NULL;
}

static Error *convert(const GitRepository *repository, const char *commit, Attributes attributes,
                      StoredFile *stored) {
    Str driver;
    bool is_done;
    TRY(find_driver(repository, attributes.filter, &driver));
    TRY(read_from_lfs(repository, commit,
                      str_contains(driver, STR("git-lfs")) || str_contains(driver, STR("git lfs")),
                      stored, &is_done));
    // Whatever git would choose, the line ends are those that the user's file has.
    bool had_crlf = str_contains(stored->file.bytes, STR("\r\n"));
    bool has_crlf =
        stored->present.data ? str_contains(stored->present, STR("\r\n")) : attributes.takes_crlf;
    if (is_done || !(attributes.filter.size || attributes.is_recoded || (has_crlf && !had_crlf)))
        return NULL;
    TRY(is_unmodified(repository, stored, &is_done));
    if (is_done) {
        stored->file.bytes = stored->present;
        return NULL;
    }
    TRY(check_out(repository, commit, driver.size ? attributes.filter : STR(""), &stored->file));
    if (!has_crlf && !had_crlf && driver.size == 0 && utf8_is_valid(stored->file.bytes))
        stored->file.bytes =
            str_copy(repository->arena, encoding_with_lf(repository->arena, stored->file.bytes));
    return NULL;
}

Error *checkout_convert(const GitRepository *repository, const char *commit, StoredFiles files) {
    Buffer paths = {.arena = repository->arena};
    Str listing = {0};
    array_each (stored, &files)
        buffer_add_bytes(&paths, stored->file.path, strlen(stored->file.path) + 1);
    if (files.count)
        TRY(git_run(repository, "check-attr -z --stdin filter ident working-tree-encoding eol",
                    (Strings){0}, buffer_str(&paths), &listing));
    array_each (stored, &files) {
        Attributes attributes = take_attributes(&listing);
        if (!stored->present.data || !str_equal(stored->present, stored->file.bytes))
            TRY(convert(repository, commit, attributes, stored));
    }
    return NULL;
}
