// The real `darn lsp` as a peer in the protocol: its life, bad messages, settings and its end.
#include "os/descriptor.h"
#include "os/file.h"
#include "support/editor.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const char endless[] = "import time\n\n\ndef median(x, y, z):\n    time.sleep(600)\n\n\n"
                              "def spread(low, high):\n    return high - low\n";

static void requests_must_come_in_order(void **state) {
    Editor *editor = editor_launch(*state, WORDS("--stdio"));
    editor_open(editor, "early.py", "");
    assert_field(editor_ask(editor, "textDocument/hover", "{}"), "/error/code", "-32002");
    assert_field(editor_ask(editor, "initialize", "7"), "/error/code", "-32602");
    Json *can = editor_initialize(editor, "'processId': null, 'rootUri': null, 'capabilities': {}");
    assert_field(can, "/positionEncoding", "utf-16");
    assert_field(can, "/textDocumentSync/change", "2");
    assert_field(can, "/executeCommandProvider/commands",
                 "[\"darn.fix\",\"darn.fixAll\",\"darn.refreshMap\",\"darn.refreshMapAll\","
                 "\"darn.explain\",\"darn.stop\"]");
    assert_field(editor_ask(editor, "initialize", "{}"), "/error/code", "-32600");
    assert_int_equal(editor_count(editor, "'method'"), 0);
    editor_ask(editor, "shutdown", "null");
    assert_field(editor_ask(editor, "textDocument/hover", "{}"), "/error/code", "-32600");
    editor_notify(editor, "exit", "null");
    assert_int_equal(editor_wait(editor), 0);

    editor = editor_start(*state, "null");
    editor_notify(editor, "exit", "null");
    assert_int_equal(editor_wait(editor), 1);
}

static void a_malformed_message_gets_an_error_and_the_server_goes_on(void **state) {
    static const char *const samples[][2] = {
        {"{\"jsonrpc\": ", "'id':null,'error':{'code':-32700"},
        {"", "'id':null,'error':{'code':-32700"},
        {"[]", "'id':null,'error':{'code':-32600"},
        {"null", "'id':null,'error':{'code':-32600"},
        {"{\"id\": \"a\", \"method\": \"shutdown\"}", "'id':'a','error':{'code':-32600"},
        {"{\"jsonrpc\": \"2.0\", \"id\": 0, \"method\": 1}", "'id':0,'error':{'code':-32600"},
        {"{\"jsonrpc\": \"2.0\", \"id\": [], \"method\": \"shutdown\"}", "'code':-32600"},
        {"{\"jsonrpc\": \"2.0\", \"id\": -1, \"method\": \"exit\"}", "'code':-32601"},
    };
    Editor *editor = editor_start(*state, "null");
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        editor_send(editor, "%s", samples[i][0]);
        editor_await(editor, samples[i][1]);
    }
    editor_write(editor, STR("Content-Length: 40000000\r\n\r\n{}"));
    editor_await(editor, "-32700", "32 MiB");
    static const char *const methods[] = {"textDocument/hover", "textDocument/codeAction",
                                          "workspace/executeCommand"};
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        assert_field(editor_ask(editor, methods[i], "{'command': 'x'}"), "/error/code", "-32602");
    editor_open(editor, "notes.txt", "text");
    editor_type(editor, "notes.txt", 0, 3, 1, "");
    editor_await(editor, "window/logMessage", "didChange was ignored");
    editor_type(editor, "notes.txt", 90, 80, 100, "past the end");
    editor_notify(editor, "$/cancelRequest", "{'id': 1}");
    editor_send(editor, "{'jsonrpc': '2.0', 'id': 'progress/9', 'result': null}");
    assert_int_equal(editor_count(editor, "'window/"), 1);
    assert_field(editor_actions(editor, "notes.txt", 0), "", "[]");
    editor_finish(editor);
}

