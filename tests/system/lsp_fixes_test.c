// From an edit in a buffer to a quick fix, through the real `darn lsp`; its log and the replay.
#include "os/file.h"
#include "support/editor.h"
#include "support/repository.h"

#include <string.h>
#include <unistd.h>

#define RANGE(line, start, end)                                                                    \
    "{\"start\":{\"line\":" #line ",\"character\":" #start "},\"end\":{\"line\":" #line            \
    ",\"character\":" #end "}}"

// The first edit of the best action.
static Json *best_edit(Editor *editor, const char *file, int line) {
    Json *changes =
        json_get(json_get_first(editor_actions(editor, file, line), ""), "edit.changes");
    return json_get_first(json_object_object_get(changes, editor_uri(editor, file)), "");
}

static Json *hover(Editor *editor, const char *file, int line, int column) {
    return editor_ask(editor, "textDocument/hover",
                      "{'textDocument': {'uri': '%s'}, 'position': {'line': %d, 'character': %d}}",
                      editor_uri(editor, file), line, column);
}

static void an_unsaved_bug_gets_a_fix_that_is_never_stale(void **state) {
    const char *folder = project_copy("editing", *state, "stats");
    const char *before = project_contents(folder);
    Editor *editor = editor_start(folder, "{'idleMs': 0}");
    editor_open(editor, "stats.py", NULL);
    editor_await_state(editor, "passing");
    editor_type(editor, "stats.py", 5, 19, 20, "y");
    editor_await_state(editor, "fixes");
    Json *failing = editor_diagnostics(editor, "test_stats.py");
    assert_field(failing, "/0/range/start/line", "12");
    assert_contains(darn_field(failing, "/0/message"), "test_middle_first fails");
    Json *marks = editor_diagnostics(editor, "stats.py");
    assert_field(marks, "/0/range", RANGE(5, 19, 20));
    assert_field(marks, "/0/message", "Use x in place of y: fixes 1 test");
    Json *actions = editor_actions(editor, "stats.py", 5);
    assert_field(actions, "/0/title", "Use x in place of y");
    assert_field(actions, "/0/kind", "quickfix");
    assert_field(actions, "/0/isPreferred", "true");
    assert_field(best_edit(editor, "stats.py", 5), "",
                 "{\"range\":" RANGE(5, 19, 20) ",\"newText\":\"x\"}");
    assert_field(editor_actions(editor, "test_stats.py", 12), "/0/title",
                 "Use x in place of y (stats.py:6)");
    assert_field(editor_actions(editor, "stats.py", 15), "", "[]");
    assert_contains(darn_field(hover(editor, "stats.py", 5, 19), "/result/contents/value"),
                    "Fixes 1 test: test_stats.Stats.test_middle_first");
    editor_await(editor, "'changes_when':'");
    assert_contains(darn_field(hover(editor, "stats.py", 5, 19), "/result/contents/value"),
                    "changes the result only when y < x < z");
    assert_field(hover(editor, "stats.py", 5, 12), "/result", "null");

    editor_notify(editor, "workspace/didChangeConfiguration",
                  "{'settings': {'trigger': 'manual'}}");
    editor_type(editor, "stats.py", 0, 0, 0, "# two\n# lines\n");
    assert_field(editor_actions(editor, "stats.py", 5), "", "[]");
    assert_field(editor_diagnostics(editor, "stats.py"), "", "[]");
    editor_open(editor, "test_stats.py", NULL);
    editor_type(editor, "test_stats.py", 1, 0, 0, "\n");
    assert_field(editor_diagnostics(editor, "test_stats.py"), "/0/range/start/line", "13");
    editor_command(editor, "darn.fix");
    editor_await(editor, "window/showMessage", "1 test failing");
    assert_field(best_edit(editor, "stats.py", 7), "/range", RANGE(7, 19, 20));

    editor_type(editor, "stats.py", 7, 19, 20, "(x");
    editor_command(editor, "darn.fix");
    editor_await(editor, "'state':'waiting'");
    assert_field(editor_diagnostics(editor, "stats.py"), "", "[]");
    editor_type(editor, "stats.py", 7, 21, 21, ")");
    editor_command(editor, "darn.fixAll");
    editor_await(editor, "window/showMessage", "5 tests passing");
    assert_field(editor_diagnostics(editor, "test_stats.py"), "", "[]");
    editor_finish(editor);
    assert_string_equal(project_contents(folder), before);
}

