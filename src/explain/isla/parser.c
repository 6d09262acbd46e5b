// ISLa's formulas and SMT-LIB's terms as one language of expressions, read by precedence climbing.
// Sorts tell the two apart. A quantifier binds as tightly as `not`, as it does in ISLa.
#include "explain/isla/scope.h"
#include "explain/isla/value.h"

enum { DEEPEST = 200, LARGEST = 20000 };

static const char manual[] = "docs/grammars.md lists what a constraint may hold";

typedef struct {
    const IslaSource *source;
    Arena *arena;
    IslaScope scope;
    const IslaLexeme *next;
    size_t depth, numeric_depth;
} Parser;

static bool is(const IslaLexeme *lexeme, const char *text) {
    return str_is(lexeme->text, text);
}

static bool accept(Parser *parser, const char *text) {
    bool is_there = is(parser->next, text);
    parser->next += is_there;
    return is_there;
}

static Error *expected(const Parser *parser, const char *what) {
    Str at = parser->next->text;
    return isla_error(parser->source, at, manual, "expected %s, not %s", what,
                      at.size ? format(parser->arena, "`%.*s`", STR_ARG(at)) : "the end");
}

static Error *expect(Parser *parser, const char *text) {
    return accept(parser, text) ? NULL : expected(parser, format(parser->arena, "`%s`", text));
}

static Error *too_large(const Parser *parser) {
    return isla_error(parser->source, parser->next->text, "simplify the constraint",
                      "darn takes at most %d levels and %d parts in a constraint", DEEPEST,
                      LARGEST);
}

static Error *apply(Parser *parser, const IslaLexeme *name, IslaClauses arguments,
                    const IslaClause **call) {
    if (arguments.count > LARGEST / 20)
        return too_large(parser);
    const char *fault =
        clause_apply(parser->arena, parser->scope.grammar, name->function, arguments, call);
    if (fault)
        return isla_error(parser->source, name->text, manual, "%s", fault);
    return (*call)->size > LARGEST || (*call)->depth > DEEPEST ? too_large(parser) : NULL;
}

static Error *unsupported(const Parser *parser, const IslaLexeme *name) {
    return isla_error(parser->source, name->text, manual, "darn does not support `%.*s`",
                      STR_ARG(name->text));
}

static Error *read_expression(Parser *parser, int precedence, const IslaClause **clause);
static Error *read_primary(Parser *parser, const IslaClause **clause);

static Error *read_condition(Parser *parser, int precedence, const IslaClause **clause) {
    Str at = parser->next->text;
    TRY(read_expression(parser, precedence, clause));
    if ((*clause)->sort == SORT_BOOLEAN)
        return NULL;
    return isla_error(parser->source, at, "compare it with something",
                      "expected a condition, but this is a value");
}

// The words of SMT-LIB and of the predicates are not reserved.
static bool is_name(const IslaLexeme *lexeme) {
    return lexeme->kind == LEXEME_NAME ||
           (lexeme->function && lexeme->function->operation >= IS_BEFORE);
}

static Error *read_variable(Parser *parser, const IslaVariable **variable) {
    const IslaLexeme *base = parser->next;
    if (!is_name(base) && base->kind != LEXEME_NONTERMINAL)
        return expected(parser, "a variable, a nonterminal, a string or a number");
    parser->next++;
    TRY(scope_find(&parser->scope, base, is(parser->next, ".") || is(parser->next, ".."),
                   variable));
    while (is(parser->next, ".") || is(parser->next, "..")) {
        size_t index = is(parser->next++, ".");
        const IslaLexeme *step = parser->next;
        if (step->kind != LEXEME_NONTERMINAL)
            return expected(parser, "a nonterminal");
        parser->next++;
        if (index && accept(parser, "[")) {
            IslaInteger number;
            if (!integer_read(parser->next->text, &number) || number < 1 || number > LARGEST)
                return expected(parser, "a position, counted from 1");
            index = (size_t)number;
            parser->next++;
            TRY(expect(parser, "]"));
        }
        TRY(scope_step(&parser->scope, step, index, variable));
    }
    return NULL;
}

static Error *read_numeric_binder(Parser *parser, IslaBinder **binder) {
    if (!is_name(parser->next))
        return expected(parser, "a name");
    if (parser->numeric_depth == MOST_NUMERIC)
        return isla_error(parser->source, parser->next->text, "simplify the constraint",
                          "darn does not support more than %d nested `int` quantifiers",
                          MOST_NUMERIC);
    *binder = scope_binder(&parser->scope, NULL, NULL);
    (*binder)->numeric_depth = parser->numeric_depth++;
    scope_name(&parser->scope, parser->next++->text, (*binder)->variable);
    return NULL;
}

