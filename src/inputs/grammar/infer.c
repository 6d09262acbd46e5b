// A grammar from examples. Runs of tokens that stand in the same position are pooled, and a pool is
// described as the first of these that fits:
//
//   a record      all have the same delimiters in the same positions, so each position is a field
//   a list        some delimiter is a line end, a comma or the like, and the parts between are a
//   pool an expression operands with operators between them
//
// What is inside one kind of bracket is one pool at every depth, which makes its rule recursive.
#include "inputs/derive.h"
#include "inputs/grammar/bnf_writer.h"
#include "inputs/grammar/tokens.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_RECORD = 48, MOST_CHECKED = 50, FEW_LITERALS = 12, MOST_LITERALS = 200 };

typedef Array(ExampleTokens) Pool;

typedef struct {
    BnfWriter bnf;
    Values constants;
    const char *enclosing[sizeof OPENERS]; // by bracket: the rule that is being made for its inside
} Inferrer;

// The distinct texts that a rule lists. A zeroed one has none.
typedef struct {
    const char *body;
    Map seen;
} TextSet;

static void choice_add(BnfWriter *bnf, TextSet *choice, Str text) {
    if (choice->seen.count < MOST_LITERALS && map_add(bnf->arena, &choice->seen, text))
        bnf_or(bnf, &choice->body, bnf_quote(bnf, text));
}

// Its one text, or else a new rule.
static const char *choice_term(BnfWriter *bnf, const TextSet *choice, const char *stem) {
    if (choice->seen.count == 1)
        return choice->body;
    BnfRule *rule = bnf_rule(bnf, stem);
    rule->body = choice->body;
    return rule->name;
}

static bool text_has_any(Str text, const char *marks) {
    for (; *marks; marks++)
        if (memchr(text.data, *marks, text.size))
            return true;
    return false;
}

static bool is_identifier(Str text) {
    for (size_t i = 0; i < text.size; i++)
        if (!isalpha((uint8_t)text.data[i]) &&
            !(i && (isdigit((uint8_t)text.data[i]) || text.data[i] == '_')))
            return false;
    return text.size > 0;
}

// Whether the common rules take a word or a string, so that it need not be listed.
static bool is_ordinary(const ExampleToken *token) {
    if (token->kind != TOKEN_STRING)
        return is_identifier(token->text);
    for (size_t i = 1; i + 1 < token->text.size; i++)
        if (!isprint((uint8_t)token->text.data[i]) || strchr("\\'\"", token->text.data[i]))
            return false;
    return true;
}

// A column is the tokens that stand in one position in the examples. This adds alternatives for its
// numbers, if it has any.
static void column_add_numbers(BnfWriter *bnf, const char **body, ExampleTokens column,
                               bool may_be_negative, Values constants) {
    bool is_seen = false;
    bool has_point = false;
    bool is_padded = false;
    // Code that looks for zeros in text takes digits as text.
    array_each (constant, &constants)
        is_padded |= constant->kind == VALUE_TEXT && str_is_one_of(constant->text, "0 00 000");
    array_each (token, &column) {
        if (token->kind != TOKEN_NUMBER)
            continue;
        bool is_negative = token->text.data[0] == '-';
        Str digits = str_from(token->text, is_negative);
        is_seen = true;
        may_be_negative |= is_negative;
        has_point |= text_has_any(digits, ".");
        is_padded |=
            digits.data[0] == '0' && (digits.size > 1 ? digits.data[1] != '.' : is_negative);
    }
    if (!is_seen)
        return;
    if (may_be_negative && !is_padded) {
        bnf_or(bnf, body, has_point ? bnf_format(bnf, "@decimal") : bnf_format(bnf, "@integer"));
        return;
    }
    const char *number = is_padded ? bnf_format(bnf, "@digits") : bnf_format(bnf, "@natural");
    if (has_point)
        number = bnf_format(bnf, "%s @fraction", number);
    bnf_or(bnf, body, number);
    if (may_be_negative)
        bnf_or(bnf, body, format(bnf->arena, "\"-\" %s", number));
}