static void a_newer_edit_cancels_a_test_that_hangs(void **state) {
    Editor *editor = editor_start(project_copy("editing", *state, "stats"), "{'idleMs': 0}");
    folder_put(test_arena(), editor->folder, "darn.yml",
               "timeout: 600\ntests: {command: /usr/bin/python3 -m unittest}\n");
    editor_open(editor, "stats.py", NULL);
    editor_await_state(editor, "passing");
    editor_type(editor, "stats.py", 15, 11, 11, "__import__('time').sleep(600) or ");
    editor_await(editor, "'state':'running'");
    editor_type(editor, "stats.py", 15, 11, 54, "high + low");
    editor_await(editor, "'state':'fixes'");
    assert_field(best_edit(editor, "stats.py", 15), "",
                 "{\"range\":" RANGE(15, 16, 17) ",\"newText\":\"-\"}");
    editor_finish(editor);
}

static const char odd_source[] =
    "#include <stdio.h>\r\nint main(void) {\r\n    int age = 0;\r\n    scanf(\"%d\", &age);\r\n"
    "    /* \xf0\x9f\x8e\x82 \xc3\xa9 */ printf(\"%d\\n\", age >= 18);\r\n    return 0;\r\n}\r\n";

static const char *put_odd_project(const char *top) {
    Arena *arena = test_arena();
    const char *folder = path_join(arena, top, "a b#%41 \xc3\xa9");
    folder_put(arena, folder, "darn.yml", "subject: {program: age.c}\ncases: cases\n");
    folder_put(arena, folder, "age.c", odd_source);
    for (int age = 17; age <= 19; age++) {
        folder_put(arena, folder, format(arena, "cases/%d.in", age), format(arena, "%d\n", age));
        folder_put(arena, folder, format(arena, "cases/%d.out", age), age < 18 ? "0\n" : "1\n");
    }
    return folder;
}

static void emoji_line_ends_links_and_escapes_give_the_right_ranges(void **state) {
    const char *link = path_join(test_arena(), *state, "link to it");
    assert_int_equal(symlink(put_odd_project(*state), link), 0);
    static const struct {
        const char *offered, *chosen;
        int column; // of ">="
    } encodings[] = {{"[]", "utf-16", 34},
                     {"[\"ebcdic\", \"utf-8\"]", "utf-8", 37},
                     {"[\"utf-32\", \"utf-16\"]", "utf-32", 33}};
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        Editor *editor = editor_launch(i == 0 ? link : put_odd_project(*state), (Strings){0});
        Json *can = editor_initialize(
            editor,
            "'initializationOptions': {'idleMs': 0}, 'capabilities': {'general': {"
            "'positionEncodings': %s}, 'workspace': {'workspaceEdit': {'documentChanges': true}}}",
            encodings[i].offered);
        assert_field(can, "/positionEncoding", encodings[i].chosen);
        int column = encodings[i].column;
        editor_open(editor, "age.c", NULL);
        editor_type(editor, "age.c", 4, column, column + 2, "<");
        int version = editor->serial;
        editor_await(editor, editor_uri(editor, "age.c"), "'code':'fix'", "'confirmed':true");
        Json *change = json_get_first(json_get_first(editor_actions(editor, "age.c", 4), ""),
                                      "edit.documentChanges");
        assert_field(change, "/textDocument/uri", editor_uri(editor, "age.c"));
        assert_int_equal(json_get_integer(change, "textDocument.version", 0), version);
        assert_field(change, "/edits/0/range/start/line", "4");
        assert_int_equal(
            json_get_integer(json_get_first(change, "edits"), "range.start.character", 0), column);
        assert_field(change, "/edits/0/newText", ">=");
        editor_finish(editor);
    }
}

