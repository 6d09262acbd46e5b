#include "explain/saved.h"

#include "text/encoding.h"

#include <math.h>
#include <string.h>

enum { FORMAT = 1 };

static const char remedy[] = "save it again with `darn explain --save FILE`";

static Datum text_datum(Str text) {
    return text.data ? (Datum){DATUM_TEXT, .text = text} : (Datum){DATUM_NULL};
}

static Datum string_datum(const char *text) {
    return text_datum(text ? str_of(text) : (Str){0});
}

static Datum share_datum(double share) {
    return isfinite(share) ? (Datum){DATUM_REAL, .real = round(share * 1000) / 1000}
                           : (Datum){DATUM_NULL};
}

static void put(Arena *arena, Datum *map, const char *key, Datum value) {
    value.key = str_of(key);
    array_push(arena, &map->items, value);
}

static Datum list_datum(Arena *arena, Strs texts) {
    Datum list = {DATUM_LIST};
    array_each (text, &texts)
        array_push(arena, &list.items, (Datum){DATUM_TEXT, .text = *text});
    return list;
}

static Datum sources_datum(Arena *arena, Sources sources) {
    Datum map = {DATUM_MAP};
    array_each (source, &sources)
        put(arena, &map, source->path, text_datum(source->bytes));
    return map;
}

static Datum subject_datum(Arena *arena, const SavedSubject *subject) {
    Datum map = {DATUM_MAP};
    Strs programs = {0};
    array_each (program, &subject->programs)
        array_push(arena, &programs, str_of(*program));
    put(arena, &map, "root", string_datum(subject->root));
    put(arena, &map, "program", list_datum(arena, programs));
    put(arena, &map, "function", string_datum(subject->function));
    put(arena, &map, "command", string_datum(subject->command));
    put(arena, &map, "old", sources_datum(arena, subject->old));
    put(arena, &map, "new", sources_datum(arena, subject->new));
    return map;
}

static Str with_bytes_escaped(Arena *arena, Str json) {
    Buffer out = {.arena = arena};
    while (json.size) {
        uint32_t code;
        size_t size = utf8_decode(json, &code);
        if (size)
            buffer_add_bytes(&out, json.data, size);
        else
            buffer_format(&out, "\\udc%02x", (uint8_t)json.data[0]);
        json = str_from(json, MAX(size, 1));
    }
    return buffer_str(&out);
}

// A line for each key, and for each item of a list, so that a person can edit it.
static Str laid_out(Arena *arena, const Datum *map) {
    Buffer out = {.arena = arena};
    array_each (entry, &map->items) {
        buffer_format(&out, "%s\n  \"%.*s\": ", out.size ? "," : "{", STR_ARG(entry->key));
        if (entry->kind != DATUM_LIST || !entry->items.count) {
            datum_write(&out, entry);
            continue;
        }
        array_each (item, &entry->items) {
            buffer_add_string(&out, item == entry->items.items ? "[\n    " : ",\n    ");
            datum_write(&out, item);
        }
        buffer_add_string(&out, "\n  ]");
    }
    buffer_add_string(&out, "\n}\n");
    return with_bytes_escaped(arena, buffer_str(&out));
}

Str saved_write(Arena *arena, const Saved *saved) {
    Strs rules = text_lines(arena, grammar_write(arena, saved->grammar));
    array_each (rule, &rules)
        *rule = text_without_newline(*rule);
    Datum map = {DATUM_MAP};
    put(arena, &map, "darn_explanation", (Datum){DATUM_INTEGER, .integer = FORMAT});
    put(arena, &map, "english", string_datum(saved->english));
    put(arena, &map, "isla", string_datum(saved->isla));
    put(arena, &map, "precision", share_datum(saved->precision));
    put(arena, &map, "recall", share_datum(saved->recall));
    put(arena, &map, "inputs", string_datum(saved->is_arguments ? "arguments" : "text"));
    put(arena, &map, "examples", list_datum(arena, saved->examples));
    put(arena, &map, "grammar", list_datum(arena, rules));
    if (saved->formula)
        put(arena, &map, "formula", formula_write(arena, saved->formula));
    if (saved->approximation)
        put(arena, &map, "approximation", formula_write(arena, saved->approximation));
    if (saved->subject.root)
        put(arena, &map, "subject", subject_datum(arena, &saved->subject));
    return laid_out(arena, &map);
}

