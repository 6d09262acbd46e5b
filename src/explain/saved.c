#include "explain/saved.h"

#include "base/json.h"
#include "text/encoding.h"

#include <math.h>
#include <string.h>

enum { FORMAT = 1 };

static const char remedy[] = "save it again with `darn explain --save FILE`";

static Value text_or_null(Str text) {
    return text.data ? value_text(text) : (Value){VALUE_NULL};
}

static Value string_or_null(const char *text) {
    return text_or_null(text ? str_of(text) : (Str){0});
}

static Value share_or_null(double share) {
    return isfinite(share) ? value_float(floor(share * 1000 + 1e-9) / 1000) : (Value){VALUE_NULL};
}

static Value write_texts(Arena *arena, Strs texts) {
    Value list = {VALUE_LIST};
    array_each (text, &texts)
        array_push(arena, &list.items, value_text(*text));
    return list;
}

static Value write_sources(Arena *arena, Sources sources) {
    Value map = {VALUE_MAP};
    array_each (source, &sources)
        value_put(arena, &map, source->path, text_or_null(source->bytes));
    return map;
}

static Value write_subject(Arena *arena, const SavedSubject *subject) {
    Value map = {VALUE_MAP};
    Strs programs = {0};
    array_each (program, &subject->programs)
        array_push(arena, &programs, str_of(*program));
    value_put(arena, &map, "root", string_or_null(subject->root));
    value_put(arena, &map, "program", write_texts(arena, programs));
    value_put(arena, &map, "function", string_or_null(subject->function));
    value_put(arena, &map, "command", string_or_null(subject->command));
    value_put(arena, &map, "old", write_sources(arena, subject->old));
    value_put(arena, &map, "new", write_sources(arena, subject->new));
    return map;
}

// A line for each key, and for each item of a list, so that a person can edit it.
static Str laid_out(Arena *arena, const Value *map) {
    Buffer out = {.arena = arena};
    array_each (entry, &map->items) {
        buffer_format(&out, "%s\n  \"%.*s\": ", out.size ? "," : "{", STR_ARG(entry->key));
        if (entry->kind != VALUE_LIST || !entry->items.count) {
            value_write(&out, entry);
            continue;
        }
        array_each (item, &entry->items) {
            buffer_add_string(&out, item == entry->items.items ? "[\n    " : ",\n    ");
            value_write(&out, item);
        }
        buffer_add_string(&out, "\n  ]");
    }
    buffer_add_string(&out, "\n}\n");
    return json_escape(arena, buffer_str(&out));
}

Str saved_write(Arena *arena, const Saved *saved) {
    Strs rules = text_lines(arena, grammar_write(arena, saved->grammar));
    array_each (rule, &rules)
        *rule = text_without_newline(*rule);
    Value map = {VALUE_MAP};
    value_put(arena, &map, "darn_explanation", value_integer(FORMAT));
    value_put(arena, &map, "english", string_or_null(saved->english));
    value_put(arena, &map, "isla", string_or_null(saved->isla));
    value_put(arena, &map, "precision", share_or_null(saved->precision));
    value_put(arena, &map, "recall", share_or_null(saved->recall));
    value_put(arena, &map, "inputs", string_or_null(saved->is_arguments ? "arguments" : "text"));
    value_put(arena, &map, "examples", write_texts(arena, saved->examples));
    value_put(arena, &map, "grammar", write_texts(arena, rules));
    if (saved->formula)
        value_put(arena, &map, "formula", formula_write(arena, saved->formula));
    if (saved->approximation)
        value_put(arena, &map, "approximation", formula_write(arena, saved->approximation));
    if (saved->subject.root)
        value_put(arena, &map, "subject", write_subject(arena, &saved->subject));
    return laid_out(arena, &map);
}

// Remembers the first key whose value is of the wrong kind.
typedef struct {
    Arena *arena;
    const char *fault;
} Reader;

// A null where the key is absent or wrong.
static Value get(Reader *reader, const Value *map, const char *key, ValueKind kind) {
    const Value *value = value_member(map, str_of(key));
    if (value && (value->kind == kind || (kind == VALUE_FLOAT && value->kind == VALUE_INTEGER)))
        return *value;
    if (value && value->kind != VALUE_NULL && !reader->fault)
        reader->fault = key;
    return (Value){VALUE_NULL};
}

static const char *get_string(Reader *reader, const Value *map, const char *key) {
    Value value = get(reader, map, key, VALUE_TEXT);
    return value.kind ? str_terminated(reader->arena, value.text) : NULL;
}

static double get_share(Reader *reader, const Value *map, const char *key) {
    Value value = get(reader, map, key, VALUE_FLOAT);
    double share;
    return value_number(&value, &share) ? share : NAN;
}