static void no_shape_of_params_brings_the_server_down(void **state) {
    static const char *const methods[] = {"textDocument/didOpen",
                                          "textDocument/didChange",
                                          "textDocument/didSave",
                                          "textDocument/didClose",
                                          "textDocument/codeAction",
                                          "textDocument/hover",
                                          "workspace/executeCommand",
                                          "workspace/didChangeConfiguration",
                                          "workspace/didChangeWatchedFiles",
                                          "workspace/didChangeWorkspaceFolders",
                                          "window/workDoneProgress/cancel"};
    static const char *const values[] = {"null",
                                         "-1",
                                         "1e999",
                                         "\"\"",
                                         "\"file:///\"",
                                         "[null]",
                                         "[{\"uri\": 1, \"text\": 2, \"range\": 3}]",
                                         "{}"};
    Editor *editor = editor_start(*state, "{'trigger': 'manual'}");
    for (size_t i = 0; i < COUNT_OF(methods) * COUNT_OF(values); i++) {
        const char *method = methods[i / COUNT_OF(values)];
        const char *any = values[i % COUNT_OF(values)];
        const char *params =
            format(test_arena(),
                   "{\"textDocument\": {\"uri\": %s, \"text\": %s, \"version\": %s}, "
                   "\"contentChanges\": %s,"
                   " \"changes\": %s, \"settings\": {\"darn\": %s}, \"event\": {\"added\": %s, "
                   "\"removed\": "
                   "%s}, \"position\": %s, \"range\": %s, \"arguments\": %s, \"token\": %s}",
                   any, any, any, any, any, any, any, any, any, any, any, any);
        editor_notify(editor, method, "%s", any);
        editor_notify(editor, method, "%s", params);
        assert_non_null(json_get(editor_ask(editor, method, "%s", params), "error"));
    }
    editor_finish(editor);
}

static void settings_come_from_the_client_and_can_change(void **state) {
    Editor *editor = editor_launch(project_copy("editing", *state, "stats"), (Strings){0});
    editor->settings = "{'trigger': 'manual', 'jobs': 'many'}";
    editor_initialize(
        editor, "'initializationOptions': {'darn': {'idleMs': 0}}, 'capabilities': {"
                "'workspace': {'configuration': true}, 'experimental': {'darnStatus': true}}");
    editor_open(editor, "stats.py", NULL);
    editor_await(editor, "window/showMessage", "darn.jobs is ignored");
    editor_type(editor, "stats.py", 5, 19, 20, "y");
    editor_notify(editor, "textDocument/didSave", "{'textDocument': {'uri': '%s'}}",
                  editor_uri(editor, "stats.py"));
    assert_int_equal(editor_count(editor, "'running'"), 0);

    editor_notify(editor, "workspace/didChangeConfiguration",
                  "{'settings': {'darn': {'trigger': 'save'}}}");
    editor_type(editor, "stats.py", 5, 19, 20, "x");
    assert_int_equal(editor_count(editor, "'running'"), 0);
    editor_notify(editor, "textDocument/didSave", "{'textDocument': {'uri': '%s'}}",
                  editor_uri(editor, "stats.py"));
    assert_field(editor_await_state(editor, "passing"), "/message", "stats: 5 tests passing");

    editor->settings = "{'trigger': 'idle', 'jobs': 2}";
    editor_notify(editor, "workspace/didChangeConfiguration", "{'settings': null}");
    editor_await(editor, "workspace/configuration");
    editor_type(editor, "stats.py", 5, 19, 20, "y");
    editor_await_state(editor, "fixes");
    editor_finish(editor);
}

static void a_broken_config_is_a_diagnostic_until_it_is_mended(void **state) {
    const char *folder = project_copy("editing", *state, "stats");
    const char *good = folder_get(test_arena(), folder, "darn.yml");
    folder_put(test_arena(), folder, "darn.yml", "compare: lines\nsorces: [stats.py]\n");
    Editor *editor = editor_start(folder, "{'idleMs': 0}");
    editor_open(editor, "stats.py", NULL);
    editor_await_state(editor, "error");
    Json *list = editor_diagnostics(editor, "darn.yml");
    assert_field(list, "/0/source", "darn");
    assert_field(list, "/0/range",
                 "{\"start\":{\"line\":1,\"character\":0},\"end\":{\"line\":1,\"character\":18}}");
    assert_contains(darn_field(list, "/0/message"), "sorces");

    folder_put(test_arena(), folder, "darn.yml", good);
    editor_notify(editor, "workspace/didChangeWatchedFiles",
                  "{'changes': [{'uri': '%s', 'type': 2}]}", editor_uri(editor, "darn.yml"));
    editor_await_state(editor, "passing");
    assert_field(editor_diagnostics(editor, "darn.yml"), "", "[]");
    editor_open(editor, "darn.yml", NULL);
    editor_type(editor, "darn.yml", 1, 2, 9, "comand");
    assert_contains(darn_field(editor_diagnostics(editor, "darn.yml"), "/0/message"), "comand");
    editor_finish(editor);
}

// The server is in the midst of a test that does not end.
static Editor *start_busy(const char *folder, pid_t client) {
    Editor *editor = editor_launch(folder, (Strings){0});
    editor_initialize(
        editor, "'processId': %d, 'capabilities': {'window': {'workDoneProgress': true}}", client);
    editor_open(editor, "stats.py", endless);
    editor_await(editor, "$/progress", "'begin'");
    assert_field(editor_actions(editor, "stats.py", 4), "", "[]");
    return editor;
}

