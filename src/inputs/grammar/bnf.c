// ISLa's BNF, read by recursive descent and written back. Beyond ISLa, it takes `+`, `*` and `?`,
// (groups), [options], {repetitions} and ranges such as "a".."z". Each becomes a rule of its own.
#include "inputs/grammar/builder.h"
#include "inputs/grammar/literal.h"
#include "text/encoding.h"

#include <string.h>

enum { DEEPEST_GROUP = 100, WIDEST_RANGE = 1024 };

static const char form[] = "a rule looks like: <name> ::= \"text\" <other> | \"\"";

typedef struct {
    GrammarBuilder *builder;
    Str rest; // never starts with a blank
    size_t line, depth;
    size_t ranges; // read so far
} Reader;

static void move_to(Reader *reader, Str rest) {
    rest = blanks_skip(rest);
    for (size_t i = 0; rest.size && i < reader->rest.size - rest.size; i++)
        reader->line += reader->rest.data[i] == '\n';
    reader->rest = rest;
}

static bool accept(Reader *reader, const char *token) {
    if (!str_starts_with(reader->rest, str_of(token)))
        return false;
    move_to(reader, str_from(reader->rest, strlen(token)));
    return true;
}

static bool is_at_one_of(const Reader *reader, const char *marks) {
    return reader->rest.size && reader->rest.data[0] && strchr(marks, reader->rest.data[0]);
}

static Error *expected(const Reader *reader, const char *what) {
    Str rest = reader->rest;
    Str line;
    if (!str_next(&rest, '\n', &line))
        return builder_error(reader->builder, reader->line, form, "expected %s, but the file ends",
                             what);
    return builder_error(reader->builder, reader->line, form, "expected %s at `%.*s`", what,
                         STR_ARG(str_head(line, 30)));
}

// BNF may have spaces within a name, which Fuzzing Book grammars may not.
static size_t name_size(Str text) {
    if (!str_starts_with(text, STR("<")))
        return 0;
    size_t at = 1;
    while (at < text.size && text.data[at] && !strchr("<>\n", text.data[at]))
        at++;
    return at > 1 && at < text.size && text.data[at] == '>' ? at + 1 : 0;
}

static bool is_at_definition(const Reader *reader) {
    size_t size = name_size(reader->rest);
    return size && str_starts_with(blanks_skip(str_from(reader->rest, size)), STR("::="));
}

static Error *read_string(Reader *reader, Str *text) {
    if (!is_at_one_of(reader, "\""))
        return expected(reader, "a string");
    Str rest = reader->rest;
    const char *fault = literal_read(reader->builder->arena, &rest, text);
    if (fault)
        return builder_error(reader->builder, reader->line,
                             "write a quote within a string as \\\", and a line end as \\n", "%s",
                             fault);
    move_to(reader, rest);
    return NULL;
}

static bool is_character(Str text, uint32_t *code) {
    return text.size && utf8_decode(text, code) == text.size;
}

static Error *read_range(Reader *reader, GrammarTerm *term) {
    GrammarBuilder *builder = reader->builder;
    size_t line = reader->line;
    Str last = {0};
    TRY(read_string(reader, &last));
    uint32_t low;
    uint32_t high;
    if (!is_character(term->text, &low) || !is_character(last, &high) || low > high ||
        high - low >= WIDEST_RANGE)
        return builder_error(builder, line, "write it as in \"a\"..\"z\"",
                             "a range runs upwards from one character to another, over at most %d",
                             WIDEST_RANGE);
    reader->ranges++;
    GrammarRule *rule = builder_imply(builder);
    for (uint32_t code = low; code <= high; code++) {
        Buffer text = {.arena = builder->arena};
        utf8_encode(&text, code);
        GrammarAlternative alternative = {0};
        builder_append(builder, &alternative, (GrammarTerm){.text = buffer_str(&text)});
        array_push(builder->arena, &rule->alternatives, alternative);
    }
    *term = (GrammarTerm){.rule = rule};
    return NULL;
}

static Error *read_choice(Reader *reader, GrammarRule *rule);