static Error *read_tree_binder(Parser *parser, IslaBinder **binder) {
    if (parser->next->kind != LEXEME_NONTERMINAL)
        return expected(parser, "a nonterminal or `int`");
    Str name = parser->next++->text;
    const GrammarRule *rule;
    TRY(scope_rule(&parser->scope, name, name, &rule));
    if (is_name(parser->next) && !is(parser->next, "in"))
        name = parser->next++->text;
    const IslaLexeme *pattern = accept(parser, "=") ? parser->next : NULL;
    if (pattern && pattern->kind != LEXEME_STRING)
        return expected(parser, "a match expression in quotes");
    parser->next += pattern != NULL;
    const IslaVariable *within = parser->scope.whole;
    if (accept(parser, "in"))
        TRY(read_variable(parser, &within));
    if (!within->rule)
        return isla_error(parser->source, parser->next[-1].text, manual,
                          "`in` needs a tree, not an integer");
    *binder = scope_binder(&parser->scope, rule, within);
    scope_name(&parser->scope, name, (*binder)->variable);
    return pattern ? scope_pattern(&parser->scope, pattern, *binder) : NULL;
}

static Error *read_quantifier(Parser *parser, const IslaClause **clause) {
    IslaOperation quantifier = is(parser->next++, "forall") ? IS_FORALL : IS_EXISTS;
    size_t names = parser->scope.named.count;
    size_t numeric_depth = parser->numeric_depth;
    IslaBinder *binder = NULL;
    TRY(accept(parser, "int") ? read_numeric_binder(parser, &binder)
                              : read_tree_binder(parser, &binder));
    TRY(expect(parser, ":"));
    TRY(read_condition(parser, PRECEDENCE_COMPARISON, clause));
    parser->scope.named.count = names;
    parser->numeric_depth = numeric_depth;
    *clause = clause_quantify(parser->arena, quantifier, binder,
                              scope_close(&parser->scope, binder, *clause));
    return NULL;
}

// Up to and with the closing bracket of an S-expression.
static Error *read_operands(Parser *parser, IslaClauses *operands) {
    while (!accept(parser, ")")) {
        const IslaClause *operand;
        if (parser->next->kind == LEXEME_END)
            return expected(parser, "`)`");
        TRY(read_primary(parser, &operand));
        array_push(parser->arena, operands, operand);
    }
    return NULL;
}

// As in `((_ re.loop 1 3) r)`, from the name on.
static Error *read_indexed(Parser *parser, const IslaClause **clause) {
    const IslaLexeme *name = parser->next;
    if (!name->function || name->function->operation != IS_RE_LOOP)
        return unsupported(parser, name);
    parser->next++;
    IslaClauses bounds = {0};
    IslaClauses arguments = {0};
    TRY(read_operands(parser, &bounds));
    TRY(read_operands(parser, &arguments));
    if (bounds.count == 1 && is(name, "re.^"))
        array_push(parser->arena, &bounds, bounds.items[0]);
    array_append(parser->arena, &arguments, bounds);
    return apply(parser, name, arguments, clause);
}

// `(f x)` and `(f (g x))` are S-expressions; `(f(x) > 1)` and `(not a or b)` are brackets.
static bool starts_s_expression(const IslaLexeme *head) {
    const IslaFunction *function = head->function;
    if (!function || !*function->sorts || function->operation == IS_NOT ||
        function->operation >= IS_BEFORE)
        return false;
    return function->precedence || !is(&head[1], "(") || head[1].follows_blank;
}

static Error *read_bracket(Parser *parser, const IslaClause **clause) {
    const IslaLexeme *head = parser->next;
    if (is(head, "(") && is(&head[1], "_")) {
        parser->next += 2;
        return read_indexed(parser, clause);
    }
    bool has_operand =
        head[1].kind != LEXEME_MARK && !(head[1].function && head[1].function->precedence);
    if (head->kind == LEXEME_NAME && !is(head, "forall") && !is(head, "exists") &&
        (has_operand || is(&head[1], "(")) && head[1].kind != LEXEME_END)
        return unsupported(parser, head);
    if (!starts_s_expression(head)) {
        TRY(read_expression(parser, 1, clause));
        return expect(parser, ")");
    }
    parser->next++;
    IslaClauses operands = {0};
    TRY(read_operands(parser, &operands));
    return apply(parser, head, operands, clause);
}

