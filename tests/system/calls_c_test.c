// Capturing and replaying the calls of C functions, in a project with one of each shape.
#include "inputs/signature.h"
#include "lang/calls.h"
#include "lang/language.h"
#include "oracle/schema/build.h"
#include "support/darn.h"
#include "support/hooked.h"

#include <signal.h>
#include <sys/stat.h>

static const char program[] = "test_shapes", script[] = "make test";
static const char *folder, *root, *tools;
static Hooked *hooked;

// One build has a hook for every function.
static void open_project(const char *compiler) {
    Arena *arena = test_arena();
    setenv("CC", compiler, 1);
    folder = folder_new(arena);
    root = project_copy("calls/c", folder, "project");
    hooked = hooked_open(root, "shapes.c", "flip");
    const Unit *unit = hooked->function->unit;
    for (size_t i = 0; i < unit->root->count; i++)
        if (unit->root->kids[i]->kind == NODE_FUNCTION && unit->root->kids[i] != hooked->function)
            hook_add(arena, &hooked->schema, unit->root->kids[i]);
    SwitchedRequest request = {
        hooked->session, {&unit, 1}, .excluded = NEW(arena, Exclusions), .lasting = arena};
    assert_ok(switched_build(&request, arena, &hooked->schema, &hooked->build));
    assert_true(hooked->build.succeeded);
    assert_int_equal(request.excluded->count, 0);
}

static int open_with_gcc(void **state) {
    (void)state;
    open_project("gcc");
    return 0;
}

static int open_with_clang(void **state) {
    (void)state;
    open_project("clang");
    return 0;
}

// It has no sanitizers, as on a system whose C library is not glibc.
static int open_with_bare_compiler(void **state) {
    Arena *arena = test_arena();
    (void)state;
    tools = folder_new(arena);
    const char *path = folder_put(arena, tools, "gcc",
                                  "#!/bin/sh\ncase \"$*\" in *-fsanitize*) exit 1;; esac\n"
                                  "exec cc \"$@\"\n");
    assert_int_equal(chmod(path, S_IRWXU), 0);
    setenv("PATH", format(arena, "%s:%s", tools, getenv("PATH")), 1);
    open_project("gcc");
    return 0;
}

static int close_project(void **state) {
    (void)state;
    hooked_close(hooked);
    folder_remove(folder);
    if (tools)
        folder_remove(tools);
    return 0;
}

static void choose(const char *name) {
    hooked->function = signature_find(test_arena(), hooked->function->unit, name);
    hooked->site = mutant_schema_find(&hooked->schema, hooked->function, SITE_CALL);
}

static const char *shown(const Value *value) {
    return value ? value_print(test_arena(), value).data : "nothing";
}

static Value captured(const char *name, size_t number) {
    choose(name);
    HookCapture capture = hooked_capture(hooked, program, NULL);
    array_each (call, &capture.calls)
        if (call->number == number)
            return call->call;
    fail_msg("%s has no call %zu", name, number);
    return (Value){0};
}

// The call's JSON with one part replaced.
static const char *varied(const Value *call, const char *old, const char *new) {
    const char *text = hooked_text(call);
    assert_contains(text, old);
    return *old ? str_replace(test_arena(), str_of(text), str_of(old), str_of(new)).data : text;
}

static HookAnswer call_with(const char *name, const char *arguments) {
    choose(name);
    return hooked_call(hooked, program, 1, format(test_arena(), "{\"arguments\": %s}", arguments),
                       false);
}

#define assert_member(answer, key, expected)                                                       \
    assert_string_equal(shown(value_member(&(answer).reply, STR(key))), expected)

typedef struct {
    const char *name;
    size_t number;
    const char *arguments; // as captured
    const char *old, *new; // in its JSON
    const char *reply;
    const char *code; // of the call so varied
} Sample;