static void folders_come_and_go_and_files_change_on_disk(void **state) {
    Arena *arena = test_arena();
    project_copy("editing", *state, "one");
    project_copy("editing", *state, "two");
    Editor *editor = editor_launch(*state, (Strings){0});
    editor_initialize(
        editor,
        "'workspaceFolders': [{'uri': '%s'}], 'initializationOptions': {'idleMs': 0}, "
        "'capabilities': {'experimental': {'darnStatus': true}, 'workspace': "
        "{'didChangeWatchedFiles': {'dynamicRegistration': true}}}",
        editor_uri(editor, "one"));
    editor_await(editor, "client/registerCapability", "*.py", "darn.yml");
    editor_open(editor, "one/test_stats.py", NULL);
    editor_open(editor, "two/stats.py", NULL);
    editor_type(editor, "two/stats.py", 5, 19, 20, "y");
    assert_field(editor_await_state(editor, "passing"), "/message", "one: 5 tests passing");
    editor_notify(editor, "workspace/didChangeWorkspaceFolders",
                  "{'event': {'added': [{'uri': '%s'}]}}", editor_uri(editor, "two"));
    editor_await_state(editor, "fixes");

    char *text = (char *)folder_get(arena, *state, "one/stats.py");
    *strstr(text, "- low") = '+';
    folder_put(arena, *state, "one/stats.py", format(arena, "\xef\xbb\xbf%s", text));
    editor_notify(editor, "workspace/didChangeWatchedFiles",
                  "{'changes': [{'uri': '%s', 'type': 2}]}", editor_uri(editor, "one/stats.py"));
    assert_field(editor_await_state(editor, "fixes"), "/failing", "2");
    assert_field(best_edit(editor, "one/stats.py", 15), "/range", RANGE(15, 16, 17));
    assert_field(best_edit(editor, "two/stats.py", 5), "/newText", "x");
    folder_put(arena, *state, "one/stats.py", "# changed, and the editor does not tell\n");
    assert_field(editor_actions(editor, "one/stats.py", 15), "", "[]");

    editor_notify(editor, "workspace/didChangeWorkspaceFolders",
                  "{'event': {'removed': [{'uri': '%s'}]}}", editor_uri(editor, "two"));
    assert_field(editor_diagnostics(editor, "two/stats.py"), "", "[]");
    editor_finish(editor);
}

static void the_unsaved_change_is_explained_on_command(void **state) {
    const char *folder = project_copy("editing", *state, "stats");
    Editor *editor = editor_start(folder, "{'trigger': 'manual'}");
    editor_open(editor, "stats.py", NULL);
    editor_command(editor, "darn.explain");
    editor_await(editor, "window/showMessage", "'type':2", "git");
    editor_finish(editor);

    repository_commit(folder);
    editor = editor_start(folder, "{'trigger': 'manual'}");
    editor_open(editor, "stats.py", NULL);
    editor_type(editor, "stats.py", 5, 19, 20, "y");
    editor_command(editor, "darn.explain");
    assert_contains(darn_field(editor_await(editor, "window/showMessage"), "/params/message"),
                    "median (stats.py:1): only when y < x < z");
    editor_finish(editor);
}

static const char *events_of(const char *log) {
    Buffer names = {.arena = test_arena()};
    Str rest = str_of(log);
    for (Str line; str_next(&rest, '\n', &line);) {
        assert_field(darn_json(line), "/schema", "1");
        buffer_format(&names, "%s ", darn_field(darn_json(line), "/event"));
    }
    return buffer_str(&names).data;
}

static void a_recorded_session_replays(void **state) {
    const char *folder = project_copy("editing", *state, "stats");
    Editor *editor = editor_launch(folder, WORDS("--log", "../events.jsonl"));
    editor_initialize(editor, "'initializationOptions': {'idleMs': 0}, "
                              "'capabilities': {'experimental': {'darnStatus': true}}");
    editor_open(editor, "stats.py", NULL);
    editor_await_state(editor, "passing");
    editor_type(editor, "stats.py", 15, 16, 17, "+");
    editor_await_state(editor, "fixes");
    editor_type(editor, "stats.py", 15, 16, 17, "-");
    editor_await_state(editor, "passing");
    editor_command(editor, "darn.refreshMapAll");
    editor_await(editor, "window/showMessage", "5 tests ran");
    editor_notify(editor, "textDocument/didClose", "{'textDocument': {'uri': '%s'}}",
                  editor_uri(editor, "stats.py"));
    editor_finish(editor);
    assert_string_equal(events_of(folder_get(test_arena(), *state, "events.jsonl")),
                        "connected open run change run change fix_accepted run map_update close ");

    folder_put(test_arena(), folder, "stats.py", "# the work went on\n");
    Ran ran = darn(*state, "replay", "events.jsonl");
    assert_status(ran, 0);
    assert_contains(ran.output, "1. use - in place of +  stats.py:16");
    assert_contains(ran.output, "total   4 runs");
}

static void the_map_is_refreshed_on_a_timer(void **state) {
    Editor *editor = editor_launch(project_copy("editing", *state, "stats"), WORDS("--log=../log"));
    editor_initialize(editor, "'initializationOptions': {'mapRefreshMinutes': 0.002}, "
                              "'capabilities': {'experimental': {'darnStatus': true}}");
    editor_open(editor, "stats.py", NULL);
    editor_await_state(editor, "passing");
    editor_await_state(editor, "passing");
    editor_finish(editor);
    assert_contains(folder_get(test_arena(), *state, "log"),
                    "\"goal\":\"map\",\"trigger\":\"timer\"");
}

