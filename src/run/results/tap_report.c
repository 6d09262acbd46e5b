// The lines of TAP become a tree of results, and the tree a list of tests.
#include "run/results/reports.h"
#include "run/results/tap.h"
#include "run/results/test_report.h"

#include <string.h>

enum { INDENT = 4, DEEPEST = 32 };

typedef struct TapPoint TapPoint;
typedef Array(TapPoint *) TapPoints;

struct TapPoint {
    Str name, details; // `details` are the lines that follow it, or its directive
    TestResultKind kind;
    bool is_test; // a comment has announced it
    bool is_cut;
    size_t end;
    TapPoints children;
};

// What has been read at one indentation, since the last result at a lesser one.
typedef struct {
    TapPoints points;
    Str announced; // the subtest that has begun, if its data is not NULL
    bool has_plan;
} TapLevel;

typedef struct {
    Arena *arena;
    Str output;
    TestReport results;
    bool comments_name_tests, nests_assertions;
    TapLevel levels[DEEPEST + 1];
    TapPoint *named; // by the last comment
    TapPoint *last;  // gets the lines that are no TAP
    size_t in_order;

    // Of the stream that is being read. A command may print several.
    Tap stream;
    bool has_version;
} Reader;

static Str unescaped(Arena *arena, Str text) {
    Buffer plain = {.arena = arena};
    for (size_t at = 0; at < text.size; at++) {
        at += text.data[at] == '\\' && at + 1 < text.size && strchr("#\\", text.data[at + 1]);
        buffer_add_byte(&plain, text.data[at]);
    }
    return buffer_str(&plain);
}

static bool says_skip(Str directive) {
    return str_starts_in_any_case(directive, "skip") || str_starts_in_any_case(directive, "todo");
}

// Many producers leave a # in a title as it is, so only a known directive ends the title.
static Str take_directive(Str *text) {
    for (size_t at = 0; at < text->size; at++) {
        if (text->data[at] != '#' || (at > 0 && text->data[at - 1] != ' '))
            continue;
        Str directive = str_trim(str_from(*text, at + 1));
        if (says_skip(directive) || str_starts_in_any_case(directive, "time=")) {
            *text = str_trim(str_slice(*text, 0, at));
            return directive;
        }
    }
    return STR("");
}

static size_t end_of(const Reader *reader, Str line) {
    return (size_t)(line.data + line.size - reader->output.data);
}

// A result with no description is named by its place.
static TapPoint *new_point(const Reader *reader, Str line, size_t place) {
    TapPoint *point = NEW(reader->arena, TapPoint);
    Str text = tap_after_number(line);
    text = str_starts_with(text, STR("- ")) || str_is(text, "-") ? str_from(text, 1) : text;
    text.size -= str_ends_with(text, STR(" {")) ? 2 : 0;
    Str directive = take_directive(&text);
    text = str_trim(text);
    point->name =
        text.size ? unescaped(reader->arena, text) : str_of(format(reader->arena, "%zu", place));
    point->kind = says_skip(directive)  ? RESULT_SKIP
                  : line.data[0] == 'o' ? RESULT_PASS
                                        : RESULT_FAIL;
    point->details = point->kind == RESULT_SKIP ? directive : (Str){line.data + line.size};
    point->end = end_of(reader, line);
    return point;
}

// Indented lines with neither a plan nor a heading are a log that only looks like TAP.
static void adopt(Reader *reader, size_t depth, TapPoint *parent) {
    const TapLevel *inner = &reader->levels[depth + 1];
    if (inner->has_plan || parent->is_test || inner->announced.data)
        parent->children = inner->points;
    memset(reader->levels + depth + 1, 0, (DEEPEST - depth) * sizeof(TapLevel));
}

static void take_point(Reader *reader, Str line, size_t depth) {
    TapLevel *level = &reader->levels[depth];
    TapPoint *point = new_point(reader, line, level->points.count + 1);
    reader->last = point->kind == RESULT_FAIL ? point : NULL;
    if (depth == 0)
        reader->in_order += strtoul(str_terminated(reader->arena, tap_after_ok(line)), NULL, 10) ==
                            reader->stream.results;
    if (reader->named) {
        array_push(reader->arena, &reader->named->children, point);
        reader->named->end = point->end;
        return;
    }
    point->is_test = level->announced.data && str_equal(level->announced, point->name);
    level->announced = (Str){0};
    adopt(reader, depth, point);
    array_push(reader->arena, &level->points, point);
}