static const Sample samples[] = {
    {"flip", 1,
     "[struct scalars(small=-128, large=18446744073709551615, single=0.1, extended=2.5, flag=true, "
     "colour=5, low=7, high=-255, name=\"abc\", inner=9)]",
     "\"low\": 7", "\"low\": 2", "flag=false, colour=5, low=2, high=255, name=\"abc\", inner=9)}",
     "flip((struct scalars){.small = -128, .large = 18446744073709551615u, .single = 0.1f, "
     ".extended = 2.5, .flag = true, .colour = GREEN, .low = 2, .high = -255, .name = \"abc\", "
     ".inner = 9})"},
    {"move", 1, "[struct point(x=1, y=2), struct point(x=10, y=20)]", "20", "0",
     "{\"arguments\": [struct point(x=11, y=2), struct point(x=10, y=0)], "
     "\"result\": struct point(x=1, y=2)}",
     "move(&(struct point){.x = 1, .y = 2}, (struct point){.x = 10})"},
    {"ring_sum", 1, "[#1=struct node(value=1, next=#2=struct node(value=2, next=#1)), #2]",
     "\"value\": 1", "\"value\": 8", "\"result\": 8", "ring_sum(ring, next2)"},
    {"push", 3, "[struct vector(items=[0, 1], length=2, capacity=3), 2]",
     "[0, 1], \"length\": 2, \"capacity\": 3", "[4, 5, 6, 7], \"length\": 4, \"capacity\": 4",
     "struct vector(items=[4, 5, 6, 7, 2], length=5, capacity=9)",
     "push(&(struct vector){.items = memcpy(malloc(sizeof(int[4])), (int[4]){4, 5, 6, 7}, "
     "sizeof(int[4])), .length = 4, .capacity = 4}, 2)"},
    {"advance", 1,
     "[struct cursor(start=#1=\"ab\xff\", at=&(base=#1, at=1), end=&(base=#1, at=\"end\"))]", "ab",
     "wxyz", "at=&(base=#1, at=2), end=&(base=#1, at=\"end\"))], \"result\": &(base=#1, at=1)",
     "advance(&(struct cursor){.start = start1, .at = start1 + 1, .end = start1 + 5})"},
    {"parse", 1, "[\"12 rest\", [null], [0]]", "12", "99999999999999999999",
     "{\"errno\": \"ERANGE\", \"arguments\": [#1=\"99999999999999999999 rest\", "
     "[&(base=#1, at=20)], [9223372036854775807]], \"result\": 0}",
     "parse(\"99999999999999999999 rest\", (char *[]){NULL}, (long[]){0})"},
    {"parse", 1, NULL, "12 rest", "", "\"result\": -1",
     "parse(\"\", (char *[]){NULL}, (long[]){0})"},
    {"checksum", 1, "[b\"\\x01\\x00\\x02\", 3]", "010002", "ff00ff", "\"result\": 510",
     "checksum((unsigned char[3]){\"\\377\\000\\377\"}, 3)"},
    {"total", 1, "[[1, 2, 3], 3]", "[1, 2, 3], 3", "[5], 1", "\"result\": 5",
     "total((int[]){5}, 1)"},
    {"describe", 1, "[\"\", 8, 4]", "8, 4", "20, 123456789", "[\"<123456789>\", 20, 123456789]",
     "describe((char[20]){\"\"}, 20, 123456789)"},
    {"take", 3, "[1]", "\"step\": 1", "\"step\": 10",
     "\"globals\": {\"tickets\": 12, \"step\": 10}, \"result\": 12", "take(1)"},
};

// What goes wrong when a test program is built with that text of the project's file, and run.
static const char *run_program(const char *text, Str source) {
    Box *box = session_lane(hooked->session, 0)->box;
    Finished finished;
    folder_put(test_arena(), box_shelf(box), "calls_test.c", text);
    folder_put(test_arena(), box_shelf(box), "shapes.c", source.data);
    Command command = {
        WORDS("sh", "-c",
              "gcc -Werror -I. \"$0/calls_test.c\" -o \"$0/a\" && \"$0/a\" || echo failed",
              box_shelf(box)),
        .merges_errors = true};
    assert_ok(box_run(box, test_arena(), &command, STR(""), (RunLimits){0}, &finished));
    return str_terminated(test_arena(), finished.output);
}