static void however_the_client_leaves_nothing_stays(void **state) {
    const char *folder = project_copy("editing", *state, "stats");
    Editor *editor = start_busy(folder, 0);
    descriptor_close(&editor->input);
    assert_int_equal(editor_wait(editor), 1);
    editor = start_busy(folder, 0);
    descriptor_close(&editor->output);
    assert_int_equal(editor_wait(editor), 1);
    static const int signals[] = {SIGTERM, SIGKILL};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        editor = start_busy(folder, 0);
        kill(editor->server, signals[i]);
        assert_int_equal(editor_wait(editor), 128 + signals[i]);
    }
    pid_t client = fork();
    if (client == 0)
        _exit((int)sleep(600));
    editor = start_busy(folder, client);
    kill(client, SIGKILL);
    waitpid(client, NULL, 0);
    assert_int_equal(editor_wait(editor), 1);
}

static void the_process_on_the_command_line_is_watched_from_the_start(void **state) {
    pid_t client = fork();
    if (client == 0)
        _exit((int)sleep(600));
    Editor *editor = editor_launch(
        *state, WORDS("--stdio", format(test_arena(), "--clientProcessId=%d", client)));
    editor_initialize(editor, "'processId': null, 'capabilities': {}");
    kill(client, SIGKILL);
    waitpid(client, NULL, 0);
    assert_int_equal(editor_wait(editor), 1);
}

static void a_client_without_action_literals_gets_commands(void **state) {
    Editor *editor = editor_launch(project_copy("editing", *state, "stats"), (Strings){0});
    Json *can = editor_initialize(editor, "'initializationOptions': {'idleMs': 0}, "
                                          "'capabilities': {'workspace': {'applyEdit': true}}");
    assert_field(can, "/codeActionProvider", "true");
    assert_contains(darn_field(can, "/executeCommandProvider/commands"), "darn.applyFix");
    editor_open(editor, "stats.py", NULL);
    editor_type(editor, "stats.py", 5, 19, 20, "y");
    editor_await(editor, "'code':'fix'");
    Json *command = json_get_first(editor_actions(editor, "stats.py", 5), "");
    assert_field(command, "/title", "Use x in place of y");
    assert_null(json_get(command, "edit"));
    const char *params = darn_field(command, "");
    assert_field(editor_ask(editor, "workspace/executeCommand", "%s", params), "/result", "null");
    editor_await(editor, "workspace/applyEdit", editor_uri(editor, "stats.py"), "'newText':'x'");
    editor_await(editor, "window/showMessage", "did not apply");

    editor_type(editor, "stats.py", 5, 19, 20, "x");
    assert_contains(
        darn_field(editor_ask(editor, "workspace/executeCommand", "%s", params), "/error/message"),
        "withdrawn");
    editor_finish(editor);
}

static void work_stops_on_command_and_from_its_progress(void **state) {
    Editor *editor = start_busy(project_copy("editing", *state, "stats"), 0);
    editor_command(editor, "darn.stop");
    editor_await(editor, "$/progress", "'end'");
    editor_command(editor, "darn.fix");
    Json *begin = editor_await(editor, "$/progress", "'begin'", "'cancellable':true");
    const char *token = darn_field(begin, "/params/token");
    editor_notify(editor, "window/workDoneProgress/cancel", "{'token': '%s'}", token);
    editor_await(editor, token, "'end'");
    assert_int_equal(editor_count(editor, "publishDiagnostics"), 0);
    editor_finish(editor);
}

static void the_loss_of_a_session_is_survived(void **state) {
    Editor *editor = editor_start(project_copy("editing", *state, "stats"), "{'idleMs': 0}");
    editor_open(editor, "stats.py", NULL);
    editor_await_state(editor, "passing");
    const char *children =
        folder_get(test_arena(), "/proc",
                   format(test_arena(), "%d/task/%d/children", editor->server, editor->server));
    pid_t session = (pid_t)strtol(children, NULL, 10);
    assert_true(session > 0);
    kill(session, SIGKILL);
    editor_type(editor, "stats.py", 5, 19, 20, "y");
    editor_await(editor, "window/logMessage", "was lost");
    editor_await_state(editor, "fixes");
    editor_finish(editor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(requests_must_come_in_order),
        test_in_folder(a_malformed_message_gets_an_error_and_the_server_goes_on),
        test_in_folder(no_shape_of_params_brings_the_server_down),
        test_in_folder(settings_come_from_the_client_and_can_change),
        test_in_folder(a_broken_config_is_a_diagnostic_until_it_is_mended),
        test_in_folder(however_the_client_leaves_nothing_stays),
        test_in_folder(the_process_on_the_command_line_is_watched_from_the_start),
        test_in_folder(a_client_without_action_literals_gets_commands),
        test_in_folder(work_stops_on_command_and_from_its_progress),
        test_in_folder(the_loss_of_a_session_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