static void take_comment(Reader *reader, Str line, size_t depth) {
    Str text = str_trim(str_from(line, 1));
    if (str_starts_with(text, STR("Subtest: ")) || str_is(text, "Subtest")) {
        Str name = str_from(text, MIN(text.size, strlen("Subtest: ")));
        reader->levels[depth].announced = unescaped(reader->arena, name);
        reader->last = NULL;
    } else if (reader->comments_name_tests && reader->stream.plans == 0) {
        bool is_skipped = str_starts_with(text, STR("SKIP "));
        TapPoint *test = reader->named = NEW(reader->arena, TapPoint);
        *test = (TapPoint){is_skipped ? str_from(text, strlen("SKIP ")) : text,
                           .kind = is_skipped ? RESULT_SKIP : RESULT_PASS, .is_test = true,
                           .end = end_of(reader, line)};
        array_push(reader->arena, &reader->levels[0].points, test);
        reader->last = NULL;
    }
}

static TapPoint *cut(const Reader *reader, TapPoint *point, size_t end) {
    point->kind = RESULT_FAIL;
    point->is_test = point->is_cut = true;
    size_t start = MIN(point->end, end);
    point->details = str_slice(reader->output, start, end);
    point->end = end;
    return point;
}

// Each subtest that has begun and has no result gets a failing one.
static void cut_open_tests(Reader *reader, size_t end) {
    if (reader->named && reader->named->kind != RESULT_SKIP)
        cut(reader, reader->named, end);
    for (size_t depth = DEEPEST; depth-- > 0;) {
        TapLevel *level = &reader->levels[depth];
        if (!level->announced.data)
            continue;
        TapPoint *point = NEW(reader->arena, TapPoint);
        point->name = level->announced;
        point->end = level->points.count ? array_last(&level->points)->end : 0;
        adopt(reader, depth, cut(reader, point, end));
        array_push(reader->arena, &level->points, point);
        level->announced = (Str){0};
    }
}

static void end_stream(Reader *reader, size_t end) {
    const Tap *tap = &reader->stream;
    TestReport *results = &reader->results;
    bool is_stream = reader->has_version || (tap->plans && (tap->results || tap->planned == 0)) ||
                     (tap->plans && tap->bail_out.size) ||
                     (tap->results && reader->in_order == tap->results);
    Str defect = tap->bail_out.size ? tap->bail_out
                 : tap->plans == 0  ? STR("the report ends before its plan")
                 : tap->planned != tap->results
                     ? str_of(format(reader->arena, "planned %zu results and gave %zu",
                                     tap->planned, tap->results))
                     : STR("");
    results->is_known |= is_stream;
    if (is_stream && defect.size) {
        results->defect = results->defect.size ? results->defect : defect;
        cut_open_tests(reader, end);
    }
    reader->stream = (Tap){0};
    reader->named = reader->last = NULL;
    reader->in_order = 0;
}

static size_t indent_of(Str line) {
    size_t indent = 0;
    while (indent < line.size && line.data[indent] == ' ')
        indent++;
    return indent;
}

// Moves past the YAML block that `first` opens.
static void skip_yaml(Str first, Str *rest) {
    for (Str line, ahead = *rest; str_next(&ahead, '\n', &line);) {
        if (str_trim(line).size && indent_of(line) < indent_of(first))
            return;
        *rest = ahead;
        if (indent_of(line) == indent_of(first) && str_is(str_trim(line), "..."))
            return;
    }
}

static void take_line(Reader *reader, Str whole, Str *rest) {
    Str line = str_trim(whole);
    size_t indent = indent_of(whole);
    size_t depth = indent / INDENT;
    bool is_aligned =
        indent % INDENT == 0 && depth < DEEPEST && (depth == 0 || !reader->comments_name_tests);
    Tap own = {0};
    if (indent == 0 && str_starts_with(line, STR("TAP version "))) {
        end_stream(reader, (size_t)(whole.data - reader->output.data));
        reader->has_version = true;
    } else if (indent > 0 && str_is(line, "---")) {
        skip_yaml(whole, rest);
    } else if (is_aligned && tap_read_line(reader->arena, line, &own)) {
        if (depth == 0)
            tap_read_line(reader->arena, line, &reader->stream);
        reader->levels[depth].has_plan |= own.plans > 0;
        reader->last = NULL;
        if (own.results)
            take_point(reader, line, depth);
    } else if (is_aligned && str_starts_with(line, STR("#"))) {
        take_comment(reader, line, depth);
    } else if (is_aligned && str_is(line, "}") && reader->levels[depth].points.count &&
               reader->levels[depth + 1].has_plan) {
        adopt(reader, depth, array_last(&reader->levels[depth].points));
    }
    if (reader->last)
        reader->last->details.size = reader->output.size - rest->size -
                                     (size_t)(reader->last->details.data - reader->output.data);
}