static void values_are_captured_varied_and_written_as_code(void **state) {
    (void)state;
    Arena *arena = test_arena();
    CallTests tests = {root, "calls_test.c"};
    for (const Sample *sample = samples; sample < samples + COUNT_OF(samples); sample++) {
        Value call = captured(sample->name, sample->number);
        if (sample->arguments)
            assert_string_equal(shown(value_member(&call, STR("arguments"))), sample->arguments);
        const char *text = varied(&call, sample->old, sample->new);
        HookAnswer answer = hooked_call(hooked, program, sample->number, text, false);
        assert_int_equal(answer.stage, HOOK_REPLIED);
        assert_contains(shown(&answer.reply), sample->reply);
        assert_true(value_decode(arena, str_of(text), &call));
        CallCode code = language_c.calls->write_call(arena, hooked->function, sample->name, &call);
        assert_string_equal(code.expression, sample->code);
        assert_true(code.is_code);
        CallExample example = {hooked->function, sample->name, call, answer.reply};
        Values path = {0};
        array_push(arena, &path, value_text(STR("arguments")));
        array_push(arena, &path, value_integer(0));
        Value first = value_member(&answer.reply, STR("arguments"))->items.items[0];
        if (first.kind != VALUE_INTEGER)
            array_push(arena, &example.changes, (CallChange){path, first});
        array_push(arena, &tests.examples, example);
    }
    size_t written;
    const char *text = language_c.calls->write_tests(arena, &tests, &written).data;
    assert_int_equal(written, COUNT_OF(samples));
    assert_contains(text, "assert(from->x == 11);");
    assert_contains(text, "assert(result == cursor->start + 1);");
    Str source = hooked->function->unit->source.bytes;
    assert_string_equal(run_program(text, source), "");
    assert_contains(run_program(text, str_replace(arena, source, STR("+= by.x"), STR("-= by.x"))),
                    "from->x == 11");
}

static void a_written_test_passes_whatever_the_names_and_types(void **state) {
    (void)state;
    Arena *arena = test_arena();
    static const char call[] = "{\"arguments\": [1, [0]]}";
    choose("third");
    CallExample example = {hooked->function, "third"};
    assert_true(value_decode(arena, str_of(call), &example.call));
    example.reply = hooked_call(hooked, program, 0, call, false).reply;
    size_t written;
    CallTests tests = {root, "calls_test.c"};
    array_push(arena, &tests.examples, example);
    const char *text = language_c.calls->write_tests(arena, &tests, &written).data;
    assert_int_equal(written, 1);
    assert_string_equal(run_program(text, hooked->function->unit->source.bytes), "");
}

static void an_interpreters_own_error_is_no_fault(void **state) {
    (void)state;
    choose("complain");
    HookAnswer answer = hooked_call(hooked, program, 0, "{\"arguments\": [3]}", false);
    assert_member(answer, "result", "1");
}

static void what_does_not_fit_is_refused(void **state) {
    (void)state;
    static const char *const calls[][3] = {
        {"total", "[[1], 2]", "length"},
        {"push", "[{\"items\": [1, 2], \"length\": 2, \"capacity\": 1}, 0]", "length"},
        {"total", "[[1], -1]", "length"},
        {"total", "[null, 1]", "length"},
        {"total", "[[2147483648], 1]", "type"},
        {"total", "[\"a\", 1]", "type"},
        {"total", "[[1]]", "parameters"},
        {"flip", "[{\"low\": 8}]", "type"},
        {"flip", "[{\"name\": \"large\"}]", "type"},
        {"flip", "[{\"large\": -1}]", "type"},
        {"say", "[\"%s\"]", "further arguments"},
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        HookAnswer answer = call_with(calls[i][0], calls[i][1]);
        assert_int_equal(answer.stage, HOOK_UNFIT);
        assert_contains(str_terminated(test_arena(), answer.why), calls[i][2]);
    }
}

static void opaque_parts_stay_as_the_test_has_them(void **state) {
    (void)state;
    Value call = captured("use", 1);
    const char *text = hooked_text(&call);
    assert_contains(text, "it is a function");
    assert_contains(text, "it is a `void *`");
    assert_contains(text, "as of a union");
    const Value *before = &value_member(&call, STR("arguments"))->items.items[0];
    for (int number = -4; number <= 4; number += 8) {
        HookAnswer answer =
            hooked_call(hooked, program, 1,
                        varied(&call, "}, 1]", format(test_arena(), "}, %d]", number)), false);
        assert_member(answer, "result", number < 0 ? "92" : "108");
        const Value *after = &value_member(&answer.reply, STR("arguments"))->items.items[0];
        assert_true(
            value_equal(value_member(before, STR("apply")), value_member(after, STR("apply"))));
        assert_int_equal(
            value_equal(value_member(before, STR("held")), value_member(after, STR("held"))),
            number > 0);
    }
    CallCode code = language_c.calls->write_call(test_arena(), hooked->function, "use", &call);
    assert_false(code.is_code);
}