static const char sample[] = DARN_SOURCE_DIR "/tests/formats/events-1.jsonl";

static void the_stored_format_replays_with_and_without_selection(void **state) {
    const char *folder = project_copy("editing", *state, "stats");
    Ran selected = darn(folder, "replay", sample, "-C", ".", "--json");
    Ran all = darn(folder, "replay", sample, "-C", ".", "--json", "--all-tests");
    assert_status(selected, 0);
    assert_field(selected.json, "/runs/1/changed/0/function", "spread");
    assert_field(selected.json, "/runs/1/stats/tests_run", "1");
    assert_field(all.json, "/runs/1/stats/tests_run", "5");
    assert_contains(darn_field(all.json, "/runs/1/suggestions/0/diff"), "+    return high - low");
    assert_field(selected.json, "/runs/1/suggestions", darn_field(all.json, "/runs/1/suggestions"));
}

static void a_bad_log_is_refused_with_its_line(void **state) {
#define OPENED "{\"schema\": 1, \"event\": \"open\", \"file\": \"a.py\", \"text\": \"a\"}\n"
    static const char *const samples[][2] = {
        {"", "log:1: there are no events"},
        {OPENED "{\n" OPENED, "log:2: this is not JSON"},
        {"{\"schema\": 2, \"event\": \"open\"}\n", "log:1: a later version"},
        {OPENED
         "{\"schema\": 1, \"event\": \"change\", \"file\": \"a.py\", \"start\": 0, \"end\": 2, "
         "\"text\": \"\"}\n",
         "log:2: a change needs"},
        {"{\"schema\": 1, \"event\": \"run\", \"project\": \"/no/such\"}\n", "with -C DIR"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        folder_put(test_arena(), *state, "log", samples[i][0]);
        Ran ran = darn(*state, "replay", "log");
        assert_status(ran, 2);
        assert_contains(ran.errors, samples[i][1]);
    }
    folder_put(test_arena(), *state, "log", OPENED "{\"schema\": 1, \"ev");
    assert_status(darn(*state, "replay", "log"), 0);
    assert_status(darn(*state, "replay"), 2);
    assert_status(darn(*state, "lsp", "--log", "no/such/folder"), 2);
}

static void neovim_applies_a_fix_with_the_snippet_of_the_manual(void **state) {
    Arena *arena = test_arena();
    const char *manual = folder_get(arena, DARN_SOURCE_DIR, "docs/editors.md");
    Strings snippets = WORDS("neovim/darn.lua", "emacs/darn.el", "helix/languages.toml");
    array_each (snippet, &snippets)
        assert_contains(manual, folder_get(arena, DARN_SOURCE_DIR "/editors", *snippet));
    assert_status(launch((Launch){
                      *state, WORDS(DARN_SOURCE_DIR "/tests/editors/run", DARN_BINARY, "neovim")}),
                  0);
}

static void files_among_the_cases_that_are_passed_over_are_named(void **state) {
    Arena *arena = test_arena();
    folder_put(arena, *state, "darn.yml", "subject:\n  program: p.py\ncases: cases\n");
    folder_put(arena, *state, "p.py", "print(1)\n");
    folder_put(arena, *state, "cases/a.in", "\n");
    folder_put(arena, *state, "cases/a.out", "1\n");
    folder_put(arena, *state, "cases/b.question", "\n");
    Editor *editor = editor_start(*state, "{'idleMs': 0}");
    editor_open(editor, "p.py", NULL);
    editor_await(editor, "window/showMessage", "b.question");
    editor_finish(editor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(an_unsaved_bug_gets_a_fix_that_is_never_stale),
        test_in_folder(a_newer_edit_cancels_a_test_that_hangs),
        test_in_folder(emoji_line_ends_links_and_escapes_give_the_right_ranges),
        test_in_folder(folders_come_and_go_and_files_change_on_disk),
        test_in_folder(the_unsaved_change_is_explained_on_command),
        test_in_folder(files_among_the_cases_that_are_passed_over_are_named),
        test_in_folder(a_recorded_session_replays),
        test_in_folder(the_map_is_refreshed_on_a_timer),
        test_in_folder(the_stored_format_replays_with_and_without_selection),
        test_in_folder(a_bad_log_is_refused_with_its_line),
        test_in_folder(neovim_applies_a_fix_with_the_snippet_of_the_manual),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
