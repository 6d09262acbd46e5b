// Calls as tests: functions for pytest, and otherwise a class for unittest.
#include "lang/python/write.h"

#include <math.h>
#include <string.h>

enum { MOST_CHECKS = 16, DEEPEST_CHECK = 4 };
enum { MOST_PRINTED = 4096 }; // a test expects no longer output

static const char built_in_errors[] =
    "ArithmeticError AssertionError AttributeError BufferError DeprecationWarning EOFError "
    "Exception FileExistsError FileNotFoundError FutureWarning ImportError IndexError "
    "IsADirectoryError KeyError LookupError ModuleNotFoundError NameError NotADirectoryError "
    "NotImplementedError OSError OverflowError PendingDeprecationWarning PermissionError "
    "RecursionError RuntimeError RuntimeWarning StopAsyncIteration StopIteration SyntaxError "
    "SystemExit TimeoutError TypeError UnboundLocalError UnicodeDecodeError UnicodeEncodeError "
    "UnicodeError UserWarning ValueError ZeroDivisionError";

typedef struct {
    Arena *arena;
    const CallExample *example;
    bool is_pytest;
    PythonWriter writer;
    PythonInvocation invocation;
    Strings contexts; // of the `with` around the call
    Strings checks;
    Map checked; // places
} Test;

static void check(Test *test, const char *actual, const char *expected, bool is_identity) {
    const char *pattern = test->is_pytest ? (is_identity ? "assert %s is %s" : "assert %s == %s")
                          : is_identity   ? "self.assertIs(%s, %s)"
                                          : "self.assertEqual(%s, %s)";
    if (test->checks.count < MOST_CHECKS)
        array_push(test->arena, &test->checks, format(test->arena, pattern, actual, expected));
}

static void check_class(Test *test, const char *place, Str path) {
    Str name = path;
    while (str_next(&path, '.', &name)) {
    }
    check(test, format(test->arena, "type(%s).__name__", place), python_quote(test->arena, name),
          false);
}

// Whether == holds between two that are made by the same code.
static bool has_equality(const Value *value) {
    PythonClass class = python_class_of(value);
    if (value->kind == VALUE_OPAQUE)
        return !str_is(class.path, "Match") &&
               !str_starts_with(python_text_in(value, "code"), STR("lambda"));
    bool has = value->kind == VALUE_FLOAT
                   ? !isnan(value->real)
                   : value->kind != VALUE_OBJECT || str_is_one_of(class.form, "keywords positions");
    for (size_t i = 0; has && value_has_items(value) && i < value->items.count; i++)
        has = has_equality(&value->items.items[i]);
    return has;
}

// False unless the value can be written as code to compare with.
static bool check_whole(Test *test, const char *place, const Value *value) {
    PythonWriter writer = python_writer(test->arena, &test->example->reply, false);
    const char *code = python_write(&writer, value, NULL);
    if (!writer.is_code || !has_equality(value))
        return false;
    array_each (statement, &writer.imports)
        python_need_import(&test->writer, *statement);
    bool is_identity =
        value->kind == VALUE_NULL || (value->kind == VALUE_BOOLEAN && !value->class_name);
    check(test, place, code, is_identity);
    // Each of these is equal to a value of another class.
    if (value->class_name && value->kind != VALUE_OPAQUE && strcmp(value->class_name, "dict") != 0)
        check_class(test, place, python_class_of(value).path);
    else if (value->kind == VALUE_FLOAT && isfinite(value->real) &&
             value->real == trunc(value->real))
        check(test, format(test->arena, "repr(%s)", place), python_quote(test->arena, str_of(code)),
              false);
    return true;
}

static void check_value(Test *test, const char *place, const Value *value, int depth);

