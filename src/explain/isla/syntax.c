#include "explain/isla/syntax.h"

#include <string.h>

const IslaFunction isla_functions[] = {
    {"iff", IS_IFF, SORT_BOOLEAN, "bb", 1},
    {"implies", IS_IMPLIES, SORT_BOOLEAN, "bb", 2},
    {"=>", IS_IMPLIES, SORT_BOOLEAN, "bb", 2},
    {"xor", IS_XOR, SORT_BOOLEAN, "bb", 3},
    {"or", IS_OR, SORT_BOOLEAN, "b+", 4},
    {"and", IS_AND, SORT_BOOLEAN, "b+", 5},
    {"not", IS_NOT, SORT_BOOLEAN, "b"},
    {"true", IS_TRUE, SORT_BOOLEAN, ""},
    {"false", IS_FALSE, SORT_BOOLEAN, ""},
    {"ite", IS_ITE, SORT_BOOLEAN, "baa"},
    {"=", IS_EQUAL, SORT_BOOLEAN, "aa+", PRECEDENCE_COMPARISON},
    {"distinct", IS_DISTINCT, SORT_BOOLEAN, "aa+"},
    {"<", IS_LESS, SORT_BOOLEAN, "ii+", PRECEDENCE_COMPARISON},
    {"<=", IS_AT_MOST, SORT_BOOLEAN, "ii+", PRECEDENCE_COMPARISON},
    {">", IS_GREATER, SORT_BOOLEAN, "ii+", PRECEDENCE_COMPARISON},
    {">=", IS_AT_LEAST, SORT_BOOLEAN, "ii+", PRECEDENCE_COMPARISON},
    {"+", IS_ADD, SORT_INTEGER, "i+", 7},
    {"-", IS_SUBTRACT, SORT_INTEGER, "i+", 7},
    {"*", IS_MULTIPLY, SORT_INTEGER, "i+", 8},
    {"div", IS_DIV, SORT_INTEGER, "ii", 8},
    {"mod", IS_MOD, SORT_INTEGER, "ii", 8},
    {"abs", IS_ABS, SORT_INTEGER, "i"},
    {"str.len", IS_LENGTH, SORT_INTEGER, "s"},
    {"str.to.int", IS_TO_INT, SORT_INTEGER, "s"},
    {"str.to_int", IS_TO_INT, SORT_INTEGER, "s"},
    {"str.to_code", IS_TO_CODE, SORT_INTEGER, "s"},
    {"str.indexof", IS_INDEX_OF, SORT_INTEGER, "ssi"},
    {"str.++", IS_CONCAT, SORT_STRING, "s+", 9},
    {"str.at", IS_AT, SORT_STRING, "si"},
    {"str.substr", IS_SUBSTRING, SORT_STRING, "sii"},
    {"str.replace", IS_REPLACE, SORT_STRING, "sss"},
    {"str.replace_all", IS_REPLACE_ALL, SORT_STRING, "sss"},
    {"str.from_int", IS_FROM_INT, SORT_STRING, "i"},
    {"int.to.str", IS_FROM_INT, SORT_STRING, "i"},
    {"str.from_code", IS_FROM_CODE, SORT_STRING, "i"},
    {"str.prefixof", IS_PREFIX, SORT_BOOLEAN, "ss"},
    {"str.suffixof", IS_SUFFIX, SORT_BOOLEAN, "ss"},
    {"str.contains", IS_CONTAINS, SORT_BOOLEAN, "ss"},
    {"str.<", IS_TEXT_LESS, SORT_BOOLEAN, "ss", PRECEDENCE_COMPARISON},
    {"str.<=", IS_TEXT_AT_MOST, SORT_BOOLEAN, "ss", PRECEDENCE_COMPARISON},
    {"str.is_digit", IS_DIGIT, SORT_BOOLEAN, "s"},
    {"str.in_re", IS_IN_RE, SORT_BOOLEAN, "sr"},
    {"str.in.re", IS_IN_RE, SORT_BOOLEAN, "sr"},
    {"str.to_re", IS_TO_RE, SORT_REGEX, "s"},
    {"str.to.re", IS_TO_RE, SORT_REGEX, "s"},
    {"re.none", IS_RE_NONE, SORT_REGEX, ""},
    {"re.all", IS_RE_ALL, SORT_REGEX, ""},
    {"re.allchar", IS_RE_ANY, SORT_REGEX, ""},
    {"re.range", IS_RE_RANGE, SORT_REGEX, "ss"},
    {"re.++", IS_RE_CONCAT, SORT_REGEX, "r+", 9},
    {"re.union", IS_RE_UNION, SORT_REGEX, "r+"},
    {"re.inter", IS_RE_INTER, SORT_REGEX, "r+"},
    {"re.diff", IS_RE_DIFF, SORT_REGEX, "rr"},
    {"re.comp", IS_RE_COMP, SORT_REGEX, "r"},
    {"re.*", IS_RE_STAR, SORT_REGEX, "r"},
    {"re.+", IS_RE_PLUS, SORT_REGEX, "r"},
    {"re.opt", IS_RE_OPT, SORT_REGEX, "r"},
    {"re.loop", IS_RE_LOOP, SORT_REGEX, "rii"},
    {"re.^", IS_RE_LOOP, SORT_REGEX, "rii"},
    {"before", IS_BEFORE, SORT_BOOLEAN, "tt"},
    {"after", IS_AFTER, SORT_BOOLEAN, "tt"},
    {"consecutive", IS_CONSECUTIVE, SORT_BOOLEAN, "tt"},
    {"same_position", IS_SAME_POSITION, SORT_BOOLEAN, "tt"},
    {"different_position", IS_DIFFERENT_POSITION, SORT_BOOLEAN, "tt"},
    {"direct_child", IS_DIRECT_CHILD, SORT_BOOLEAN, "tt"},
    {"inside", IS_INSIDE, SORT_BOOLEAN, "tt"},
    {"nth", IS_NTH, SORT_BOOLEAN, "att"},
    {"level", IS_LEVEL, SORT_BOOLEAN, "sstt"},
    {"count", IS_COUNT, SORT_BOOLEAN, "tsa"},
    {NULL},
};

