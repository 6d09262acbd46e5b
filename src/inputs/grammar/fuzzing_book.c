// The Fuzzing Book's grammars, as JSON: {"<rule>": ["text<other>", ...]}.
//
// The book has two dialects that look alike. In one, `<digit>+` ends in a plus sign; in the other
// it is a repetition. The key "ebnf" chooses. Without it, the marks are operators only if one of
// them ends an alternative and no other alternative of that rule suggests that it is text.
#include "base/json.h"
#include "inputs/grammar/builder.h"
#include "inputs/grammar/literal.h"

#include <string.h>

static const char form[] = "a grammar in JSON looks like: {\"<start>\": [\"a\", \"b<start>\"]}";

typedef struct {
    Str name;
    size_t line;
    Strs alternatives;
} BookEntry;

// The outer object is read by hand, since json-c keeps neither lines nor repeated keys.
typedef struct {
    GrammarBuilder *builder;
    Str rest;
    size_t line;
    Array(BookEntry) entries;
    bool has_dialect, is_extended;
} Reader;

static void advance(Reader *reader, size_t size) {
    Str rest = str_trim(str_from(reader->rest, size));
    for (const char *at = reader->rest.data; rest.size && at < rest.data; at++)
        reader->line += *at == '\n';
    reader->rest = rest;
}

static bool accept(Reader *reader, char mark) {
    if (!reader->rest.size || reader->rest.data[0] != mark)
        return false;
    advance(reader, 1);
    return true;
}

static Error *expected(const Reader *reader, const char *what) {
    return builder_error(reader->builder, reader->line, form, "expected %s", what);
}

static Error *read_value(Reader *reader, Json **value) {
    size_t size;
    const char *fault = json_read_first(reader->builder->arena, reader->rest, value, &size);
    advance(reader, size);
    return fault ? builder_error(reader->builder, reader->line, form, "this is not JSON: %s", fault)
                 : NULL;
}

static bool take_alternatives(Arena *arena, Json *list, Strs *alternatives) {
    Jsons items = json_get_items(list, "");
    array_each (item, &items) {
        // The book pairs an alternative with options, such as its probability.
        Str text = json_get_bytes(json_is_list(*item, "") ? json_get_first(*item, "") : *item, "");
        if (!text.data)
            return false;
        array_push(arena, alternatives, text);
    }
    return alternatives->count > 0;
}

static Error *take_entry(Reader *reader, BookEntry entry, Json *value) {
    GrammarBuilder *builder = reader->builder;
    if (str_is(entry.name, "ebnf") && json_is_flag(value, "")) {
        reader->has_dialect = true;
        reader->is_extended = json_get_flag(value, "");
        return NULL;
    }
    if (!entry.name.size || nonterminal_size(entry.name) != entry.name.size)
        return builder_error(builder, entry.line, form, "`%.*s` is not a name in angle brackets",
                             STR_ARG(entry.name));
    if (!take_alternatives(builder->arena, value, &entry.alternatives))
        return builder_error(builder, entry.line, form, "%.*s needs a list of one or more strings",
                             STR_ARG(entry.name));
    array_push(builder->arena, &reader->entries, entry);
    return NULL;
}

static Error *read_entry(Reader *reader) {
    BookEntry entry = {.line = reader->line};
    Json *value;
    TRY(read_value(reader, &value));
    entry.name = json_get_bytes(value, "");
    if (!entry.name.data || !accept(reader, ':'))
        return expected(reader, "a rule's name in quotes, and a colon");
    TRY(read_value(reader, &value));
    return take_entry(reader, entry, value);
}

static bool is_mark_at(Str text, size_t at) {
    return at < text.size && text.data[at] && strchr("+*?", text.data[at]);
}

static bool ends_in_operator(const BookEntry *entry, const Str *alternative) {
    Str text = *alternative;
    if (text.size < 4 || !is_mark_at(text, text.size - 1) ||
        (text.data[text.size - 2] != '>' && text.data[text.size - 2] != ')'))
        return false;
    Str operand = str_slice(text, 0, text.size - 1);
    array_each (other, &entry->alternatives)
        if (other != alternative && other->size <= text.size && str_starts_with(*other, operand))
            return false;
    return true;
}

static void guess_dialect(Reader *reader) {
    array_each (entry, &reader->entries)
        array_each (alternative, &entry->alternatives)
            if (ends_in_operator(entry, alternative)) {
                reader->is_extended = true;
                reader->builder->note = format(
                    reader->builder->arena,
                    "%s:%zu: `+`, `*` and `?` are read as operators, as in `%.*s`; add \"ebnf\": "
                    "false if they are text, or true to confirm",
                    reader->builder->file, entry->line, STR_ARG(*alternative));
                return;
            }
}

// The size of "(...)" at the start of `text`, if a mark follows. As in the book, it holds no other
// round bracket.
static size_t group_size(Str text) {
    if (!str_starts_with(text, STR("(")))
        return 0;
    size_t at = 1;
    while (at < text.size && text.data[at] != '(' && text.data[at] != ')')
        at++;
    return is_mark_at(text, at + 1) && text.data[at] == ')' ? at + 1 : 0;
}

static GrammarAlternative split_terms(const Reader *reader, Str text, size_t line) {
    GrammarBuilder *builder = reader->builder;
    GrammarAlternative terms = {0};
    size_t literal = 0;
    for (size_t at = 0; at < text.size && !builder_is_too_large(builder);) {
        Str rest = str_from(text, at);
        size_t name = nonterminal_size(rest);
        size_t group = reader->is_extended ? group_size(rest) : 0;
        if (!name && !group) {
            at++;
            continue;
        }
        builder_append(builder, &terms, (GrammarTerm){.text = str_slice(text, literal, at)});
        GrammarTerm term;
        if (name) {
            term = builder_mention(builder, str_slice(rest, 0, name), line);
        } else {
            GrammarRule *rule = builder_imply(builder);
            array_push(builder->arena, &rule->alternatives,
                       split_terms(reader, str_slice(rest, 1, group - 1), line));
            term = (GrammarTerm){.rule = rule};
        }
        at += name + group;
        if (reader->is_extended && is_mark_at(text, at))
            term = builder_repeat(builder, term, text.data[at++]);
        builder_append(builder, &terms, term);
        literal = at;
    }
    builder_append(builder, &terms, (GrammarTerm){.text = str_from(text, literal)});
    return terms;
}

Error *builder_read_json(GrammarBuilder *builder) {
    Reader reader = {.builder = builder, .rest = builder->source, .line = 1};
    advance(&reader, 0);
    accept(&reader, '{');
    while (!accept(&reader, '}')) {
        TRY(read_entry(&reader));
        if (!accept(&reader, ',') && !str_starts_with(reader.rest, STR("}")))
            return expected(&reader, "`,` or `}` after a rule");
    }
    if (reader.rest.size)
        return expected(&reader, "nothing after the closing `}`");
    if (!reader.has_dialect)
        guess_dialect(&reader);
    array_each (entry, &reader.entries) {
        GrammarRule *rule;
        TRY(builder_define(builder, entry->name, entry->line, &rule));
        array_each (text, &entry->alternatives)
            array_push(builder->arena, &rule->alternatives,
                       split_terms(&reader, *text, entry->line));
        TRY(builder_check_size(builder, entry->line));
    }
    return NULL;
}