// If the column has strings in this quote, or with "" words, adds alternatives for those that were
// seen, those among `constants`, and any other.
static void column_add_texts(BnfWriter *bnf, const char **body, ExampleTokens column,
                             const char *quote, Values constants) {
    TextSet known = {0};
    array_each (token, &column)
        if ((*quote ? token->kind == TOKEN_STRING && token->text.data[0] == *quote
                    : token->kind == TOKEN_WORD) &&
            (known.seen.count < FEW_LITERALS || !is_ordinary(token)))
            choice_add(bnf, &known, token->text);
    if (!known.body)
        return;
    size_t most = known.seen.count + FEW_LITERALS;
    array_each (constant, &constants)
        if (constant->kind == VALUE_TEXT && is_identifier(constant->text) &&
            known.seen.count < most)
            choice_add(
                bnf, &known,
                str_of(format(bnf->arena, "%s%.*s%s", quote, STR_ARG(constant->text), quote)));
    const char *mark = bnf_quote(bnf, str_of(quote));
    const char *term = choice_term(bnf, &known, *quote ? "known-string" : "known-word");
    // A word is often a keyword, and a subject rejects most others.
    for (int weight = *quote ? 1 : 2; weight--;)
        bnf_or(bnf, body, term);
    bnf_or(bnf, body,
           *quote ? bnf_format(bnf, "%s @phrase %s", mark, mark) : bnf_format(bnf, "@identifier"));
}

static void pool_groups(Arena *arena, ExampleTokens tokens, char opener, Pool *pool) {
    array_each (token, &tokens) {
        if (token->kind == TOKEN_GROUP && token->text.data[0] == opener)
            array_push(arena, pool, token->inside);
        pool_groups(arena, token->inside, opener, pool);
    }
}

static Pool insides_of(Arena *arena, ExampleTokens groups) {
    Pool pool = {0};
    array_each (group, &groups)
        array_push(arena, &pool, group->inside);
    return pool;
}

static bool starts_alike(Pool pool) {
    Str first = {0};
    array_each (tokens, &pool) {
        size_t at = tokens->count && tokens->items[0].kind == TOKEN_DELIMITER;
        if (at >= tokens->count)
            continue;
        if (first.size && !str_equal(first, tokens->items[at].text))
            return false;
        first = tokens->items[at].text;
    }
    return true;
}

static void describe(Inferrer *inferrer, BnfRule *rule, Pool pool, bool is_list);

static void add_groups(Inferrer *inferrer, const char **body, ExampleTokens column,
                       size_t bracket) {
    static const char *const stems[] = {"content", "elements", "members", "tag"};
    ExampleTokens groups = {0};
    array_each (token, &column)
        if (token->kind == TOKEN_GROUP && token->text.data[0] == OPENERS[bracket])
            array_push(inferrer->bnf.arena, &groups, *token);
    if (!groups.count)
        return;
    const char *inside = inferrer->enclosing[bracket];
    if (!inside) {
        Pool pool = {0};
        pool_groups(inferrer->bnf.arena, groups, OPENERS[bracket], &pool);
        BnfRule *rule = bnf_rule(&inferrer->bnf, stems[bracket]);
        inside = rule->name;
        // Objects within objects are other things, unless they start with the same key.
        if (OPENERS[bracket] != '{' || starts_alike(pool))
            inferrer->enclosing[bracket] = inside;
        else
            pool = insides_of(inferrer->bnf.arena, groups);
        describe(inferrer, rule, pool, OPENERS[bracket] == '[');
        inferrer->enclosing[bracket] = NULL;
    }
    bnf_or(&inferrer->bnf, body,
           format(inferrer->bnf.arena, "\"%c\" %s \"%c\"", OPENERS[bracket], inside,
                  CLOSERS[bracket]));
}

