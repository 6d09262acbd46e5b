#include "report/ci.h"

#include "base/map.h"
#include "os/file.h"
#include "report/json.h"
#include "report/printable.h"
#include "text/diff.h"
#include "text/encoding.h"
#include "text/quote.h"

#define SCHEMA_URI                                                                                 \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define BASE "SRCROOT"

// GitHub shows no more results of a run, and refuses one with five times as many.
enum { MOST_RESULTS = 5000, LARGEST_SOURCE = 16 << 20 };

static const char *const levels[] = {
    [LEVEL_NOTE] = "note", [LEVEL_WARNING] = "warning", [LEVEL_ERROR] = "error"};

// In a message, braces are placeholders and "[text](target)" is a link.
static Json *message_of(Arena *arena, Str text) {
    Buffer out = {.arena = arena};
    for (const char *at = printable_lines(arena, text); *at; at++) {
        buffer_add_byte(&out, *at);
        if (*at == '{' || *at == '}')
            buffer_add_byte(&out, *at);
        else if (*at == ']' && at[1] == '(')
            buffer_add_byte(&out, ' ');
    }
    return json_with("text", json_bytes(buffer_str(&out)));
}

static Json *artifact_of(const Digest *digest, const char *path) {
    Json *json =
        json_with("uri", json_text(quote_for_uri(digest->arena, digest_path(digest, path))));
    json_put(json, "uriBaseId", json_text(BASE));
    return json;
}

static void put_position(Json *region, const char *line_key, const char *column_key, Str text,
                         size_t offset) {
    json_put(region, line_key, json_count(text_line_number(text, (uint32_t)offset)));
    json_put(region, column_key, json_count(utf8_column(text, offset)));
}

static Json *replacement_of(Arena *arena, Str before, const Splice *splice, bool is_text) {
    Json *region = json_map();
    if (is_text) {
        put_position(region, "startLine", "startColumn", before, splice->span.start);
        put_position(region, "endLine", "endColumn", before, splice->span.end);
    } else {
        json_put(region, "byteOffset", json_count(splice->span.start));
        json_put(region, "byteLength", json_count(splice->span.end - splice->span.start));
    }
    Json *json = json_with("deletedRegion", region);
    json_put(
        json, "insertedContent",
        is_text ? json_with("text", json_verbatim(splice->text))
                : json_with("binary", json_verbatim(str_of(encoding_base64(arena, splice->text)))));
    return json;
}

// A file that is not UTF-8 is changed by its bytes.
static Json *change_of(const Digest *digest, const ChangedFile *file) {
    bool is_text = utf8_is_valid(file->before) && utf8_is_valid(file->after);
    Str before = is_text ? encoding_without_mark(file->before) : file->before;
    Splices splices = diff_splices(digest->arena, before,
                                   is_text ? encoding_without_mark(file->after) : file->after);
    Json *replacements = json_list();
    array_each (splice, &splices)
        json_append(replacements, replacement_of(digest->arena, before, splice, is_text));
    return JSON_MAP({"artifactLocation", artifact_of(digest, file->path)},
                    {"replacements", replacements});
}

static Json *fix_of(const Digest *digest, const DigestItem *item) {
    Json *changes = json_list();
    array_each (file, &item->patch->files)
        json_append(changes, change_of(digest, file));
    return JSON_MAP({"description", message_of(digest->arena, str_of(item->title))},
                    {"artifactChanges", changes});
}

// `files` keeps the lines of each file that was read.
static Strs lines_of(const Digest *digest, Map *files, const char *path) {
    Arena *arena = digest->arena;
    Strs *lines = map_get(files, str_of(path));
    if (lines)
        return *lines;
    map_put(arena, files, str_of(path), lines = NEW(arena, Strs));
    Str text;
    if (digest->top &&
        !file_read(arena, path_join(arena, digest->top, path), LARGEST_SOURCE, &text))
        *lines = text_lines(arena, encoding_as_text(arena, text));
    return *lines;
}

// The whole line. SARIF would take that for granted, but GitHub asks for all four numbers.
static Json *region_of(const Digest *digest, Map *files, const DigestItem *item) {
    Strs lines = lines_of(digest, files, digest_path(digest, item->path));
    uint32_t number = MAX(item->line, 1);
    Json *region = json_with("startLine", json_count(number));
    if (number <= lines.count) {
        Str line = text_without_newline(lines.items[number - 1]);
        json_put(region, "startColumn", json_count(1));
        json_put(region, "endLine", json_count(number));
        json_put(region, "endColumn", json_count(utf8_column(line, line.size)));
    }
    return region;
}