static void a_block_that_is_freed_shows(void **state) {
    (void)state;
    HookAnswer kept = call_with("drop", "[{\"value\": 0, \"next\": null}]");
    assert_member(kept, "arguments", "[struct node(value=0, next=null)]");
    HookAnswer freed = call_with("drop", "[{\"value\": 1}]");
    assert_contains(hooked_member(&freed, "arguments"), "\"digest\": \"freed\"");
}

// The test's own call overflows, and goes on.
static void faults_end_a_call(void **state) {
    (void)state;
    static const char *const calls[][3] = {
        {"risky", "[1, 2147483647]", "\"overflows a signed integer\""},
        {"risky", "[1, 2147483646]", "nothing"},
        {"risky", "[2, 32]", "\"shifts out of range\""},
        {"risky", "[3, 2]", "\"writes outside a block\""},
        {"risky", "[4, 0]", "\"reads memory that was freed\""},
        {"risky", "[5, 4]", "\"indexes outside an array\""},
        {"total", "[[1, 2, 99], 3]", "\"reads outside a block\""},
    };
    assert_int_equal(hooked->build.notes.count, 0);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        HookAnswer answer = call_with(calls[i][0], calls[i][1]);
        assert_member(answer, "fault", calls[i][2]);
    }
    HookAnswer answer = hooked_call(hooked, program, 1, "{\"arguments\": [[99], 1]}", true);
    assert_member(answer, "fault", "\"reads outside a block\"");
    choose("risky");
    answer = hooked_call(hooked, program, 2, "{\"arguments\": [1, 2147483647]}", false);
    assert_member(answer, "fault", "\"overflows a signed integer\"");
}

static void other_endings_are_told_apart(void **state) {
    (void)state;
    HookAnswer answer = call_with("risky", "[6, 3]");
    assert_string_equal(shown(&answer.reply),
                        "{\"errors\": \"giving up\\n\", \"raises\": \"exit(3)\"}");
    answer = call_with("risky", "[7, 1]");
    assert_int_equal(answer.stage, HOOK_BEGUN);
    assert_int_equal(answer.outcome.ending, ENDING_TIMEOUT);
    answer = call_with("risky", "[8, 0]");
    assert_int_equal(answer.stage, HOOK_BEGUN);
    assert_int_equal(answer.outcome.code, SIGABRT);
    assert_int_equal(hooked_call(hooked, program, 9, "{\"arguments\": [0, 0]}", false).stage,
                     HOOK_UNREACHED);
    answer = call_with("say", "[\"%d\\n\"]");
    assert_member(answer, "printed", "\"42\\n\"");
    assert_member(answer, "result", "3");
}

static void uninitialised_memory_is_the_same_each_time(void **state) {
    (void)state;
    HookAnswer first = call_with("risky", "[0, 0]");
    HookAnswer second = hooked_call(hooked, program, 2, "{\"arguments\": [0, 0]}", true);
    assert_string_equal(hooked_member(&first, "result"), hooked_member(&second, "result"));
    assert_string_not_equal(hooked_member(&first, "result"), "0");
    HookAnswer made = call_with("make", "[4]");
    assert_member(made, "result", "struct node(value=4, next=<uninitialised>)");
}

static void the_rare_call_that_reaches_a_mark_is_found(void **state) {
    (void)state;
    choose("take");
    HookCapture capture = hooked_capture(hooked, program, "count = -count");
    assert_int_equal(capture.count, 301);
    assert_int_equal(capture.hits.count, 1);
    assert_int_equal(capture.hits.items[0], 301);
    capture = hooked_capture(hooked, program, ""); // of which every call reaches some
    assert_int_equal(array_last(&capture.hits), 301);
    HookAnswer answer = hooked_call(hooked, program, 301, "{\"arguments\": [5]}", false);
    assert_member(answer, "globals", "{\"tickets\": 295}");
    assert_true(answer.outcome.steps < 3);
}