IslaClause *clause_new(Arena *arena, IslaOperation operation, IslaSort sort, IslaClauses kids) {
    IslaClause *clause = NEW(arena, IslaClause);
    *clause = (IslaClause){operation, sort, kids, .size = 1};
    array_each (kid, &kids) {
        clause->size += (*kid)->size;
        clause->depth = MAX(clause->depth, (*kid)->depth + 1);
        clause->has_variable |= (*kid)->has_variable;
        clause->has_tree |= (*kid)->has_tree;
    }
    return clause;
}

static const char *sort_name(int sort) {
    switch (sort) {
    case SORT_BOOLEAN: return "a condition";
    case SORT_INTEGER: return "an integer";
    case SORT_STRING: return "a string";
    case SORT_REGEX: return "a regular expression";
    default: return "a variable or a nonterminal";
    }
}

static const char *check_sorts(Arena *arena, const IslaFunction *function, IslaClauses arguments) {
    size_t least = strcspn(function->sorts, "+");
    bool repeats = function->sorts[least];
    if (repeats ? arguments.count < least : arguments.count != least)
        return format(arena, "`%s` takes %s%zu argument%s, not %zu", function->name,
                      repeats ? "at least " : "", least, least == 1 ? "" : "s", arguments.count);
    int any = 0;
    for (size_t i = 0; i < arguments.count; i++) {
        const IslaClause *argument = arguments.items[i];
        int wanted = (uint8_t)function->sorts[MIN(i, least - 1)];
        if (wanted == 'a')
            wanted = any = any ? any : (int)argument->sort;
        bool is_tree = argument->operation == IS_VARIABLE && argument->has_tree;
        if (wanted == 't' ? is_tree : (int)argument->sort == wanted)
            continue;
        bool mixes = (wanted == SORT_INTEGER && argument->sort == SORT_STRING) ||
                     (any == SORT_STRING && argument->sort == SORT_INTEGER);
        return format(arena, "argument %zu of `%s` must be %s, not %s%s", i + 1, function->name,
                      sort_name(wanted), sort_name((int)argument->sort),
                      mixes ? "; str.to.int turns a string into an integer" : "");
    }
    return NULL;
}