static void describe_operands(Inferrer *inferrer, BnfRule *rule, ExampleTokens column,
                              bool may_be_negative) {
    TextSet flags = {0};
    array_each (token, &column)
        if (token->kind == TOKEN_FLAG)
            choice_add(&inferrer->bnf, &flags, token->text);
    if (flags.body)
        rule->body = choice_term(&inferrer->bnf, &flags, "flag");
    column_add_numbers(&inferrer->bnf, &rule->body, column, may_be_negative, inferrer->constants);
    column_add_texts(&inferrer->bnf, &rule->body, column, "", inferrer->constants);
    column_add_texts(&inferrer->bnf, &rule->body, column, "\"", inferrer->constants);
    column_add_texts(&inferrer->bnf, &rule->body, column, "'", inferrer->constants);
    for (size_t bracket = 0; bracket < strlen(OPENERS); bracket++)
        add_groups(inferrer, &rule->body, column, bracket);
}

static bool is_delimiter_with(ExampleTokens tokens, size_t at, const char *marks) {
    return at < tokens.count && tokens.items[at].kind == TOKEN_DELIMITER &&
           text_has_any(tokens.items[at].text, marks);
}

static bool is_record(Pool pool) {
    ExampleTokens first = pool.items[0];
    array_each (tokens, &pool) {
        if (tokens->count != first.count || first.count > LONGEST_RECORD)
            return false;
        for (size_t i = 0; i < first.count; i++)
            if ((first.items[i].kind == TOKEN_DELIMITER ||
                 tokens->items[i].kind == TOKEN_DELIMITER) &&
                !str_equal(first.items[i].text, tokens->items[i].text))
                return false;
    }
    return true;
}

// Whether a position holds the name of what follows, the same in all examples.
static bool is_key(Pool pool, size_t at) {
    ExampleTokens first = pool.items[0];
    if (at >= first.count || at + 2 >= first.count || first.items[at].kind == TOKEN_NUMBER ||
        first.items[at].kind == TOKEN_GROUP ||
        !(is_delimiter_with(first, at + 1, ":=") || first.items[at].kind == TOKEN_FLAG))
        return false;
    array_each (tokens, &pool)
        if (!str_equal(tokens->items[at].text, first.items[at].text))
            return false;
    return true;
}

static const char *stem_at(Arena *arena, Pool pool, size_t at) {
    static const char *const stems[] = {"number", "word", "option", "string", "group"};
    if (at < 2 || !is_key(pool, at - 2))
        return stems[pool.items[0].items[at].kind];
    Str key = pool.items[0].items[at - 2].text;
    if (text_has_any(key, "\"'"))
        key = str_slice(key, 1, key.size - 1);
    while (str_starts_with(key, STR("-")))
        key = str_from(key, 1);
    return grammar_field_name(arena, str_terminated(arena, key));
}

static const char *record_body(Inferrer *inferrer, Pool pool) {
    Arena *arena = inferrer->bnf.arena;
    ExampleTokens first = pool.items[0];
    Buffer body = {.arena = arena};
    for (size_t at = 0; at < first.count; at++) {
        if (first.items[at].kind == TOKEN_DELIMITER || is_key(pool, at)) {
            buffer_format(&body, " %s", bnf_quote(&inferrer->bnf, first.items[at].text));
            continue;
        }
        ExampleTokens column = {0};
        array_each (tokens, &pool)
            array_push(arena, &column, tokens->items[at]);
        // The parts of a date, a time or a version have no sign.
        bool is_part = is_delimiter_with(first, at + 1, "-.:/") ||
                       (is_delimiter_with(first, at - 1, "-.:/") && !is_key(pool, at - 2));
        BnfRule *field = bnf_rule(&inferrer->bnf, stem_at(arena, pool, at));
        describe_operands(inferrer, field, column, !is_part);
        buffer_format(&body, " %s", field->name);
    }
    return buffer_str(&body).data;
}

static bool is_separator(const ExampleToken *token, char mark) {
    return token->kind == TOKEN_DELIMITER && text_has_any(token->text, (char[]){mark, 0}) &&
           (mark != ' ' || !str_trim(token->text).size);
}