// tape's first line after the version is a comment, and its results have no dash.
static bool do_comments_name_tests(Arena *arena, Str output) {
    size_t version = str_find(output, STR("TAP version "));
    if (version == STR_NOT_FOUND || str_contains(output, STR("# Subtest")))
        return false;
    bool has_comment = false;
    Str rest = str_from(output, version);
    for (Str line; str_next(&rest, '\n', &line);) {
        Tap tap = {0};
        if (tap_read_line(arena, line, &tap))
            return has_comment &&
                   !(tap.results && str_starts_with(tap_after_number(line), STR("- ")));
        has_comment |= str_starts_with(line, STR("# "));
    }
    return has_comment;
}

// The first line of the value under one of the keys in YAML; empty when there is none.
static Str value_of(Str details, const char *keys) {
    for (Str line, key; str_next(&details, '\n', &line);) {
        if (!str_next(&line, ':', &key) || !str_is_one_of(str_trim(key), keys))
            continue;
        if (str_is_one_of(str_trim(line), "| |- |+ > >- >+") && !str_next(&details, '\n', &line))
            break;
        return str_trim(line);
    }
    return STR("");
}

// `lead` is the name of an assertion, or empty.
static Str message_of(Arena *arena, Str lead, const TapPoint *point) {
    Str expected = value_of(point->details, "expected wanted");
    Str actual = value_of(point->details, "actual found");
    Str rest = str_trim(point->details);
    Str said = lead.size ? lead : value_of(point->details, "message error");
    said = said.size && !point->is_cut ? said : reports_exception_line(point->details);
    if (said.size == 0 && point->is_cut)
        said = STR("the report ends during this test");
    if (said.size == 0 && (str_starts_with(rest, STR("---")) || !str_next(&rest, '\n', &said)))
        said = STR("failed");
    Buffer message = {.arena = arena};
    said.size -= expected.size && actual.size && str_ends_with(said, STR(":"));
    buffer_add(&message, said);
    if (expected.size && actual.size)
        buffer_format(&message, ": expected %.*s, got %.*s", STR_ARG(expected), STR_ARG(actual));
    buffer_add_byte(&message, '\n');
    buffer_add(&message, point->details);
    return buffer_str(&message);
}

// A subtest that is skipped has a result and no heading, so it is known by its neighbours.
static bool is_assertion(const Reader *reader, const TapPoint *parent, const TapPoint *child) {
    bool is_test = child->is_test || child->children.count;
    for (size_t i = 0; child->kind == RESULT_SKIP && !is_test && i < parent->children.count; i++)
        is_test = parent->children.items[i]->is_test;
    return (reader->nests_assertions || reader->comments_name_tests) && !is_test;
}

// A suite is listed only for a failure that none of its tests accounts for.
static void add_tests(Reader *reader, const TapPoint *point, Str prefix) {
    Arena *arena = reader->arena;
    Str name = str_of(format(arena, "%.*s%.*s", STR_ARG(prefix), STR_ARG(point->name)));
    TestResult test = {
        name, point->name, point->kind, point->details, .is_cut = point->is_cut, .end = point->end};
    size_t assertions = 0;
    size_t skipped = 0;
    bool is_accounted_for = false;
    array_each (each, &point->children) {
        const TapPoint *child = *each;
        if (!is_assertion(reader, point, child)) {
            add_tests(reader, child, str_of(format(arena, "%s > ", name.data)));
            is_accounted_for |= child->kind == RESULT_FAIL;
            continue;
        }
        assertions++;
        skipped += child->kind == RESULT_SKIP;
        if (child->kind == RESULT_FAIL && point->kind != RESULT_SKIP && test.failures++ == 0)
            test.message = message_of(arena, child->name, child);
    }
    bool fails_itself = point->kind == RESULT_FAIL && !is_accounted_for;
    if (fails_itself && test.failures == 0)
        test.message = message_of(arena, STR(""), point);
    test.is_cut &= fails_itself;
    test.kind = test.failures || fails_itself                                      ? RESULT_FAIL
                : point->kind == RESULT_SKIP || (skipped && skipped == assertions) ? RESULT_SKIP
                                                                                   : RESULT_PASS;
    bool is_suite = assertions == 0 && point->children.count;
    bool is_remark = reader->comments_name_tests && point->is_test && assertions == 0 &&
                     test.kind == RESULT_PASS;
    test.is_error = is_suite;
    if (!is_remark && (!is_suite || test.kind == RESULT_FAIL))
        array_push(arena, &reader->results.tests, test);
}

TestReport tap_results(Arena *arena, Str output, bool nests_assertions) {
    Reader reader = {arena, output, .comments_name_tests = do_comments_name_tests(arena, output),
                     .nests_assertions = nests_assertions};
    Str rest = output;
    for (Str line; str_next(&rest, '\n', &line);)
        take_line(&reader, line, &rest);
    end_stream(&reader, output.size);
    if (!reader.results.is_known)
        return (TestReport){0};
    array_each (point, &reader.levels[0].points)
        add_tests(&reader, *point, STR(""));
    return reader.results;
}