static Error *read_group(Reader *reader, GrammarTerm *term) {
    char opener = reader->rest.data[0];
    const char *closer = opener == '(' ? ")" : opener == '[' ? "]" : "}";
    if (++reader->depth > DEEPEST_GROUP)
        return builder_error(reader->builder, reader->line,
                             "move the inner part to a rule of its own",
                             "brackets are nested more than %d deep", DEEPEST_GROUP);
    move_to(reader, str_from(reader->rest, 1));
    GrammarRule *group = builder_imply(reader->builder);
    TRY(read_choice(reader, group));
    if (!accept(reader, closer))
        return expected(reader, format(reader->builder->arena, "`%s`", closer));
    reader->depth--;
    *term = (GrammarTerm){.rule = group};
    if (opener != '(')
        *term = builder_repeat(reader->builder, *term, opener == '[' ? '?' : '*');
    return NULL;
}

static Error *read_term(Reader *reader, GrammarTerm *term) {
    size_t size = name_size(reader->rest);
    if (size && !is_at_definition(reader)) {
        *term = builder_mention(reader->builder, str_slice(reader->rest, 0, size), reader->line);
        move_to(reader, str_from(reader->rest, size));
        return NULL;
    }
    if (is_at_one_of(reader, "([{"))
        return read_group(reader, term);
    if (!is_at_one_of(reader, "\""))
        return expected(reader, "a <nonterminal> or a \"string\"");
    TRY(read_string(reader, &term->text));
    return accept(reader, "..") ? read_range(reader, term) : NULL;
}

static Error *read_alternative(Reader *reader, GrammarAlternative *alternative) {
    do {
        GrammarTerm term = {0};
        TRY(read_term(reader, &term));
        while (is_at_one_of(reader, "+*?") && !builder_is_too_large(reader->builder)) {
            term = builder_repeat(reader->builder, term, reader->rest.data[0]);
            move_to(reader, str_from(reader->rest, 1));
        }
        builder_append(reader->builder, alternative, term);
        TRY(builder_check_size(reader->builder, reader->line));
    } while (reader->rest.size && !is_at_one_of(reader, "|;)]}") && !is_at_definition(reader));
    return NULL;
}

// A range that is a whole alternative gives its characters to the rule itself.
static bool dissolve_range(GrammarBuilder *builder, GrammarRule *rule,
                           GrammarAlternative alternative, bool is_range) {
    if (!is_range || alternative.count != 1 || !alternative.items[0].rule)
        return false;
    const GrammarRule *range = alternative.items[0].rule;
    array_append(builder->arena, &rule->alternatives, range->alternatives);
    builder->implied.count--;
    return true;
}

static Error *read_choice(Reader *reader, GrammarRule *rule) {
    GrammarBuilder *builder = reader->builder;
    do {
        GrammarAlternative alternative = {0};
        size_t implied = builder->implied.count;
        size_t ranges = reader->ranges;
        TRY(read_alternative(reader, &alternative));
        bool is_range = reader->ranges == ranges + 1 && builder->implied.count == implied + 1;
        if (!dissolve_range(builder, rule, alternative, is_range))
            array_push(builder->arena, &rule->alternatives, alternative);
    } while (accept(reader, "|"));
    return NULL;
}

Error *builder_read_bnf(GrammarBuilder *builder) {
    Reader reader = {.builder = builder, .rest = builder->source, .line = 1};
    move_to(&reader, reader.rest);
    while (reader.rest.size) {
        if (!is_at_definition(&reader))
            return expected(&reader, "`<name> ::=`");
        size_t size = name_size(reader.rest);
        GrammarRule *rule;
        TRY(builder_define(builder, str_slice(reader.rest, 0, size), reader.line, &rule));
        move_to(&reader, str_from(reader.rest, size));
        accept(&reader, "::=");
        TRY(read_choice(&reader, rule));
        accept(&reader, ";");
    }
    return NULL;
}

static void write_alternative(Buffer *out, const GrammarAlternative *alternative) {
    if (!alternative->count)
        buffer_add_string(out, " \"\"");
    array_each (term, alternative) {
        buffer_add_byte(out, ' ');
        if (term->rule)
            buffer_add_string(out, term->rule->name);
        else
            grammar_quote(out, term->text);
    }
}

Str grammar_write(Arena *arena, const Grammar *grammar) {
    Buffer out = {.arena = arena};
    array_each (rule, &grammar->rules) {
        buffer_format(&out, "%s ::=", (*rule)->name);
        array_each (alternative, &(*rule)->alternatives) {
            if (alternative != (*rule)->alternatives.items)
                buffer_add_string(&out, " |");
            write_alternative(&out, alternative);
        }
        buffer_add_byte(&out, '\n');
    }
    return buffer_str(&out);
}