static void check_parts(Test *test, const char *place, const Value *value, int depth) {
    Arena *arena = test->arena;
    bool is_array = str_is(python_class_of(value).module, "numpy");
    if (value->class_name)
        check_class(test, place, python_class_of(value).path);
    if (value->kind != VALUE_OBJECT)
        check(test, format(arena, "len(%s)", place), format(arena, "%zu", value->items.count),
              false);
    // The items of a set or of a dict with other keys have no index, and most states are private.
    bool has_state = str_is_one_of(python_class_of(value).path, "Element StringIO BytesIO");
    if ((value->kind == VALUE_LIST && value->class_name) ||
        (value_member(value, STR("$maker")) && !has_state))
        return;
    for (size_t i = 0; i < value->items.count; i++) {
        const Value *item = &value->items.items[i];
        const char *inner = place;
        Value step = value_has_keys(value) ? value_text(item->key) : value_integer((int64_t)i);
        python_step(arena, value, &step, &inner);
        if (inner == place && value_has_items(item))
            inner = format(arena,
                           is_array                                      ? "%s.tolist()"
                           : item->kind == VALUE_MAP || item->class_name ? "dict(%s)"
                           : item->kind == VALUE_TUPLE                   ? "tuple(%s)"
                                                                         : "list(%s)",
                           place);
        if (value->kind != VALUE_OBJECT || !str_starts_with(item->key, STR("$")))
            check_value(test, inner, item, depth + 1);
    }
}

static void check_value(Test *test, const char *place, const Value *value, int depth) {
    value = python_resolve(&test->example->reply, value);
    if (!value || !map_add(test->arena, &test->checked, str_of(place)) ||
        check_whole(test, place, value))
        return;
    if (value->kind == VALUE_FLOAT) {
        python_need_import(&test->writer, "import math");
        check(test, format(test->arena, "math.isnan(%s)", place), "True", true);
    } else if (value_has_items(value) && depth < DEEPEST_CHECK) {
        check_parts(test, place, value, depth);
    }
}

// A container that has changed is checked as a whole.
static void check_change(Test *test, Values path) {
    const Value *reply = &test->example->reply;
    Values rest = path;
    const PythonOperand *operand = python_operand_at(&test->invocation, &rest);
    if (!operand)
        return;
    const Value *value = reply;
    for (size_t at = 0; at < path.count - rest.count; at++)
        value = python_step(test->arena, value, &path.items[at], &(const char *){""});
    const char *place = operand->code;
    array_each (step, &rest) {
        value = python_resolve(reply, value);
        if (!value || value->kind != VALUE_OBJECT || step->kind != VALUE_TEXT ||
            value_member(value, STR("$maker")))
            break;
        const char *inner = place;
        const Value *part = python_step(test->arena, value, step, &inner);
        if (inner == place)
            break;
        if (!part)
            check(test,
                  format(test->arena, "hasattr(%s, %s)", place,
                         python_quote(test->arena, step->text)),
                  "False", true);
        value = part;
        place = inner;
    }
    check_value(test, place, value, 0);
}

// NULL unless it is a built-in class, or one that the function's module has.
static const char *find_error(Test *test, Str name) {
    const Unit *unit = test->example->function->unit;
    if (unit_lookup(unit, name, unit->root->span.end - 1))
        return python_import_from(&test->writer, test->invocation.module, name);
    return str_is_one_of(name, built_in_errors) ? str_terminated(test->arena, name) : NULL;
}

// The runtime cuts a long text short, and writes dots for an address or a temporary path.
static bool is_exact(Str text) {
    return text.size < MOST_PRINTED && !str_contains(text, STR("..."));
}

static void expect_error(Test *test, Str name) {
    Arena *arena = test->arena;
    const char *class = find_error(test, name);
    const char *error = test->is_pytest ? "caught.value" : "caught.exception";
    Str message = python_text_in(&test->example->reply, "message");
    array_push(arena, &test->contexts,
               format(arena, "%s(%s) as caught",
                      test->is_pytest ? "pytest.raises" : "self.assertRaises",
                      class ? class : "BaseException"));
    check_class(test, error, name);
    if (message.data && is_exact(message))
        check(test, format(arena, "str(%s)", error), python_quote(arena, message), false);
}