static bool is_operator(const ExampleToken *token) {
    return token->kind == TOKEN_DELIMITER && text_has_any(token->text, "+-*/%^<>");
}

// The outermost mark that parts items, or 0. A space does so only where no operator has one.
static char find_separator(Pool pool) {
    for (const char *mark = "\n;&,\t "; *mark; mark++) {
        bool is_found = false;
        array_each (tokens, &pool)
            array_each (token, tokens) {
                is_found |= is_separator(token, *mark);
                if (*mark == ' ' && is_operator(token) && text_has_any(token->text, " "))
                    return 0;
            }
        if (is_found)
            return *mark;
    }
    return 0;
}

static const char *list_body(Inferrer *inferrer, const BnfRule *rule, Pool pool, char mark) {
    Arena *arena = inferrer->bnf.arena;
    TextSet separators = {0};
    Pool parts = {0};
    array_each (tokens, &pool) {
        size_t start = 0;
        for (size_t at = 0; at <= tokens->count; at++) {
            if (at < tokens->count && !is_separator(&tokens->items[at], mark))
                continue;
            if (at < tokens->count)
                choice_add(&inferrer->bnf, &separators, tokens->items[at].text);
            array_push(arena, &parts, (ExampleTokens){tokens->items + start, at - start});
            start = at + 1;
        }
    }
    BnfRule *item = bnf_rule(&inferrer->bnf, mark == '\n' ? "line" : "item");
    describe(inferrer, item, parts, false);
    return format(arena, "%s | %s %s %s", item->name, item->name,
                  choice_term(&inferrer->bnf, &separators, "separator"), rule->name);
}

static bool is_mark(const Value *constant) {
    return constant->kind == VALUE_TEXT && constant->text.size == 1 &&
           ispunct((uint8_t)constant->text.data[0]) &&
           !text_has_any(constant->text, OPENERS CLOSERS);
}

// Where there is a sum or a product, there may be all four operations.
static void add_arithmetic(Inferrer *inferrer, TextSet *operators) {
    static const char *const sets[][4] = {{"+", "*", "-", "/"}, {" + ", " * ", " - ", " / "}};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        if (map_get(&operators->seen, str_of(sets[i][0])) ||
            map_get(&operators->seen, str_of(sets[i][1])))
            for (size_t j = 0; j < COUNT_OF(sets[i]); j++)
                choice_add(&inferrer->bnf, operators, str_of(sets[i][j]));
}

static const char *expression_body(Inferrer *inferrer, Pool pool) {
    BnfWriter *bnf = &inferrer->bnf;
    TextSet prefixes = {0};
    TextSet operators = {0};
    TextSet suffixes = {0};
    TextSet lone = {0};
    ExampleTokens operands = {0};
    choice_add(&inferrer->bnf, &prefixes, STR(""));
    choice_add(&inferrer->bnf, &suffixes, STR(""));
    array_each (tokens, &pool)
        for (size_t at = 0; at < tokens->count; at++) {
            const ExampleToken *token = &tokens->items[at];
            TextSet *choice = tokens->count == 1        ? &lone
                              : at == 0                 ? &prefixes
                              : at + 1 == tokens->count ? &suffixes
                                                        : &operators;
            if (token->kind == TOKEN_DELIMITER)
                choice_add(&inferrer->bnf, choice, token->text);
            else
                array_push(bnf->arena, &operands, *token);
            if (token->kind != TOKEN_DELIMITER && at && token[-1].kind != TOKEN_DELIMITER)
                choice_add(&inferrer->bnf, &operators, STR(""));
        }
    if (!operands.count)
        return lone.body;
    add_arithmetic(inferrer, &operators);
    array_each (constant, &inferrer->constants)
        if (operators.body && is_mark(constant))
            choice_add(&inferrer->bnf, &operators, constant->text);
    BnfRule *terms = operators.body ? bnf_rule(bnf, "terms") : NULL;
    BnfRule *operand = bnf_rule(bnf, "operand");
    describe_operands(inferrer, operand, operands, true);
    if (terms)
        terms->body = format(bnf->arena, "%s | %s %s %s", operand->name, operand->name,
                             choice_term(&inferrer->bnf, &operators, "operator"), terms->name);
    const char *prefix = choice_term(&inferrer->bnf, &prefixes, "prefix");
    bnf_or(bnf, &lone.body,
           format(bnf->arena, "%s %s %s", prefix, (terms ? terms : operand)->name,
                  choice_term(&inferrer->bnf, &suffixes, "suffix")));
    return lone.body;
}