static Error *read_call(Parser *parser, const IslaClause **clause) {
    const IslaLexeme *name = parser->next++;
    IslaClauses arguments = {0};
    if (name->function->operation == IS_NOT || is(name, "-")) {
        TRY(is(name, "-") ? read_primary(parser, clause)
                          : read_condition(parser, PRECEDENCE_COMPARISON, clause));
        array_push(parser->arena, &arguments, *clause);
    } else if (*name->function->sorts || (is(parser->next, "(") && is(&parser->next[1], ")"))) {
        TRY(expect(parser, "("));
        while (!accept(parser, ")")) {
            if (arguments.count && !accept(parser, ","))
                return expected(parser, "`,` or `)`");
            TRY(read_expression(parser, 1, clause));
            array_push(parser->arena, &arguments, *clause);
        }
    }
    return apply(parser, name, arguments, clause);
}

static const IslaClause *literal(Parser *parser, const IslaLexeme *lexeme) {
    bool is_string = lexeme->kind == LEXEME_STRING;
    IslaClause *clause = clause_new(parser->arena, is_string ? IS_STRING : IS_NUMBER,
                                    is_string ? SORT_STRING : SORT_INTEGER, (IslaClauses){0});
    clause->text = lexeme->value;
    if (!is_string)
        integer_read(lexeme->text, &clause->number);
    return clause;
}

static Error *read_operand(Parser *parser, const IslaClause **clause) {
    const IslaLexeme *first = parser->next;
    if (is(first, "forall") || is(first, "exists"))
        return read_quantifier(parser, clause);
    if (accept(parser, "("))
        return read_bracket(parser, clause);
    bool is_called = is(&first[1], "(") && !first[1].follows_blank;
    if (first->kind == LEXEME_NAME && is_called)
        return unsupported(parser, first);
    if (first->function &&
        (is_name(first) ? is(&first[1], "(")
                        : !first->function->precedence || is_called || is(first, "-")))
        return read_call(parser, clause);
    if (first->kind == LEXEME_STRING || first->kind == LEXEME_NUMBER) {
        *clause = literal(parser, parser->next++);
        return NULL;
    }
    IslaClause *variable = clause_new(parser->arena, IS_VARIABLE, SORT_STRING, (IslaClauses){0});
    TRY(read_variable(parser, &variable->variable));
    variable->has_variable = true;
    variable->has_tree = variable->variable->rule != NULL;
    *clause = variable;
    return NULL;
}

static Error *read_primary(Parser *parser, const IslaClause **clause) {
    if (++parser->depth > DEEPEST)
        return too_large(parser);
    TRY(read_operand(parser, clause));
    parser->depth--;
    return NULL;
}

static const IslaFunction *addition(void) {
    const IslaFunction *function = isla_functions;
    while (function->operation != IS_ADD)
        function++;
    return function;
}

static Error *read_expression(Parser *parser, int precedence, const IslaClause **clause) {
    TRY(read_primary(parser, clause));
    for (;;) {
        // In `a -1`, the minus has become part of the number.
        IslaLexeme name = *parser->next;
        bool is_fused = name.kind == LEXEME_NUMBER && name.text.data[0] == '-';
        if (is_fused)
            name.function = addition();
        if (!name.function || name.function->precedence < precedence)
            return NULL;
        parser->next += !is_fused;
        const IslaClause *right;
        TRY(read_expression(parser, name.function->precedence + 1, &right));
        TRY(apply(parser, &name, CLAUSES(parser->arena, *clause, right), clause));
    }
}

static Error *read_constant(Parser *parser) {
    if (!is_name(parser->next))
        return expected(parser, "a name");
    scope_name(&parser->scope, parser->next++->text, parser->scope.whole);
    TRY(expect(parser, ":"));
    if (!accept(parser, "<start>"))
        return isla_error(parser->source, parser->next->text,
                          "let the grammar's <start> derive that nonterminal",
                          "darn does not support a `const` of another type than <start>");
    return expect(parser, ";");
}

Error *isla_parse(Arena *arena, const char *name, Str text, const Grammar *grammar,
                  const IslaClause **clause, size_t *slots) {
    IslaSource source = {arena, name, text};
    IslaLexemes lexemes;
    TRY(isla_lex(&source, &lexemes));
    Parser parser = {&source, arena, scope_new(&source, grammar), lexemes.items};
    if (parser.next->kind == LEXEME_END)
        return isla_error(&source, text, "write one, or leave --constraint out",
                          "there is no constraint");
    if (accept(&parser, "const"))
        TRY(read_constant(&parser));
    TRY(read_condition(&parser, 1, clause));
    if (parser.next->kind != LEXEME_END)
        return expected(&parser, "an operator or the end");
    if (parser.scope.slots > LARGEST / 20)
        return too_large(&parser);
    *clause = scope_close(&parser.scope, &parser.scope.free, *clause);
    *slots = parser.scope.slots;
    return NULL;
}