static void expect_effects(Test *test) {
    Arena *arena = test->arena;
    const Value *warns = value_member(&test->example->reply, STR("warns"));
    Str printed = python_text_in(&test->example->reply, "printed");
    for (size_t i = 0; warns && warns->kind == VALUE_LIST && i < warns->items.count; i++) {
        const char *class = find_error(test, warns->items.items[i].text);
        array_push(arena, &test->contexts,
                   format(arena, "%s(%s)", test->is_pytest ? "pytest.warns" : "self.assertWarns",
                          class ? class : "Warning"));
    }
    if (printed.size && is_exact(printed)) {
        python_need_import(&test->writer, "import contextlib");
        python_need_import(&test->writer, "import io");
        array_push(arena, &test->contexts, "contextlib.redirect_stdout(io.StringIO()) as printed");
        check(test, "printed.getvalue()", python_quote(arena, printed), false);
    }
}

// Awaits or drains the call as the runtime did, and leaves in `*result` what that gives.
static const char *settle(Test *test, Value *result) {
    Arena *arena = test->arena;
    const char *code = test->invocation.expression;
    bool is_drained = result->class_name && strcmp(result->class_name, "generator") == 0;
    bool is_endless =
        is_drained && result->items.count && array_last(&result->items).kind == VALUE_OPAQUE &&
        !strcmp(array_last(&result->items).class_name ? array_last(&result->items).class_name : "",
                "items");
    if (is_drained)
        *result = value_list((Values){result->items.items, result->items.count - is_endless});
    if (is_drained && test->invocation.is_async) {
        test->writer.is_code &= !is_endless;
        strings_add(arena, &test->writer.setup,
                    "async def collect(items):", "    return [item async for item in items]");
        code = format(arena, "collect(%s)", code);
    } else if (is_endless) {
        python_need_import(&test->writer, "import itertools");
        return format(arena, "list(itertools.islice(%s, %zu))", code, result->items.count);
    } else if (is_drained) {
        return format(arena, "list(%s)", code);
    } else if (!value_member(&test->example->reply, STR("awaited"))) {
        return code;
    }
    python_need_import(&test->writer, "import asyncio");
    return format(arena, "asyncio.run(%s)", code);
}

// Says whether it needs pytest's monkeypatch.
static bool set_globals(Test *test) {
    Arena *arena = test->arena;
    bool has_globals = false;
    array_each (operand, &test->invocation.operands) {
        if (!operand->owner)
            continue;
        const char *key = python_quote(arena, str_of(operand->code + strlen(operand->owner) + 1));
        if (test->is_pytest)
            array_push(arena, &test->writer.setup,
                       format(arena, "monkeypatch.setattr(%s, %s, %s)", operand->owner, key,
                              operand->value));
        else
            strings_add(arena, &test->writer.setup,
                        format(arena, "self.addCleanup(setattr, %s, %s, %s)", operand->owner, key,
                               operand->code),
                        format(arena, "%s = %s", operand->code, operand->value));
        has_globals = true;
    }
    return has_globals && test->is_pytest;
}

// The statements of the call and of all its checks.
static Strings write_body(Test *test) {
    Arena *arena = test->arena;
    const Value *reply = &test->example->reply;
    const Value *given = value_member(reply, STR("result"));
    const Value *receiver = value_member(reply, STR("self"));
    Value result = given ? *given : (Value){VALUE_NULL};
    const char *code = settle(test, &result);
    Str raises = python_text_in(&test->example->reply, "raises");
    expect_effects(test);
    if (raises.size)
        expect_error(test, raises);
    else
        check_value(test, "result",
                    test->invocation.makes_receiver && receiver ? receiver : &result, 0);
    array_each (change, &test->example->changes)
        check_change(test, change->path);
    Strings body = test->writer.setup;
    if (test->contexts.count && test->is_pytest)
        python_need_import(&test->writer, "import pytest");
    if (test->contexts.count)
        array_push(arena, &body,
                   format(arena, "with %s:", strings_join(arena, test->contexts, ", ")));
    array_push(arena, &body,
               format(arena, "%s%s%s", test->contexts.count ? "    " : "",
                      raises.size ? "" : "result = ", code));
    strings_append(arena, &body, test->checks);
    return body;
}