static const IslaClause *logic(Arena *arena, IslaOperation operation, IslaClauses kids) {
    return clause_new(arena, operation, SORT_BOOLEAN, kids);
}

static const IslaClause *negation(Arena *arena, const IslaClause *clause) {
    return logic(arena, IS_NOT, CLAUSES(arena, clause));
}

static const IslaClause *either(Arena *arena, const IslaClause *test, const IslaClause *yes,
                                const IslaClause *no) {
    const IslaClause *met = logic(arena, IS_AND, CLAUSES(arena, test, yes));
    const IslaClause *opposite = negation(arena, test);
    const IslaClause *unmet = logic(arena, IS_AND, CLAUSES(arena, opposite, no));
    return logic(arena, IS_OR, CLAUSES(arena, met, unmet));
}

static const IslaClause *comparison(Arena *arena, IslaOperation operation, const IslaClause *a,
                                    const IslaClause *b) {
    if (operation == IS_DISTINCT)
        return negation(arena, comparison(arena, IS_EQUAL, a, b));
    return a->sort == SORT_BOOLEAN ? either(arena, a, b, negation(arena, b))
                                   : logic(arena, operation, CLAUSES(arena, a, b));
}

// Each with the next; for `distinct`, each with every other.
static const IslaClause *chain(Arena *arena, IslaOperation operation, IslaClauses arguments) {
    IslaClauses pairs = {0};
    for (size_t i = 0; i + 1 < arguments.count; i++)
        for (size_t j = i + 1; j < (operation == IS_DISTINCT ? arguments.count : i + 2); j++)
            array_push(arena, &pairs,
                       comparison(arena, operation, arguments.items[i], arguments.items[j]));
    return pairs.count == 1 ? pairs.items[0] : logic(arena, IS_AND, pairs);
}

static const IslaClause *arithmetic(Arena *arena, IslaOperation operation, IslaClauses arguments) {
    bool negates = operation == IS_SUBTRACT && arguments.count == 1;
    const IslaClause *sum =
        negates ? clause_new(arena, IS_NUMBER, SORT_INTEGER, (IslaClauses){0}) : arguments.items[0];
    for (size_t i = !negates; i < arguments.count; i++)
        sum = clause_new(arena, operation, SORT_INTEGER, CLAUSES(arena, sum, arguments.items[i]));
    return sum;
}

// A long run of `and` or `or` stays one clause, and so stays shallow.
static IslaClauses flattened(Arena *arena, IslaOperation operation, IslaClauses arguments) {
    if (arguments.items[0]->operation != operation)
        return arguments;
    IslaClauses kids = {0};
    array_append(arena, &kids, arguments.items[0]->kids);
    for (size_t i = 1; i < arguments.count; i++)
        array_push(arena, &kids, arguments.items[i]);
    return kids;
}

static const char *predicate(Arena *arena, const Grammar *grammar, const IslaFunction *function,
                             IslaClauses arguments, const IslaClause **call) {
    IslaOperation operation = function->operation;
    const IslaClause **number = &arguments.items[operation == IS_COUNT ? 2 : 0];
    if (operation == IS_LEVEL &&
        ((*number)->operation != IS_STRING || !str_is_one_of((*number)->text, "EQ GE LE GT LT")))
        return "the first argument of `level` must be \"EQ\", \"GE\", \"LE\", \"GT\" or \"LT\"";
    if (operation != IS_LEVEL && (*number)->operation == IS_STRING) {
        const char *digits = str_terminated(arena, (*number)->text);
        if (!*digits || digits[strspn(digits, "0123456789")])
            return format(arena, "`%s` needs a number, not \"%s\"", function->name, digits);
    }
    if (operation != IS_LEVEL && (*number)->sort == SORT_STRING)
        *number = clause_new(arena, IS_TO_INT, SORT_INTEGER, CLAUSES(arena, *number));
    if (operation != IS_LEVEL && (*number)->sort != SORT_INTEGER)
        return format(arena, "`%s` needs a number", function->name);
    IslaClause *made = clause_new(arena, operation, SORT_BOOLEAN, arguments);
    *call = made;
    if (operation == IS_NTH)
        return NULL;
    made->rule = grammar_rule(grammar, arguments.items[1]->text);
    return made->rule ? NULL
                      : format(arena,
                               "the second argument of `%s` must be a nonterminal of the grammar, "
                               "in quotes",
                               function->name);
}