// GitHub refuses a result with no place, so the project's home stands in.
static Json *result_of(const Digest *digest, Map *files, const DigestItem *item) {
    Json *place = JSON_MAP({"artifactLocation", artifact_of(digest, item->path)},
                           {"region", region_of(digest, files, item)});
    Json *json = json_with("ruleId", json_text(rule_table[item->rule].id));
    json_put(json, "ruleIndex", json_count(item->rule - RULE_FIX));
    json_put(json, "level", json_text(levels[rule_table[item->rule].level]));
    json_put(json, "message", message_of(digest->arena, digest_message(digest, item)));
    json_put(json, "locations", json_list_of(json_with("physicalLocation", place)));
    if (item->patch)
        json_put(json, "fixes", json_list_of(fix_of(digest, item)));
    return json;
}

static bool is_result(const DigestItem *item) {
    return !item->is_alternative && item->rule != RULE_NONE;
}

// Where there are too many, the graver levels get the room.
static Json *results_of(const Digest *digest, size_t *left_out) {
    size_t room[LEVEL_ERROR + 1] = {0};
    size_t kept = 0;
    *left_out = 0;
    for (int level = LEVEL_ERROR; level >= LEVEL_NOTE; level--) {
        size_t count = 0;
        array_each (item, &digest->items)
            count += is_result(item) && rule_table[item->rule].level == (CiLevel)level;
        room[level] = MIN(count, MOST_RESULTS - kept);
        kept += room[level];
        *left_out += count - room[level];
    }
    Json *results = json_list();
    Json *last = NULL;
    Map files = {0};
    array_each (item, &digest->items) {
        size_t *places = &room[rule_table[item->rule].level];
        if (item->is_alternative && last) {
            json_append(json_get(last, "fixes"), fix_of(digest, item));
        } else if (is_result(item) && *places) {
            json_append(results, last = result_of(digest, &files, item));
            --*places;
        } else {
            last = NULL;
        }
    }
    return results;
}

static Json *tool_json(void) {
    Json *rules = json_list();
    for (const CiRule *rule = &rule_table[RULE_FIX]; rule < &rule_table[RULE_COUNT]; rule++) {
        Json *json = json_with("id", json_text(rule->id));
        json_put(json, "shortDescription", json_with("text", json_text(rule->title)));
        json_put(json, "fullDescription", json_with("text", json_text(rule->description)));
        json_put(json, "help", json_with("text", json_text(rule->description)));
        json_put(json, "defaultConfiguration", json_with("level", json_text(levels[rule->level])));
        json_append(rules, json);
    }
    Json *driver = JSON_MAP({"name", json_text("darn")}, {"version", json_text(DARN_VERSION)},
                            {"rules", rules});
    return json_with("driver", driver);
}

static Json *notification_of(Arena *arena, CiLevel level, const char *text) {
    return JSON_MAP({"level", json_text(levels[level])},
                    {"message", message_of(arena, str_of(text))});
}

static Json *invocation_of(const Digest *digest, size_t left_out) {
    Arena *arena = digest->arena;
    Json *notifications = json_list();
    if (digest->error_text)
        json_append(notifications, notification_of(arena, LEVEL_ERROR, digest->error_text));
    if (left_out)
        json_append(notifications,
                    notification_of(arena, LEVEL_WARNING,
                                    format(arena, "Only the first %d results are listed, of %zu.",
                                           MOST_RESULTS, MOST_RESULTS + left_out)));
    array_each (note, &digest->notes)
        json_append(notifications, notification_of(arena, LEVEL_NOTE, *note));
    return JSON_MAP({"executionSuccessful", json_flag(!digest->error_text)},
                    {"toolExecutionNotifications", notifications});
}

Str sarif_write(const Digest *digest) {
    Arena *arena = digest->arena;
    size_t left_out;
    Json *results = results_of(digest, &left_out);
    Json *run = JSON_MAP({"tool", tool_json()},
                         {"invocations", json_list_of(invocation_of(digest, left_out))});
    if (digest->top) {
        const char *uri = format(arena, "file://%s%s", quote_for_uri(arena, digest->top),
                                 digest->top[1] ? "/" : "");
        json_put(run, "originalUriBaseIds", json_with(BASE, json_with("uri", json_text(uri))));
    }
    json_put(run, "columnKind", json_text("unicodeCodePoints"));
    json_put(run, "results", results);
    Json *log = JSON_MAP({"$schema", json_text(SCHEMA_URI)}, {"version", json_text("2.1.0")},
                         {"runs", json_list_of(run)});
    return json_finish(arena, log);
}