// False, with nothing written, when the call is no code or did not end.
static bool write_test(Test *test, Buffer *out, size_t number) {
    Arena *arena = test->arena;
    const CallExample *example = test->example;
    const char *indent = test->is_pytest ? "" : "    ";
    if (!value_member(&example->reply, STR("result")) &&
        !python_text_in(&test->example->reply, "raises").size)
        return false;
    test->writer = python_writer(arena, &example->call, true);
    test->invocation =
        python_invoke(&test->writer, example->function, example->name, example->changes);
    const char *parameter = set_globals(test) ? "monkeypatch" : test->is_pytest ? "" : "self";
    Strings body = write_body(test);
    if (!test->writer.is_code)
        return false;
    buffer_format(out, "%s%sdef test_%s_%zu(%s):\n",
                  test->is_pytest ? "\n\n"
                  : number > 1    ? "\n"
                                  : "",
                  indent, python_lower_name(arena, str_of(example->name)), number, parameter);
    if (example->remark)
        buffer_format(out, "%s    # %.*s\n", indent,
                      STR_ARG(str_before(str_before(str_of(example->remark), "\n"), "\r")));
    array_each (line, &body)
        buffer_format(out, "%s    %s\n", indent, *line);
    return true;
}

// Whole modules come first, and all names of one module share a line.
static void write_imports(Buffer *out, Strings imports) {
    Arena *arena = out->arena;
    Strings lines = {0};
    array_each (statement, &imports) {
        Str head = str_before(str_of(*statement), " import ");
        Str names =
            str_from(str_of(*statement), MIN(head.size + strlen(" import "), strlen(*statement)));
        if (names.size == 0 && !strings_contain(lines, *statement))
            array_push(arena, &lines, *statement);
        for (Str name; str_next(&names, ',', &name);) {
            const char *line =
                format(arena, "%.*s import %.*s", STR_ARG(head), STR_ARG(str_trim(name)));
            if (!strings_contain(lines, line))
                array_push(arena, &lines, line);
        }
    }
    strings_sort(lines);
    array_each (line, &lines)
        if (str_starts_with(str_of(*line), STR("import ")))
            buffer_format(out, "%s\n", *line);
    Str last = {0};
    array_each (line, &lines) {
        Str head = str_before(str_of(*line), " import ");
        if (!str_starts_with(head, STR("from ")))
            continue;
        if (str_equal(head, last))
            buffer_format(out, ", %s", *line + head.size + strlen(" import "));
        else
            buffer_format(out, "%s%s", out->size ? "\n" : "", *line);
        last = head;
    }
    buffer_add_string(out, last.size ? "\n" : "");
}

Str python_write_tests(Arena *arena, const CallTests *tests, size_t *written) {
    bool is_pytest = tests->runner && strcmp(tests->runner, "pytest") == 0;
    Buffer body = {.arena = arena};
    Strings imports = {0};
    *written = 0;
    array_each (example, &tests->examples) {
        Test test = {arena, example, is_pytest};
        if (!write_test(&test, &body, *written + 1))
            continue;
        strings_append(arena, &imports, test.writer.imports);
        ++*written;
    }
    Buffer out = {.arena = arena};
    if (*written && !is_pytest)
        array_push(arena, &imports, "import unittest");
    write_imports(&out, imports);
    if (*written && !is_pytest)
        buffer_add_string(&out, "\n\nclass Examples(unittest.TestCase):\n");
    buffer_add(&out, buffer_str(&body));
    return buffer_str(&out);
}
