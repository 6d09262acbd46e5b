// A grammar from examples. Runs of tokens that stand in the same position are pooled, and a pool is
// described as the first of these that fits:
//
//   a record      all have the same glue in the same positions, so each position is a field
//   a list        some glue is a line end, a comma or the like, and the parts between are a pool
//   an expression operands with operators between them
//
// What is inside one kind of bracket is one pool at every depth, which makes its rule recursive.
#include "inputs/derive.h"
#include "inputs/grammar/sketch.h"
#include "inputs/grammar/tokens.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_RECORD = 48, MOST_CHECKED = 50, FEW_LITERALS = 12, MOST_LITERALS = 200 };

typedef Array(Tokens) Pool;

typedef struct {
    Sketch sketch;
    Values constants;
    const char *enclosing[sizeof OPENERS]; // by bracket: the rule that is being made for its inside
} Inferrer;

// The distinct texts that a rule lists. A zeroed one has none.
typedef struct {
    const char *body;
    Map seen;
} Choice;

static void choice_add(Sketch *sketch, Choice *choice, Str text) {
    if (choice->seen.count < MOST_LITERALS && map_add(sketch->arena, &choice->seen, text))
        sketch_or(sketch, &choice->body, sketch_quote(sketch, text));
}

// Its one text, or else a new rule.
static const char *choice_term(Sketch *sketch, const Choice *choice, const char *stem) {
    if (choice->seen.count == 1)
        return choice->body;
    Line *line = sketch_line(sketch, stem);
    line->body = choice->body;
    return line->name;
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
static bool is_ordinary(const Token *token) {
    if (token->kind != TOKEN_STRING)
        return is_identifier(token->text);
    for (size_t i = 1; i + 1 < token->text.size; i++)
        if (!isprint((uint8_t)token->text.data[i]) || strchr("\\'\"", token->text.data[i]))
            return false;
    return true;
}

// A column is the tokens that stand in one position in the examples. This adds alternatives for its
// numbers, if it has any.
static void column_add_numbers(Sketch *sketch, const char **body, Tokens column,
                               bool may_be_negative) {
    bool is_seen = false;
    bool has_point = false;
    bool is_padded = false;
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
        sketch_or(sketch, body,
                  has_point ? sketch_format(sketch, "@decimal")
                            : sketch_format(sketch, "@integer"));
        return;
    }
    const char *number =
        is_padded ? sketch_format(sketch, "@digits") : sketch_format(sketch, "@natural");
    if (has_point)
        number = sketch_format(sketch, "%s @fraction", number);
    sketch_or(sketch, body, number);
    if (may_be_negative)
        sketch_or(sketch, body, format(sketch->arena, "\"-\" %s", number));
}

// If the column has strings in this quote, or with "" words, adds alternatives for those that were
// seen, those among `constants`, and any other.
static void column_add_texts(Sketch *sketch, const char **body, Tokens column, const char *quote,
                             Values constants) {
    Choice known = {0};
    array_each (token, &column)
        if ((*quote ? token->kind == TOKEN_STRING && token->text.data[0] == *quote
                    : token->kind == TOKEN_WORD) &&
            (known.seen.count < FEW_LITERALS || !is_ordinary(token)))
            choice_add(sketch, &known, token->text);
    if (!known.body)
        return;
    size_t most = known.seen.count + FEW_LITERALS;
    array_each (constant, &constants)
        if (constant->kind == VALUE_TEXT && is_identifier(constant->text) &&
            known.seen.count < most)
            choice_add(
                sketch, &known,
                str_of(format(sketch->arena, "%s%.*s%s", quote, STR_ARG(constant->text), quote)));
    const char *mark = sketch_quote(sketch, str_of(quote));
    const char *term = choice_term(sketch, &known, *quote ? "known-string" : "known-word");
    // A word is often a keyword, and a subject rejects most others.
    for (int weight = *quote ? 1 : 2; weight--;)
        sketch_or(sketch, body, term);
    sketch_or(sketch, body,
              *quote ? sketch_format(sketch, "%s @phrase %s", mark, mark)
                     : sketch_format(sketch, "@identifier"));
}

static void pool_groups(Arena *arena, Tokens tokens, char opener, Pool *pool) {
    array_each (token, &tokens) {
        if (token->kind == TOKEN_GROUP && token->text.data[0] == opener)
            array_push(arena, pool, token->inside);
        pool_groups(arena, token->inside, opener, pool);
    }
}

static Pool insides_of(Arena *arena, Tokens groups) {
    Pool pool = {0};
    array_each (group, &groups)
        array_push(arena, &pool, group->inside);
    return pool;
}

static bool starts_alike(Pool pool) {
    Str first = {0};
    array_each (tokens, &pool) {
        size_t at = tokens->count && tokens->items[0].kind == TOKEN_GLUE;
        if (at >= tokens->count)
            continue;
        if (first.size && !str_equal(first, tokens->items[at].text))
            return false;
        first = tokens->items[at].text;
    }
    return true;
}