// With NULL, the project's own.
static void put_script(const char *text) {
    text = text ? text : folder_get(test_arena(), root, "test_tool.sh");
    assert_ok(
        box_put(session_lane(hooked->session, 0)->box, test_arena(), "test_tool.sh", str_of(text)));
}

// Each call reads the pipe from the start, and the script does not run again.
static void a_program_that_a_script_starts_is_held(void **state) {
    (void)state;
    choose("echo");
    HookCapture capture = hooked_capture(hooked, script, NULL);
    assert_int_equal(capture.calls.count, 2);
    const HookCall *second = &capture.calls.items[1];
    assert_string_equal(shown(&second->call), "{\"arguments\": [stdin, stdout, 2]}");
    for (int number = 7; number < 10; number++) {
        HookAnswer answer = hooked_call(
            hooked, script, second->number,
            varied(&second->call, ", 2]", format(test_arena(), ", %d]", number)), false);
        assert_member(answer, "printed", format(test_arena(), "\"%d two\\n\"", number));
        put_script("exit 1");
    }
    assert_int_equal(
        hooked_call(hooked, script, second->number, hooked_text(&second->call), true).stage,
        HOOK_UNREACHED);
    put_script(NULL);
}

static void calls_that_are_captured_by_number_are_held(void **state) {
    (void)state;
    choose("echo");
    HookCapture all = hooked_capture(hooked, script, NULL);
    HookCapture named = {hooked->site};
    array_each (call, &all.calls)
        array_push(test_arena(), &named.numbers, call->number);
    Trial trial = {&hooked->build,
                   hooked->schema.sites.count,
                   .probe = session_probe(hooked->session, 1),
                   UINT64_MAX,
                   20,
                   1 << 20};
    assert_ok(hooks_capture(test_arena(), session_lane(hooked->session, 0), trial, &named, 1,
                            &(Outcome){0}));
    assert_int_equal(named.calls.count, 2);
    put_script("exit 1");
    HookAnswer answer = hooked_call(hooked, script, named.calls.items[0].number,
                                    hooked_text(&named.calls.items[0].call), false);
    assert_member(answer, "printed", "\"1 one\\n\"");
    put_script(NULL);
}

static void a_function_that_no_test_calls_needs_no_origin(void **state) {
    (void)state;
    choose("untested");
    HookAnswer answer =
        hooked_call(hooked, program, 0, "{\"arguments\": [[{\"y\": 1}, {\"y\": 2}], 2]}", false);
    assert_member(answer, "result", "2");
}

// A block's address shows whether an earlier call was made in the same process.
static void only_calls_that_keep_no_state_share_a_process(void **state) {
    (void)state;
    static const char call[] = "{\"arguments\": [1]}";
    choose("where");
    HookAnswer first = hooked_call(hooked, program, 0, call, false);
    HookAnswer second = hooked_call(hooked, program, 0, call, false);
    assert_string_not_equal(hooked_member(&first, "result"), hooked_member(&second, "result"));
    second = hooked_call(hooked, program, 0, call, true);
    assert_string_equal(hooked_member(&first, "result"), hooked_member(&second, "result"));
    choose("stamp");
    for (int i = 0; i < 2; i++) {
        HookAnswer answer = hooked_call(hooked, program, 0, call, false);
        assert_member(answer, "result", "2");
    }
}

static void what_cannot_be_checked_is_said(void **state) {
    (void)state;
    assert_int_equal(hooked->build.notes.count, 1);
    assert_contains(hooked->build.notes.items[0], "the sanitizers cannot be used");
    HookAnswer answer = call_with("total", "[[99], 1]");
    assert_member(answer, "result", "1431655765");
}

static const char reader[] =
    "#include <stdio.h>\n"
    "#include <stdlib.h>\n"
    "#include <string.h>\n"
    "struct file { unsigned magic; int counts[2000]; double weights[5000]; };\n"
    "int next(struct file *file, const unsigned char *data, int size) {\n"
    "    return file->magic == 0x5a5a5a5a && size && *data ? getchar() : -1;\n"
    "}\n"
    "int main(void) {\n"
    "    static struct file file = {0x5a5a5a5a};\n"
    "    file.counts[1] = getchar() == 'a' ? 20000 : 30000;\n"
    "    file.weights[4999] = file.counts[1];\n"
    "    printf(\"%c\\n\", next(&file, memset(malloc(16), 0xa5, 16), 16));\n"
    "}\n";

