// runtime/c/tracer.h describes the log that is read here.
#include "oracle/calls.h"

#include "inputs/signature.h"
#include "lang/language.h"
#include "os/file.h"
#include "text/secret.h"

#include <string.h>

enum { LOG_LIMIT = 1 << 30 };

static Indexes lengths_of(Arena *arena, const Node *function) {
    size_t required;
    Fields fields = function ? signature_fields(arena, function, &required) : (Fields){0};
    Indexes lengths = {NEW_ARRAY(arena, size_t, fields.count), fields.count, fields.count};
    for (size_t length = 0; length < fields.count; length++)
        for (size_t i = 0; fields.items[length].shape->kind == SHAPE_LENGTH && i < fields.count;
             i++)
            if (strcmp(fields.items[i].name, fields.items[length].shape->of) == 0)
                lengths.items[i] = length + 1;
    for (size_t i = 0; i + 1 < fields.count; i++)
        if (fields.items[i].shape->kind == SHAPE_STRING &&
            fields.items[i + 1].shape->kind == SHAPE_INT &&
            signature_names_length(arena, str_of(fields.items[i + 1].name)))
            lengths.items[i] = i + 2;
    return lengths;
}

// Of two files with one path, the later counts.
static Sources traced_files(Arena *arena, const CallsRequest *request, const Trace *trace) {
    Sources files = {0};
    Map paths = {0};
    array_each (function, &request->functions) {
        const Unit *unit = *function ? (*function)->unit : NULL;
        if (unit && map_add(arena, &paths, str_of(unit->source.path)))
            array_push(arena, &files,
                       (Source){unit->source.path, unit->language->trace(arena, unit, trace)});
    }
    array_each (file, &request->files)
        if (!map_get(&paths, str_of(file->path)))
            array_push(arena, &files, *file);
    return files;
}

static Str next_field(Str *line) {
    Str field = STR("");
    str_next(line, '\t', &field);
    return field;
}

// Text that is no JSON stays text. No secret may seed new inputs, so those are masked, in `*field`
// too.
static Value read_value(Arena *arena, Str *field) {
    Value value = value_text(*field);
    value_parse(arena, *field, &value);
    if (secret_mask_value(arena, &value))
        *field = value_print(arena, &value);
    return value;
}

static Value next_value(Arena *arena, Str *line) {
    Str field = next_field(line);
    return read_value(arena, &field);
}

static void read_ending(Arena *arena, Str line, Nodes marks, Call *call) {
    call->has_ended = true;
    call->result_text = next_field(&line);
    call->result = read_value(arena, &call->result_text);
    call->exception = next_field(&line);
    call->arguments_after = next_value(arena, &line);
    call->receiver_after = next_value(arena, &line);
    for (Str number; str_next(&line, ' ', &number);) {
        size_t mark = strtoul(number.data, NULL, 10);
        if (mark < marks.count)
            array_push(arena, &call->reached, marks.items[mark]);
    }
}

// The line that ends a call repeats the one that began it.
static Calls read_log(Arena *arena, Str log, const CallsRequest *request) {
    Calls calls = {0};
    Map open = {0}; // of Indexes
    for (Str line; str_next(&log, '\n', &line);) {
        bool begins = str_is(next_field(&line), "c");
        Str start = line;
        Call call = {strtoul(next_field(&line).data, NULL, 10)};
        call.is_exact = str_is(next_field(&line), "1");
        Str arguments = next_field(&line);
        Str receiver = next_field(&line);
        if (call.function >= request->functions.count || receiver.size == 0)
            continue;
        start.size = (size_t)(receiver.data + receiver.size - start.data);
        uint64_t key = str_hash(start, 0);
        Indexes *waiting = map_get(&open, KEY_OF(key));
        if (!waiting)
            map_put(arena, &open, KEY_OF(key), waiting = NEW(arena, Indexes));
        if (begins) {
            call.arguments = read_value(arena, &arguments);
            call.receiver = read_value(arena, &receiver);
            call.start = value_hash(&call.arguments, value_hash(&call.receiver, 0));
            array_push(arena, waiting, calls.count);
            array_push(arena, &calls, call);
        } else if (waiting->count) {
            read_ending(arena, line, request->marks,
                        &calls.items[waiting->items[--waiting->count]]);
        }
    }
    return calls;
}

static const char *log_of(Arena *arena, const Lane *lane) {
    return path_join(arena, box_shelf(lane->box), "calls");
}

Error *calls_record(Arena *arena, const Session *session, Lane *lane, const CallsRequest *request,
                    CallRecording *recording) {
    *recording = (CallRecording){0};
    Trace trace = {.marks = request->marks,
                   .runtime = session_target(session)->runtime,
                   .log = log_of(arena, lane)};
    array_each (function, &request->functions)
        array_push(arena, &trace.functions,
                   (TracedFunction){*function, lengths_of(arena, *function)});
    // A compiled program finds its tracer in the runtime, which only a switched build links.
    Build *build = NEW(arena, Build);
    *build = (Build){traced_files(arena, request, &trace), session_runner(session)->builds_in_tree};
    TRY(session_build_variant(session, lane, arena, build));
    recording->build = build;
    return calls_record_again(arena, session, lane, request, recording);
}

Error *calls_record_again(Arena *arena, const Session *session, Lane *lane,
                          const CallsRequest *request, CallRecording *recording) {
    Str log;
    PlainRun run = {
        request->tests,
        request->is_patient ? session_patient_limit(session) : session_hasty_limit(session),
        suite_output_limit(session_suite(session), 0), .is_patient = request->is_patient};
    *recording = (CallRecording){.build = recording->build};
    TRY(file_write(arena, log_of(arena, lane), STR("")));
    Error *error = lane_run_plain(lane, arena, recording->build, &run, &recording->reports);
    lane_end_workers(lane);
    TRY(error);
    TRY(file_read(arena, log_of(arena, lane), LOG_LIMIT, &log));
    recording->calls = read_log(arena, log, request);
    return NULL;
}

static int shortest_first(const void *a, const void *b) {
    const Str *left = &((const Input *)a)->text;
    const Str *right = &((const Input *)b)->text;
    return left->size != right->size ? ORDER(left->size, right->size)
                                     : memcmp(left->data, right->data, left->size);
}

Inputs calls_inputs(Arena *arena, Calls calls, size_t function, size_t most) {
    Inputs inputs = {0};
    Map seen = {0};
    array_each (call, &calls) {
        if (call->function != function || !call->is_exact || call->arguments.kind != VALUE_LIST)
            continue;
        Input input = input_of_arguments(arena, call->arguments.items);
        if (map_add(arena, &seen, input.text))
            array_push(arena, &inputs, input);
    }
    array_sort(&inputs, shortest_first);
    inputs.count = MIN(inputs.count, most);
    return inputs;
}