// Arithmetic, whose length varies even where the examples' does not.
static bool is_arithmetic(Pool pool) {
    array_each (tokens, &pool)
        for (size_t at = 1; at + 1 < tokens->count; at++)
            if (is_operator(&tokens->items[at]) && text_has_any(tokens->items[at].text, " +*"))
                return true;
    return false;
}

static void describe(Inferrer *inferrer, BnfRule *rule, Pool pool, bool is_list) {
    Pool filled = {0};
    array_each (tokens, &pool)
        if (tokens->count)
            array_push(inferrer->bnf.arena, &filled, *tokens);
    char mark = find_separator(filled);
    bool may_be_empty = is_list || filled.count < pool.count;
    if (!filled.count) {
        rule->body = "\"\"";
    } else if (may_be_empty) {
        BnfRule *some = bnf_rule(&inferrer->bnf, mark ? "items" : "some");
        if (is_list && mark)
            some->body = list_body(inferrer, some, filled, mark);
        else
            describe(inferrer, some, filled, false);
        rule->body = format(inferrer->bnf.arena, "\"\" | %s | %s", some->name, some->name);
    } else if (is_record(pool) && !is_arithmetic(pool)) {
        rule->body = record_body(inferrer, pool);
    } else {
        rule->body = mark ? list_body(inferrer, rule, pool, mark) : expression_body(inferrer, pool);
    }
}

static const Grammar *infer(Arena *arena, Strs examples, Values constants) {
    Inferrer inferrer = {{arena}, constants};
    BnfRule *start = bnf_rule(&inferrer.bnf, "start");
    BnfRule *input = bnf_rule(&inferrer.bnf, "input");
    start->body = input->name;
    Pool pool = {0};
    array_each (example, &examples)
        array_push(arena, &pool, tokens_of(arena, *example));
    // In arithmetic, round brackets hold what the whole input does.
    if (is_arithmetic(pool) && !find_separator(pool)) {
        inferrer.enclosing[0] = input->name;
        for (size_t i = 0; i < examples.count; i++)
            pool_groups(arena, pool.items[i], OPENERS[0], &pool);
    }
    describe(&inferrer, input, pool, false);
    return bnf_finish(&inferrer.bnf);
}

static bool takes_all(const Grammar *grammar, Strs examples) {
    Arena *scratch = arena_new();
    bool takes = true;
    for (size_t i = 0; takes && i < MIN(examples.count, MOST_CHECKED); i++) {
        takes = grammar_parse(grammar, scratch, examples.items[i], NULL) != NULL;
        arena_reset(scratch);
    }
    arena_free(scratch);
    return takes;
}

const Grammar *grammar_infer(Arena *arena, Strs examples, Values constants) {
    bool has_text = false;
    array_each (example, &examples)
        has_text |= example->size > 0;
    const Grammar *grammar = has_text ? infer(arena, examples, constants) : NULL;
    if (grammar && takes_all(grammar, examples))
        return grammar;
    BnfWriter bnf = {arena, examples, .has_raw_controls = true};
    BnfRule *start = bnf_rule(&bnf, "start");
    BnfRule *text = bnf_rule(&bnf, "text");
    start->body = text->name;
    text->body = bnf_format(&bnf, "@characters");
    return bnf_finish(&bnf);
}