static Strs get_texts(Reader *reader, const Value *map, const char *key) {
    Value list = get(reader, map, key, VALUE_LIST);
    Strs texts = {0};
    array_each (item, &list.items)
        if (item->kind == VALUE_TEXT)
            array_push(reader->arena, &texts, item->text);
        else
            reader->fault = key;
    return texts;
}

static bool stays_inside(Str path) {
    bool is_inside = path.size && path.data[0] != '/';
    for (Str part; str_next(&path, '/', &part);)
        is_inside &= !str_is(part, "..");
    return is_inside;
}

static Sources get_sources(Reader *reader, const Value *map, const char *key) {
    Value files = get(reader, map, key, VALUE_MAP);
    Sources sources = {0};
    array_each (file, &files.items) {
        if (!stays_inside(file->key) || (file->kind != VALUE_TEXT && file->kind != VALUE_NULL))
            reader->fault = key;
        array_push(reader->arena, &sources,
                   (Source){str_terminated(reader->arena, file->key),
                            file->kind == VALUE_TEXT ? file->text : (Str){0}});
    }
    return sources;
}

static SavedSubject get_subject(Reader *reader, const Value *map) {
    Value json = get(reader, map, "subject", VALUE_MAP);
    SavedSubject subject = {.root = get_string(reader, &json, "root"),
                            .function = get_string(reader, &json, "function"),
                            .command = get_string(reader, &json, "command"),
                            .old = get_sources(reader, &json, "old"),
                            .new = get_sources(reader, &json, "new")};
    Strs programs = get_texts(reader, &json, "program");
    array_each (program, &programs)
        array_push(reader->arena, &subject.programs, str_terminated(reader->arena, *program));
    return subject;
}

static Error *read_envelope(Arena *arena, const char *name, Str bytes, Value *map) {
    if (!value_parse(arena, encoding_as_text(arena, bytes), map))
        return error_new(arena, ERROR_INPUT, remedy, "%s is not valid JSON", name);
    Value version = get(&(Reader){arena}, map, "darn_explanation", VALUE_INTEGER);
    if (!version.kind)
        return error_new(arena, ERROR_INPUT, "`darn explain --save FILE` writes one",
                         "%s is not a saved explanation", name);
    if (version.integer != FORMAT)
        return error_new(arena, ERROR_INPUT, "use the darn that wrote it, or save it again",
                         "%s is an explanation of version %lld, and this darn reads version %d",
                         name, (long long)version.integer, FORMAT);
    return NULL;
}

static Error *read_grammar(Arena *arena, const char *name, Strs rules, const Grammar **grammar) {
    Buffer text = {.arena = arena};
    array_each (rule, &rules) {
        buffer_add(&text, *rule);
        buffer_add_byte(&text, '\n');
    }
    return grammar_read(arena, format(arena, "%s: `grammar`", name), buffer_str(&text), grammar);
}

static Error *read_condition(Arena *arena, const char *name, const Value *formula,
                             const Value *approximation, Saved *saved) {
    if (formula->kind)
        TRY(formula_read(arena, name, formula, saved->grammar, &saved->formula));
    if (approximation->kind)
        TRY(formula_read(arena, name, approximation, saved->grammar, &saved->approximation));
    const char *own = saved->formula ? formula_isla(arena, saved->formula) : NULL;
    saved->is_edited = saved->isla && (!own || strcmp(own, saved->isla) != 0);
    return NULL;
}

Error *saved_read(Arena *arena, const char *name, Str bytes, const Grammar *grammar, Saved *saved) {
    Value map;
    TRY(read_envelope(arena, name, bytes, &map));
    Reader reader = {arena};
    const char *inputs = get_string(&reader, &map, "inputs");
    *saved = (Saved){.grammar = grammar,
                     .is_arguments = inputs && !strcmp(inputs, "arguments"),
                     .english = get_string(&reader, &map, "english"),
                     .isla = get_string(&reader, &map, "isla"),
                     .precision = get_share(&reader, &map, "precision"),
                     .recall = get_share(&reader, &map, "recall"),
                     .examples = get_texts(&reader, &map, "examples"),
                     .subject = get_subject(&reader, &map)};
    Strs rules = get_texts(&reader, &map, "grammar");
    Value formula = get(&reader, &map, "formula", VALUE_MAP);
    Value approximation = get(&reader, &map, "approximation", VALUE_MAP);
    if (inputs && !str_is_one_of(str_of(inputs), "arguments text"))
        reader.fault = "inputs";
    if (reader.fault)
        return error_new(arena, ERROR_INPUT, remedy, "%s: `%s` is damaged", name, reader.fault);
    if (!grammar)
        TRY(read_grammar(arena, name, rules, &saved->grammar));
    return read_condition(arena, name, &formula, &approximation, saved);
}
