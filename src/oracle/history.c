// A project's history is one entry of the store, which is read and written whole. Of two darns that
// write it at once, one loses what it has learnt.
#include "oracle/history.h"

#include "oracle/session/private.h"
#include "store/pack.h"
#include "store/store.h"
#include "text/secret.h"

#include <string.h>

// Raise it with each change of the format.
enum { HISTORY_VERSION = 3 };
enum { MICROSECONDS = 1000000, LONGEST_SECONDS = 1000000 };

static StoreKey key_of(const Config *config) {
    uint64_t hash = str_hash(STR(DARN_VERSION), HISTORY_VERSION);
    const char *parts[] = {config->root, config->build_command, config->test_command};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = str_hash(str_of(parts[i] ? parts[i] : ""), hash);
    return (StoreKey){"tests", hash};
}

HistoryTest *history_find(const History *history, const char *name) {
    const size_t *at = map_get(&history->by_name, str_of(name));
    return at ? &history->tests.items[*at] : NULL;
}

static HistoryTest *add_test(History *history, HistoryTest test) {
    map_put(history->arena, &history->by_name, str_of(test.probe.name),
            arena_copy(history->arena, &history->tests.count, sizeof(size_t)));
    array_push(history->arena, &history->tests, test);
    return &array_last(&history->tests);
}

static const char *copy_text(Arena *arena, const char *text) {
    return text ? str_terminated(arena, str_of(text)) : NULL;
}

static void set_probe(Arena *arena, HistoryTest *test, const Probe *probe) {
    test->probe =
        (Probe){copy_text(arena, probe->name), str_copy(arena, probe->input),
                .is_plain_only = probe->is_plain_only, .file = copy_text(arena, probe->file),
                .title = copy_text(arena, probe->title)};
    test->has_host = probe->host != NULL;
}

void history_add_baseline(History *history, const Session *session, bool is_whole) {
    History old = *history;
    const char *runner = session_target(session)->title;
    if (is_whole || strcmp(runner, history->runner) != 0) {
        history->tests = (HistoryTests){0};
        history->by_name = (Map){0};
        history->runner = copy_text(history->arena, runner);
    }
    if (is_whole && session->run_seconds > 0)
        history->suite_seconds = MIN(session->run_seconds, LONGEST_SECONDS);
    for (size_t at = 0; at < session_probe_count(session); at++) {
        const Probe *probe = session_probe(session, at);
        const HistoryTest *known = history_find(&old, probe->name);
        Verdict verdict = session_verdict(session, at);
        if (suite_oracle(session_suite(session), at) || (verdict == VERDICT_BROKEN && !is_whole))
            continue;
        HistoryTest *test = history_find(history, probe->name);
        if (!test)
            test = add_test(history, known ? *known : (HistoryTest){*probe, .verdict = verdict});
        set_probe(history->arena, test, probe);
        if (verdict != VERDICT_BROKEN) {
            test->verdict = verdict;
            test->seconds = session_outcome(session, at)->seconds;
        }
    }
}

static void read_code(History *history, Unpacker *in) {
    Arena *arena = history->arena;
    for (size_t left = unpack_count(in); left && !in->has_failed; left--) {
        const char *path = unpack_bytes(in).data;
        array_push(arena, &history->files, (HistoryFile){path, unpack_number(in)});
    }
    for (size_t left = unpack_count(in); left && !in->has_failed; left--) {
        HistoryDefinition definition = {unpack_number(in)};
        definition.hash = unpack_number(in);
        definition.file = unpack_below(in, history->files.count);
        array_push(arena, &history->definitions, definition);
    }
    for (size_t left = unpack_count(in); left && !in->has_failed; left--) {
        HistoryLine line = {unpack_number(in)};
        line.definition = unpack_below(in, history->definitions.count);
        array_push(arena, &history->lines, line);
    }
}

static void write_code(const History *history, Buffer *out) {
    pack_number(out, history->files.count);
    array_each (file, &history->files) {
        pack_bytes(out, str_of(file->path));
        pack_number(out, file->hash);
    }
    pack_number(out, history->definitions.count);
    array_each (definition, &history->definitions) {
        pack_number(out, definition->key);
        pack_number(out, definition->hash);
        pack_number(out, definition->file);
    }
    pack_number(out, history->lines.count);
    array_each (line, &history->lines) {
        pack_number(out, line->key);
        pack_number(out, line->definition);
    }
}

static HistoryTest read_test(Unpacker *in) {
    HistoryTest test = {{unpack_bytes(in).data}};
    test.probe.input = unpack_bytes(in);
    test.probe.is_plain_only = unpack_below(in, 2);
    test.probe.file = unpack_string(in);
    test.probe.title = unpack_string(in);
    test.has_host = unpack_below(in, 2);
    test.verdict = (Verdict)unpack_below(in, VERDICT_BROKEN + 1);
    test.seconds = (double)unpack_number(in) / MICROSECONDS;
    test.has_reach = unpack_below(in, 2);
    test.is_mapped = unpack_below(in, 2);
    test.is_opaque = unpack_below(in, 2);
    test.reach = unpack_bytes(in);
    return test;
}

static void write_test(const HistoryTest *test, Buffer *out) {
    pack_bytes(out, str_of(test->probe.name));
    pack_bytes(out, test->probe.input);
    pack_number(out, test->probe.is_plain_only);
    pack_string(out, test->probe.file);
    pack_string(out, test->probe.title);
    pack_number(out, test->has_host);
    pack_number(out, test->verdict);
    bool is_sound = test->seconds > 0 && test->seconds < LONGEST_SECONDS;
    pack_number(out, is_sound ? (uint64_t)(test->seconds * MICROSECONDS) : 0);
    pack_number(out, test->has_reach);
    pack_number(out, test->is_mapped);
    pack_number(out, test->is_opaque);
    pack_bytes(out, test->reach);
}

History history_load(Arena *arena, const Config *config) {
    const History empty = {arena, config, ""};
    Strs parts = store_get(arena, store_of_user(arena), key_of(config));
    if (parts.count != 1)
        return empty;
    History history = empty;
    Unpacker in = {parts.items[0]};
    history.runner = unpack_bytes(&in).data;
    history.map = unpack_bytes(&in);
    history.suite_seconds = (double)unpack_number(&in) / MICROSECONDS;
    read_code(&history, &in);
    while (in.rest.size) {
        HistoryTest test = read_test(&in);
        if (!history_find(&history, test.probe.name))
            add_test(&history, test);
    }
    return in.has_failed ? empty : history;
}

void history_save(const History *history) {
    Arena *arena = arena_new();
    History kept = history_without_unreached(arena, history);
    Buffer out = {.arena = arena};
    pack_bytes(&out, str_of(kept.runner));
    pack_bytes(&out, secret_occurs(history->map) ? STR("") : history->map);
    pack_number(&out, (uint64_t)(history->suite_seconds * MICROSECONDS));
    write_code(&kept, &out);
    array_each (test, &kept.tests) {
        size_t start = out.size;
        write_test(test, &out);
        if (secret_occurs((Str){out.data + start, out.size - start}))
            out.size = start;
    }
    store_put(store_of_user(arena), key_of(history->config), (Strs){(Str[]){buffer_str(&out)}, 1});
    arena_free(arena);
}