static int open_reader(void **state) {
    Arena *arena = test_arena();
    (void)state;
    setenv("CC", "gcc", 1);
    root = folder = folder_new(arena);
    folder_put(arena, root, "reader.c", reader);
    folder_put(arena, root, "darn.yml", "subject:\n  program: reader.c\ncases: cases/\n");
    folder_put(arena, root, "cases/first.in", "ax");
    folder_put(arena, root, "cases/first.out", "x\n");
    folder_put(arena, root, "cases/second.in", "by");
    folder_put(arena, root, "cases/second.out", "y\n");
    hooked = hooked_open(root, "reader.c", "next");
    return 0;
}

// Its magic number also looks uninitialised.
static void each_case_of_a_program_is_held_apart(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"first", "120"}, {"second", "121"}, {"first", "120"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Value call = hooked_capture(hooked, cases[i][0], NULL).calls.items[0].call;
        HookAnswer answer = hooked_call(hooked, cases[i][0], 1, hooked_text(&call), false);
        assert_member(answer, "result", cases[i][1]);
    }
}

static void data_is_not_taken_for_addresses_or_freed_memory(void **state) {
    (void)state;
    Value first = hooked_capture(hooked, "first", NULL).calls.items[0].call;
    Value second = hooked_capture(hooked, "second", NULL).calls.items[0].call;
    const Value *old = value_member(&first, STR("arguments"))->items.items;
    const Value *new = value_member(&second, STR("arguments"))->items.items;
    assert_int_equal(old[1].kind, VALUE_BYTES);
    for (size_t i = 1; i <= 2; i++)
        assert_string_not_equal(hooked_text(&old->items.items[i]),
                                hooked_text(&new->items.items[i]));
}

int main(void) {
    const struct CMUnitTest with_cases[] = {
        cmocka_unit_test(each_case_of_a_program_is_held_apart),
        cmocka_unit_test(data_is_not_taken_for_addresses_or_freed_memory),
    };
    const struct CMUnitTest with_gcc[] = {
        cmocka_unit_test(values_are_captured_varied_and_written_as_code),
        cmocka_unit_test(a_written_test_passes_whatever_the_names_and_types),
        cmocka_unit_test(an_interpreters_own_error_is_no_fault),
        cmocka_unit_test(what_does_not_fit_is_refused),
        cmocka_unit_test(opaque_parts_stay_as_the_test_has_them),
        cmocka_unit_test(a_block_that_is_freed_shows),
        cmocka_unit_test(faults_end_a_call),
        cmocka_unit_test(other_endings_are_told_apart),
        cmocka_unit_test(uninitialised_memory_is_the_same_each_time),
        cmocka_unit_test(the_rare_call_that_reaches_a_mark_is_found),
        cmocka_unit_test(a_function_that_no_test_calls_needs_no_origin),
        cmocka_unit_test(only_calls_that_keep_no_state_share_a_process),
        cmocka_unit_test(a_program_that_a_script_starts_is_held),
        cmocka_unit_test(calls_that_are_captured_by_number_are_held),
    };
    const struct CMUnitTest with_clang[] = {
        cmocka_unit_test(faults_end_a_call),
        cmocka_unit_test(other_endings_are_told_apart),
    };
    const struct CMUnitTest with_no_sanitizer[] = {
        cmocka_unit_test(what_cannot_be_checked_is_said),
        cmocka_unit_test(a_block_that_is_freed_shows),
        cmocka_unit_test(uninitialised_memory_is_the_same_each_time),
    };
    return cmocka_run_group_tests(with_cases, open_reader, close_project) +
           cmocka_run_group_tests(with_gcc, open_with_gcc, close_project) +
           cmocka_run_group_tests(with_clang, open_with_clang, close_project) +
           cmocka_run_group_tests(with_no_sanitizer, open_with_bare_compiler, close_project);
}