const char *clause_apply(Arena *arena, const Grammar *grammar, const IslaFunction *function,
                         IslaClauses arguments, const IslaClause **call) {
    const char *fault = check_sorts(arena, function, arguments);
    if (fault)
        return fault;
    const IslaClause **kids = arguments.items;
    IslaOperation operation = function->operation;
    switch (operation) {
    case IS_AND:
    case IS_OR: *call = logic(arena, operation, flattened(arena, operation, arguments)); break;
    case IS_IFF: *call = either(arena, kids[0], kids[1], negation(arena, kids[1])); break;
    case IS_XOR: *call = either(arena, kids[0], negation(arena, kids[1]), kids[1]); break;
    case IS_IMPLIES:
        kids[0] = negation(arena, kids[0]);
        *call = logic(arena, IS_OR, arguments);
        break;
    case IS_ITE:
        *call = kids[1]->sort == SORT_BOOLEAN ? either(arena, kids[0], kids[1], kids[2])
                                              : clause_new(arena, IS_ITE, kids[1]->sort, arguments);
        break;
    case IS_EQUAL ... IS_AT_LEAST:
        if (kids[0]->sort == SORT_REGEX)
            return "darn does not support comparing regular expressions";
        *call = chain(arena, operation, arguments);
        break;
    case IS_ADD ... IS_MULTIPLY: *call = arithmetic(arena, operation, arguments); break;
    case IS_NTH ... IS_COUNT: return predicate(arena, grammar, function, arguments, call);
    default: *call = clause_new(arena, operation, function->result, arguments);
    }
    return NULL;
}

const IslaClause *clause_quantify(Arena *arena, IslaOperation quantifier, const IslaBinder *binder,
                                  const IslaClause *body) {
    IslaClause *clause = clause_new(arena, quantifier, SORT_BOOLEAN, CLAUSES(arena, body));
    clause->binder = binder;
    clause->has_variable = true;
    clause->has_tree |= binder->within != NULL;
    return clause;
}

static bool uses(const IslaClause *clause, const IslaBinder *binder) {
    const IslaVariable *variable = clause->binder ? clause->binder->within : clause->variable;
    if (variable && variable->binder == binder)
        return true;
    array_each (kid, &clause->kids)
        if (uses(*kid, binder))
            return true;
    return false;
}

// Below an odd number of `not`, "for all" is `exists`, and `or` acts as `and`.
static const IslaClause *close_as(Arena *arena, const IslaBinder *binder, const IslaClause *clause,
                                  bool is_negated) {
    if (!uses(clause, binder))
        return clause;
    IslaOperation operation = clause->operation;
    if (operation == (is_negated ? IS_EXISTS : IS_FORALL) && clause->binder->within &&
        clause->binder->within->binder != binder)
        return clause_quantify(arena, operation, clause->binder,
                               close_as(arena, binder, clause->kids.items[0], is_negated));
    size_t users = 0;
    array_each (kid, &clause->kids)
        users += uses(*kid, binder);
    bool is_conjunction = operation == (is_negated ? IS_OR : IS_AND);
    bool is_disjunction = operation == (is_negated ? IS_AND : IS_OR);
    if (operation != IS_NOT && !is_conjunction && !(is_disjunction && users == 1))
        return clause_quantify(arena, is_negated ? IS_EXISTS : IS_FORALL, binder, clause);
    IslaClauses kids = {0};
    array_each (kid, &clause->kids)
        array_push(arena, &kids,
                   close_as(arena, binder, *kid, is_negated != (operation == IS_NOT)));
    return logic(arena, operation, kids);
}

const IslaClause *clause_close(Arena *arena, const IslaBinder *binder, const IslaClause *body) {
    return close_as(arena, binder, body, false);
}