static void describe(Inferrer *inferrer, Line *line, Pool pool, bool is_list);

static void add_groups(Inferrer *inferrer, const char **body, Tokens column, size_t bracket) {
    static const char *const stems[] = {"content", "elements", "members", "tag"};
    Tokens groups = {0};
    array_each (token, &column)
        if (token->kind == TOKEN_GROUP && token->text.data[0] == OPENERS[bracket])
            array_push(inferrer->sketch.arena, &groups, *token);
    if (!groups.count)
        return;
    const char *inside = inferrer->enclosing[bracket];
    if (!inside) {
        Pool pool = {0};
        pool_groups(inferrer->sketch.arena, groups, OPENERS[bracket], &pool);
        Line *line = sketch_line(&inferrer->sketch, stems[bracket]);
        inside = line->name;
        // Objects within objects are other things, unless they start with the same key.
        if (OPENERS[bracket] != '{' || starts_alike(pool))
            inferrer->enclosing[bracket] = inside;
        else
            pool = insides_of(inferrer->sketch.arena, groups);
        describe(inferrer, line, pool, OPENERS[bracket] == '[');
        inferrer->enclosing[bracket] = NULL;
    }
    sketch_or(&inferrer->sketch, body,
              format(inferrer->sketch.arena, "\"%c\" %s \"%c\"", OPENERS[bracket], inside,
                     CLOSERS[bracket]));
}

static void describe_operands(Inferrer *inferrer, Line *line, Tokens column, bool may_be_negative) {
    Choice flags = {0};
    array_each (token, &column)
        if (token->kind == TOKEN_FLAG)
            choice_add(&inferrer->sketch, &flags, token->text);
    if (flags.body)
        line->body = choice_term(&inferrer->sketch, &flags, "flag");
    column_add_numbers(&inferrer->sketch, &line->body, column, may_be_negative);
    column_add_texts(&inferrer->sketch, &line->body, column, "", inferrer->constants);
    column_add_texts(&inferrer->sketch, &line->body, column, "\"", inferrer->constants);
    column_add_texts(&inferrer->sketch, &line->body, column, "'", inferrer->constants);
    for (size_t bracket = 0; bracket < strlen(OPENERS); bracket++)
        add_groups(inferrer, &line->body, column, bracket);
}

static bool is_glue_with(Tokens tokens, size_t at, const char *marks) {
    return at < tokens.count && tokens.items[at].kind == TOKEN_GLUE &&
           text_has_any(tokens.items[at].text, marks);
}

static bool is_record(Pool pool) {
    Tokens first = pool.items[0];
    array_each (tokens, &pool) {
        if (tokens->count != first.count || first.count > LONGEST_RECORD)
            return false;
        for (size_t i = 0; i < first.count; i++)
            if ((first.items[i].kind == TOKEN_GLUE || tokens->items[i].kind == TOKEN_GLUE) &&
                !str_equal(first.items[i].text, tokens->items[i].text))
                return false;
    }
    return true;
}

// Whether a position holds the name of what follows, the same in all examples.
static bool is_key(Pool pool, size_t at) {
    Tokens first = pool.items[0];
    if (at >= first.count || at + 2 >= first.count || first.items[at].kind == TOKEN_NUMBER ||
        first.items[at].kind == TOKEN_GROUP ||
        !(is_glue_with(first, at + 1, ":=") || first.items[at].kind == TOKEN_FLAG))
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
    Arena *arena = inferrer->sketch.arena;
    Tokens first = pool.items[0];
    Buffer body = {.arena = arena};
    for (size_t at = 0; at < first.count; at++) {
        if (first.items[at].kind == TOKEN_GLUE || is_key(pool, at)) {
            buffer_format(&body, " %s", sketch_quote(&inferrer->sketch, first.items[at].text));
            continue;
        }
        Tokens column = {0};
        array_each (tokens, &pool)
            array_push(arena, &column, tokens->items[at]);
        // The parts of a date, a time or a version have no sign.
        bool is_part = is_glue_with(first, at + 1, "-.:/") ||
                       (is_glue_with(first, at - 1, "-.:/") && !is_key(pool, at - 2));
        Line *field = sketch_line(&inferrer->sketch, stem_at(arena, pool, at));
        describe_operands(inferrer, field, column, !is_part);
        buffer_format(&body, " %s", field->name);
    }
    return buffer_str(&body).data;
}

static bool is_separator(const Token *token, char mark) {
    return token->kind == TOKEN_GLUE && text_has_any(token->text, (char[]){mark, 0}) &&
           (mark != ' ' || !str_trim(token->text).size);
}