// Remembers the first key whose value is of the wrong kind.
typedef struct {
    Arena *arena;
    const char *fault;
} Reader;

// A null where the key is absent or wrong.
static Datum get(Reader *reader, const Datum *map, const char *key, DatumKind kind) {
    for (size_t i = 0; map->kind == DATUM_MAP && i < map->items.count; i++) {
        const Datum *value = &map->items.items[i];
        if (!str_is(value->key, key) || value->kind == DATUM_NULL)
            continue;
        if (value->kind == kind || (kind == DATUM_REAL && value->kind == DATUM_INTEGER))
            return *value;
        reader->fault = reader->fault ? reader->fault : key;
    }
    return (Datum){DATUM_NULL, .items = {0}};
}

static const char *get_string(Reader *reader, const Datum *map, const char *key) {
    Datum value = get(reader, map, key, DATUM_TEXT);
    return value.kind ? str_terminated(reader->arena, value.text) : NULL;
}

static double get_share(Reader *reader, const Datum *map, const char *key) {
    Datum value = get(reader, map, key, DATUM_REAL);
    double share;
    return datum_number(&value, &share) ? share : NAN;
}

static Strs get_texts(Reader *reader, const Datum *map, const char *key) {
    Datum list = get(reader, map, key, DATUM_LIST);
    Strs texts = {0};
    array_each (item, &list.items)
        if (item->kind == DATUM_TEXT)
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

static Sources get_sources(Reader *reader, const Datum *map, const char *key) {
    Datum files = get(reader, map, key, DATUM_MAP);
    Sources sources = {0};
    array_each (file, &files.items) {
        if (!stays_inside(file->key) || (file->kind != DATUM_TEXT && file->kind != DATUM_NULL))
            reader->fault = key;
        array_push(reader->arena, &sources,
                   (Source){str_terminated(reader->arena, file->key),
                            file->kind == DATUM_TEXT ? file->text : (Str){0}});
    }
    return sources;
}

static SavedSubject get_subject(Reader *reader, const Datum *map) {
    Datum json = get(reader, map, "subject", DATUM_MAP);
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

static Error *read_envelope(Arena *arena, const char *name, Str bytes, Datum *map) {
    if (!datum_parse(arena, encoding_as_text(arena, bytes), map))
        return error_new(arena, ERROR_INPUT, remedy, "%s is not valid JSON", name);
    Datum version = get(&(Reader){arena}, map, "darn_explanation", DATUM_INTEGER);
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

static Error *read_condition(Arena *arena, const char *name, const Datum *formula,
                             const Datum *approximation, Saved *saved) {
    if (formula->kind)
        TRY(formula_read(arena, name, formula, saved->grammar, &saved->formula));
    if (approximation->kind)
        TRY(formula_read(arena, name, approximation, saved->grammar, &saved->approximation));
    const char *own = saved->formula ? formula_isla(arena, saved->formula) : NULL;
    saved->is_edited = saved->isla && (!own || strcmp(own, saved->isla) != 0);
    return NULL;
}

Error *saved_read(Arena *arena, const char *name, Str bytes, const Grammar *grammar, Saved *saved) {
    Datum map;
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
    Datum formula = get(&reader, &map, "formula", DATUM_MAP);
    Datum approximation = get(&reader, &map, "approximation", DATUM_MAP);
    if (inputs && !str_is_one_of(str_of(inputs), "arguments text"))
        reader.fault = "inputs";
    if (reader.fault)
        return error_new(arena, ERROR_INPUT, remedy, "%s: `%s` is damaged", name, reader.fault);
    if (!grammar)
        TRY(read_grammar(arena, name, rules, &saved->grammar));
    return read_condition(arena, name, &formula, &approximation, saved);
}
