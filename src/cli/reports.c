#include "cli/reports.h"

#include "os/file.h"
#include "os/replace.h"
#include "report/ci.h"
#include "report/html.h"
#include "text/encoding.h"

#include <string.h>

typedef struct {
    const char *flag;
    size_t offset; // of its path in CliOptions
    const char *noun;
    const char *extensions; // of files that it may replace
    const char *opening; // how its files start; a file that starts so may be replaced too; or NULL
    Str (*write)(const Digest *digest); // NULL when its command writes it
} OutputFile;

static const OutputFile formats[] = {
    {"--html", offsetof(CliOptions, html), "report", ".html .htm", "<!doctype html>", html_write},
    {"--sarif", offsetof(CliOptions, sarif), "report", ".sarif",
     "{\"$schema\":\"https://docs.oasis", sarif_write},
    {"--markdown", offsetof(CliOptions, markdown), "report", ".md .markdown", "### darn ",
     markdown_write},
    {"--save", offsetof(CliOptions, explain.save), "explanation", "", "{\n  \"darn_explanation\":"},
    {"--write-tests", offsetof(CliOptions, explain.tests), "empty file", ""},
};

static const char *name_of(const Job *job, const OutputFile *format) {
    return *(const char *const *)(const void *)((const char *)job->options + format->offset);
}

static const char *path_of(const Job *job, const char *name) {
    return path_join(job->arena, job->options->flags.folder, name);
}

// Two names of one file give the same, whether or not it exists.
static const char *identity_of(const Job *job, const char *name) {
    const char *path = path_of(job, name);
    const char *found = path;
    if (!path_resolve(job->arena, path, &found))
        return found;
    return path_resolve(job->arena, path_folder(job->arena, path), &found)
               ? path
               : path_join(job->arena, found, path_name(path));
}

// `darn fix --html *.c` must not overwrite a source file.
static Error *check_file(const Job *job, const OutputFile *format, const char *name) {
    enum { LARGEST_REPORT = 256 << 20 };
    const char *path = identity_of(job, name);
    if (!*name || strcmp(name, "-") == 0)
        return error_new(job->arena, ERROR_INPUT, "name a file", "%s does not take `%s`",
                         format->flag, name);
    TRY(file_check_savable(job->arena, path_of(job, name)));
    FileFacts facts = file_facts(path);
    Str bytes = {0};
    if (!facts.is_regular || facts.size == 0 ||
        (*path_extension(path) && path_has_extension(path, format->extensions)) ||
        (format->opening && !file_read(job->arena, path, LARGEST_REPORT, &bytes) &&
         str_starts_with(encoding_as_text(job->arena, bytes), str_of(format->opening))))
        return NULL;
    return error_new(job->arena, ERROR_INPUT, "name another file, or remove this one",
                     "%s would replace %s, which is no %s", format->flag, name, format->noun);
}

Error *reports_check(const Job *job) {
    const CliOptions *options = job->options;
    const char *others[] = {options->output, options->csv};
    Map taken = {0};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i])
            map_add(job->arena, &taken, str_of(identity_of(job, others[i])));
    for (const OutputFile *format = formats; format < formats + COUNT_OF(formats); format++) {
        const char *name = name_of(job, format);
        if (!name)
            continue;
        TRY(check_file(job, format, name));
        if (!map_add(job->arena, &taken, str_of(identity_of(job, name))))
            return error_new(job->arena, ERROR_INPUT, "give each a file of its own",
                             "%s and another flag both name %s", format->flag, name);
    }
    return NULL;
}

Digest *reports_digest(Job *job) {
    const CliOptions *options = job->options;
    if (!job->digest && (options->html || options->sarif || options->markdown || options->github))
        job->digest = digest_new(job->arena, command_table[options->command].name, job->config);
    return job->digest;
}

Error *reports_write(Job *job) {
    Digest *digest = reports_digest(job);
    if (!digest)
        return NULL;
    if (job->failure)
        digest_error(digest, job->failure);
    if (job->options->github)
        console_commands(job->console, github_write(digest), !job->options->json);
    Error *first = NULL;
    for (const OutputFile *format = formats; format < formats + COUNT_OF(formats); format++) {
        const char *name = name_of(job, format);
        Error *error = name && format->write
                           ? file_save(job->arena, path_of(job, name),
                                       job->batch_page ? html_batch_write(job->batch_page, digest)
                                                       : format->write(digest))
                           : NULL;
        first = first ? first : error;
    }
    return first;
}