static bool is_operator(const Token *token) {
    return token->kind == TOKEN_GLUE && text_has_any(token->text, "+-*/%^<>");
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

static const char *list_body(Inferrer *inferrer, const Line *line, Pool pool, char mark) {
    Arena *arena = inferrer->sketch.arena;
    Choice separators = {0};
    Pool parts = {0};
    array_each (tokens, &pool) {
        size_t start = 0;
        for (size_t at = 0; at <= tokens->count; at++) {
            if (at < tokens->count && !is_separator(&tokens->items[at], mark))
                continue;
            if (at < tokens->count)
                choice_add(&inferrer->sketch, &separators, tokens->items[at].text);
            array_push(arena, &parts, (Tokens){tokens->items + start, at - start});
            start = at + 1;
        }
    }
    Line *item = sketch_line(&inferrer->sketch, mark == '\n' ? "line" : "item");
    describe(inferrer, item, parts, false);
    return format(arena, "%s | %s %s %s", item->name, item->name,
                  choice_term(&inferrer->sketch, &separators, "separator"), line->name);
}

static bool is_mark(const Value *constant) {
    return constant->kind == VALUE_TEXT && constant->text.size == 1 &&
           ispunct((uint8_t)constant->text.data[0]) &&
           !text_has_any(constant->text, OPENERS CLOSERS);
}

// Where there is a sum or a product, there may be all four operations.
static void add_arithmetic(Inferrer *inferrer, Choice *operators) {
    static const char *const sets[][4] = {{"+", "*", "-", "/"}, {" + ", " * ", " - ", " / "}};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        if (map_get(&operators->seen, str_of(sets[i][0])) ||
            map_get(&operators->seen, str_of(sets[i][1])))
            for (size_t j = 0; j < COUNT_OF(sets[i]); j++)
                choice_add(&inferrer->sketch, operators, str_of(sets[i][j]));
}

static const char *expression_body(Inferrer *inferrer, Pool pool) {
    Sketch *sketch = &inferrer->sketch;
    Choice prefixes = {0};
    Choice operators = {0};
    Choice suffixes = {0};
    Choice lone = {0};
    Tokens operands = {0};
    choice_add(&inferrer->sketch, &prefixes, STR(""));
    choice_add(&inferrer->sketch, &suffixes, STR(""));
    array_each (tokens, &pool)
        for (size_t at = 0; at < tokens->count; at++) {
            const Token *token = &tokens->items[at];
            Choice *choice = tokens->count == 1        ? &lone
                             : at == 0                 ? &prefixes
                             : at + 1 == tokens->count ? &suffixes
                                                       : &operators;
            if (token->kind == TOKEN_GLUE)
                choice_add(&inferrer->sketch, choice, token->text);
            else
                array_push(sketch->arena, &operands, *token);
            if (token->kind != TOKEN_GLUE && at && token[-1].kind != TOKEN_GLUE)
                choice_add(&inferrer->sketch, &operators, STR(""));
        }
    if (!operands.count)
        return lone.body;
    add_arithmetic(inferrer, &operators);
    array_each (constant, &inferrer->constants)
        if (operators.body && is_mark(constant))
            choice_add(&inferrer->sketch, &operators, constant->text);
    Line *terms = operators.body ? sketch_line(sketch, "terms") : NULL;
    Line *operand = sketch_line(sketch, "operand");
    describe_operands(inferrer, operand, operands, true);
    if (terms)
        terms->body = format(sketch->arena, "%s | %s %s %s", operand->name, operand->name,
                             choice_term(&inferrer->sketch, &operators, "operator"), terms->name);
    const char *prefix = choice_term(&inferrer->sketch, &prefixes, "prefix");
    sketch_or(sketch, &lone.body,
              format(sketch->arena, "%s %s %s", prefix, (terms ? terms : operand)->name,
                     choice_term(&inferrer->sketch, &suffixes, "suffix")));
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

static void describe(Inferrer *inferrer, Line *line, Pool pool, bool is_list) {
    Pool filled = {0};
    array_each (tokens, &pool)
        if (tokens->count)
            array_push(inferrer->sketch.arena, &filled, *tokens);
    char mark = find_separator(filled);
    bool may_be_empty = is_list || filled.count < pool.count;
    if (!filled.count) {
        line->body = "\"\"";
    } else if (may_be_empty) {
        Line *some = sketch_line(&inferrer->sketch, mark ? "items" : "some");
        if (is_list && mark)
            some->body = list_body(inferrer, some, filled, mark);
        else
            describe(inferrer, some, filled, false);
        line->body = format(inferrer->sketch.arena, "\"\" | %s | %s", some->name, some->name);
    } else if (is_record(pool) && !is_arithmetic(pool)) {
        line->body = record_body(inferrer, pool);
    } else {
        line->body = mark ? list_body(inferrer, line, pool, mark) : expression_body(inferrer, pool);
    }
}

static const Grammar *infer(Arena *arena, Strs examples, Values constants) {
    Inferrer inferrer = {{arena}, constants};
    Line *start = sketch_line(&inferrer.sketch, "start");
    Line *input = sketch_line(&inferrer.sketch, "input");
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
    return sketch_finish(&inferrer.sketch);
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
    Sketch sketch = {arena, examples, .has_raw_controls = true};
    Line *start = sketch_line(&sketch, "start");
    Line *text = sketch_line(&sketch, "text");
    start->body = text->name;
    text->body = sketch_format(&sketch, "@characters");
    return sketch_finish(&sketch);
}
