#include "cli/batch/results.h"

#include "os/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { FORMAT_VERSION = 1, HASH_DIGITS = 16, MOST_PATHS = 10000000 };

// As text, since most readers of JSON would round such a number.
static Json *hash_json(uint64_t hash) {
    char digits[HASH_DIGITS + 1];
    snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    return json_text(digits);
}

void batch_tag_put(Json *row, const BatchTag *tag) {
    Json *json = json_map();
    json_put(json, "number", json_count(tag->number));
    json_put(json, "paths", json_count(tag->paths));
    json_put(json, "shards", json_count(tag->shards));
    json_put(json, "list", hash_json(tag->list));
    json_put(json, "flags", hash_json(tag->flags));
    json_put(json, "stamp", hash_json(tag->stamp));
    if (tag->cases)
        json_put(json, "cases", hash_json(tag->cases));
    json_put(json, "seconds", json_decimal(tag->seconds, 3));
    json_put(json, "finished", json_flag(tag->is_finished));
    json_put(row, "batch", json);
}

static bool get_count(Json *row, const char *path, size_t *count) {
    int64_t number = json_get_integer(row, path, 0);
    *count = (size_t)number;
    return number >= 1 && number <= MOST_PATHS;
}

static bool get_hash(Json *row, const char *path, uint64_t *hash) {
    const char *digits = json_get_text(row, path);
    char *end = NULL;
    *hash = digits ? strtoull(digits, &end, 16) : 0;
    return digits && end == digits + HASH_DIGITS && !*end;
}

bool batch_tag_get(Json *row, BatchTag *tag) {
    *tag = (BatchTag){.seconds = json_get_number(row, "batch.seconds", 0),
                      .is_finished = json_get_flag(row, "batch.finished")};
    if (!get_hash(row, "batch.cases", &tag->cases))
        tag->cases = 0;
    return get_count(row, "batch.number", &tag->number) &&
           get_count(row, "batch.paths", &tag->paths) && tag->number <= tag->paths &&
           get_count(row, "batch.shards", &tag->shards) &&
           get_hash(row, "batch.list", &tag->list) && get_hash(row, "batch.flags", &tag->flags) &&
           get_hash(row, "batch.stamp", &tag->stamp);
}

// What is left of a row when darn is killed as it writes. A machine that loses power may leave
// zeros too, which are a row's only once one has been seen.
static bool is_half_written(Str line, bool follows_row) {
    Str start = STR("{\"schema\":1,\"path\":");
    line = str_trim(line);
    size_t common = str_common_prefix(line, start);
    return common == MIN(line.size, start.size) ||
           (line.data[common] == '\0' && (common || follows_row));
}

static Error *check_row(Arena *arena, const char *path, size_t number, Json *row, BatchTag *tag) {
    int64_t version = json_get_integer(row, "schema", 0);
    if (version > FORMAT_VERSION)
        return error_new(arena, ERROR_INPUT, "install a later darn",
                         "%s:%zu is of version %" PRId64 ", and this darn reads only version %d",
                         path, number, version, FORMAT_VERSION);
    if (version < 1 || !json_get_text(row, "path") || !json_get_text(row, "status"))
        return error_new(arena, ERROR_INPUT, "name a file that `darn batch` wrote, or a new one",
                         "%s:%zu is not a result of `darn batch`", path, number);
    if (!batch_tag_get(row, tag))
        return error_new(arena, ERROR_INPUT, "run the batch again, into a new file",
                         "%s:%zu does not say which batch it belongs to", path, number);
    return NULL;
}

Error *results_visit(Arena *arena, const LineFile *file, ResultsVisitor *visit, void *context) {
    Arena *scratch = arena_new();
    Error *error = NULL;
    bool follows_row = false;
    ResultsLocation location = {file};
    for (size_t number = 1; !error && location.offset < file->size; number++) {
        Str line = {0};
        arena_reset(scratch);
        error = error_copy(arena, line_file_read(scratch, file, location.offset, &line));
        if (error || line.size == 0)
            break;
        Json *row = NULL;
        BatchTag tag = {0};
        if (!json_parse(str_trim(line), &row) || !is_half_written(line, follows_row))
            error = check_row(arena, file->path, number, row, &tag);
        if (!error && tag.is_finished)
            error = visit(context, row, &tag, location);
        follows_row |= row != NULL;
        json_release(row);
        location.offset += line.size;
    }
    arena_free(scratch);
    return error;
}

Error *results_read(Arena *arena, ResultsLocation location, Json **row) {
    Str line;
    TRY(line_file_read(arena, location.file, location.offset, &line));
    if (json_parse(str_trim(line), row) || !json_is_map(*row, ""))
        return error_new(arena, ERROR_INPUT, "leave it alone until darn has ended",
                         "%s has changed since darn read it", location.file->path);
    return NULL;
}

Error *results_open(Arena *arena, const char *path, LineFile *file) {
    if (strcasecmp(path_extension(path), ".csv") == 0)
        return error_new(
            arena, ERROR_INPUT,
            format(arena, "write `--csv %s`; add `--output results.jsonl` to be able to resume",
                   path_name(path)),
            "--output writes JSON lines, not CSV");
    TRY(line_file_open(arena, path, true, file));
    LineFile draft = {0};
    Error *error = line_file_draft(arena, file, &draft);
    line_file_discard(&draft);
    return error;
}

Error *results_append(Arena *arena, LineFile *file, Str line, ResultsLocation *location) {
    Str last = STR("\n");
    if (file->size)
        TRY(line_file_read(arena, file, file->size - 1, &last));
    if (!str_is(last, "\n"))
        TRY(line_file_append(arena, file, STR("\n")));
    ResultsLocation end = {file, file->size};
    TRY(line_file_append(arena, file, line));
    *location = end;
    return NULL;
}

Error *results_rewrite(Arena *arena, const LineFile *file, size_t count, ResultsSource *source,
                       void *context) {
    LineFile draft = {0};
    Arena *scratch = arena_new();
    Error *error = line_file_draft(arena, file, &draft);
    for (size_t i = 0; !error && i < count; i++) {
        Json *row = NULL;
        error = error_copy(arena, source(context, scratch, i, &row));
        if (!error && row)
            error = line_file_append(arena, &draft, json_finish(scratch, row));
        arena_reset(scratch);
    }
    if (!error)
        error = line_file_commit(arena, &draft, file);
    line_file_discard(&draft);
    arena_free(scratch);
    return error;
}
