// JUnit XML has no standard. This takes what pytest, Node, Jest, Vitest and their like all write.
#include "run/results/test_report.h"

#include <expat.h>
#include <limits.h>
#include <string.h>

typedef struct {
    Arena *arena;
    XML_Parser parser;
    TestReport results;
    size_t depth;
    Strs suites, files; // of the suites that are open
    bool is_in_test, is_in_failure;
    Buffer message;
    size_t size; // of the document, once it has ended
} Reader;

static Str attribute(Arena *arena, const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return str_copy(arena, str_trim(str_of(attributes[1])));
    return STR("");
}

static Str file_of(const Reader *reader, const char **attributes) {
    Str file = attribute(reader->arena, attributes, "file");
    return file.size || reader->files.count == 0 ? file : array_last(&reader->files);
}

// The class says where a test is, unless it repeats the title or is "test", as Node has it.
static void begin_test(Reader *reader, const char **attributes) {
    Str title = attribute(reader->arena, attributes, "name");
    Str class = attribute(reader->arena, attributes, "classname");
    bool has_class = class.size && !str_equal(class, title) && !str_is(class, "test");
    Strs places = has_class ? (Strs){&class, 1} : reader->suites;
    Buffer name = {.arena = reader->arena};
    array_each (place, &places)
        if (place->size)
            buffer_format(&name, "%.*s > ", STR_ARG(*place));
    buffer_add(&name, title);
    Str status = attribute(reader->arena, attributes, "status");
    array_push(reader->arena, &reader->results.tests,
               (TestResult){buffer_str(&name), title,
                            str_is_one_of(status, "notrun disabled") ? RESULT_SKIP : RESULT_PASS,
                            .file = file_of(reader, attributes)});
    reader->message = (Buffer){.arena = reader->arena};
    reader->is_in_test = true;
}

// Node gives a test that is marked as to do both a <skipped> and a <failure>.
static void begin_verdict(Reader *reader, TestResultKind kind, const char **attributes) {
    TestResult *test = &array_last(&reader->results.tests);
    Str said = attribute(reader->arena, attributes, "message");
    test->kind = test->kind == RESULT_SKIP ? RESULT_SKIP : kind;
    test->failures += kind == RESULT_FAIL;
    if (said.size)
        buffer_format(&reader->message, "%.*s\n", STR_ARG(said));
    reader->is_in_failure = kind == RESULT_FAIL;
}

static void begin_element(void *context, const char *name, const char **attributes) {
    Reader *reader = context;
    reader->depth++;
    if (strcmp(name, "testsuite") == 0) {
        array_push(reader->arena, &reader->files, file_of(reader, attributes));
        array_push(reader->arena, &reader->suites, attribute(reader->arena, attributes, "name"));
    } else if (strcmp(name, "testcase") == 0) {
        begin_test(reader, attributes);
    } else if (reader->is_in_test && str_is_one_of(str_of(name), "failure error skipped")) {
        begin_verdict(reader, *name == 's' ? RESULT_SKIP : RESULT_FAIL, attributes);
    }
}

static void end_element(void *context, const char *name) {
    Reader *reader = context;
    reader->is_in_failure = false;
    if (strcmp(name, "testsuite") == 0) {
        reader->suites.count--;
        reader->files.count--;
    } else if (strcmp(name, "testcase") == 0) {
        array_last(&reader->results.tests).message = str_trim(buffer_str(&reader->message));
        reader->is_in_test = false;
    }
    if (--reader->depth == 0) {
        reader->size = (size_t)(XML_GetCurrentByteIndex(reader->parser) +
                                XML_GetCurrentByteCount(reader->parser));
        XML_StopParser(reader->parser, XML_FALSE);
    }
}

static void take_text(void *context, const char *text, int size) {
    Reader *reader = context;
    if (reader->is_in_failure)
        buffer_add_bytes(&reader->message, text, (size_t)size);
}

// Runners copy what tests print, with control characters that XML forbids.
static Str without_controls(Arena *arena, Str text) {
    char *copy = arena_copy(arena, text.data, text.size);
    for (size_t i = 0; i < text.size; i++)
        if ((unsigned char)copy[i] < ' ' && copy[i] != '\n' && copy[i] != '\t')
            copy[i] = ' ';
    return (Str){copy, text.size};
}

// Gives the size of the document at the start of the text, or 0 when it is not well formed.
static size_t read_document(Arena *arena, Str text, TestReport *results) {
    Reader reader = {arena, XML_ParserCreate("UTF-8"), *results};
    if (!reader.parser)
        abort();
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, begin_element, end_element);
    XML_SetCharacterDataHandler(reader.parser, take_text);
    XML_Parse(reader.parser, text.data, (int)MIN(text.size, INT_MAX), XML_TRUE);
    if (reader.size) {
        *results = reader.results;
        results->is_known = true;
    } else {
        results->defect = str_of(format(arena, "the JUnit report is not well formed: %s",
                                        XML_ErrorString(XML_GetErrorCode(reader.parser))));
    }
    XML_ParserFree(reader.parser);
    return reader.size;
}

TestReport junit_results(Arena *arena, Str text) {
    const Str opening = STR("<testsuite");
    TestReport results = {0};
    if (!str_contains(text, opening))
        return results;
    text = without_controls(arena, text);
    for (size_t at; (at = str_find(text, opening)) != STR_NOT_FOUND;) {
        size_t size = read_document(arena, str_from(text, at), &results);
        if (size == 0)
            break;
        text = str_from(text, MIN(at + size, text.size));
    }
    return results;
}
