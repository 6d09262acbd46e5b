#include "explain/isla/scope.h"

#include "inputs/grammar/literal.h"
#include "text/spelling.h"

enum { MOST_PARTS = 200 };

static const IslaVariable *new_variable(IslaScope *scope, const GrammarRule *rule,
                                        IslaBinder *binder) {
    IslaVariable variable = {scope->slots++, rule, binder};
    return arena_copy(scope->source->arena, &variable, sizeof variable);
}

IslaScope scope_new(const IslaSource *source, const Grammar *grammar) {
    IslaScope scope = {source, grammar};
    scope.whole = new_variable(&scope, grammar->start, NULL);
    scope_name(&scope, STR("start"), scope.whole);
    scope_name(&scope, STR("<start>"), scope.whole);
    return scope;
}

Error *scope_rule(const IslaScope *scope, Str at, Str name, const GrammarRule **rule) {
    *rule = grammar_rule(scope->grammar, name);
    if (*rule)
        return NULL;
    Arena *arena = scope->source->arena;
    Buffer names = {.arena = arena};
    array_each (each, &scope->grammar->rules)
        buffer_format(&names, "%s%s", names.size ? " " : "", (*each)->name);
    const char *meant = spelling_nearest(arena, name, buffer_str(&names).data);
    return isla_error(scope->source, at,
                      meant ? format(arena, "did you mean %s?", meant)
                            : "`darn inputs grammar` prints the rules",
                      "the grammar has no %.*s", STR_ARG(name));
}

IslaBinder *scope_binder(IslaScope *scope, const GrammarRule *rule, const IslaVariable *within) {
    IslaBinder *binder = NEW(scope->source->arena, IslaBinder);
    *binder = (IslaBinder){new_variable(scope, rule, binder), within};
    return binder;
}

void scope_name(IslaScope *scope, Str name, const IslaVariable *variable) {
    array_push(scope->source->arena, &scope->named, (IslaName){name, variable});
}

// The size of "{<rule> name}" at the start of `text`, or 0.
static size_t binding_at(Str text, Str *rule, Str *name) {
    size_t close = str_find(text, STR("}"));
    if (text.data[0] != '{' || close == STR_NOT_FOUND)
        return 0;
    Str inside = str_trim(str_slice(text, 1, close));
    *rule = str_slice(inside, 0, nonterminal_size(inside));
    *name = str_trim(str_from(inside, rule->size));
    return rule->size && name->size && !str_contains(*name, STR("<")) ? close + 1 : 0;
}

// The size of "[...]" at the start of `text`, or 0. It can bind nothing, so a bracket around a
// binding is text.
static size_t option_at(Str text) {
    size_t close = str_find(text, STR("]"));
    return text.data[0] == '[' && close != STR_NOT_FOUND && close > 1 &&
                   !str_contains(str_slice(text, 0, close), STR("{<"))
               ? close + 1
               : 0;
}

static Error *read_parts(IslaScope *scope, Str at, Str text, IslaBinder *binder) {
    Arena *arena = scope->source->arena;
    IslaMatchParts *parts = &binder->pattern;
    for (bool is_in_text = false; text.size;) {
        Str rule = str_slice(text, 0, nonterminal_size(text));
        Str name = {0};
        size_t size = rule.size ? rule.size : binding_at(text, &rule, &name);
        size_t option = option_at(text);
        if (size) {
            IslaMatchPart part = {0};
            TRY(scope_rule(scope, at, rule, &part.rule));
            if (name.size) {
                part.variable = new_variable(scope, part.rule, binder);
                scope_name(scope, name, part.variable);
            }
            array_push(arena, parts, part);
        } else if (option) {
            size_t first = parts->count;
            TRY(read_parts(scope, at, str_slice(text, 1, option - 1), binder));
            parts->items[first].optional = parts->count - first;
        } else if (is_in_text) {
            array_last(parts).text.size++;
        } else {
            array_push(arena, parts, (IslaMatchPart){.text = str_slice(text, 0, 1)});
        }
        is_in_text = !size && !option;
        text = str_from(text, MAX(size + option, 1));
    }
    return NULL;
}

// With the simplest text for each nonterminal, and all or none of the options.
static bool can_match(const IslaScope *scope, const IslaBinder *binder, bool has_options) {
    Buffer text = {.arena = scope->source->arena};
    for (size_t i = 0; i < binder->pattern.count; i++) {
        const IslaMatchPart *part = &binder->pattern.items[i];
        if (part->optional && !has_options)
            i += part->optional - 1;
        else
            buffer_add(&text, part->rule ? part->rule->shortest->text : part->text);
    }
    return grammar_parse_as(scope->grammar, text.arena, binder->variable->rule, buffer_str(&text))
        .tree;
}

Error *scope_pattern(IslaScope *scope, const IslaLexeme *string, IslaBinder *binder) {
    binder->has_pattern = true;
    TRY(read_parts(scope, string->text, string->value, binder));
    if (binder->pattern.count > MOST_PARTS)
        return isla_error(scope->source, string->text, "match a smaller part of the input",
                          "a match expression may have at most %d parts", MOST_PARTS);
    if (can_match(scope, binder, true) || can_match(scope, binder, false))
        return NULL;
    return isla_error(scope->source, string->text,
                      "write it as the rule derives it, with {<rule> name} for each variable",
                      "%s derives nothing like this match expression",
                      binder->variable->rule->name);
}

static const IslaVariable *descendant(IslaScope *scope, IslaBinder *owner, const GrammarRule *rule,
                                      const IslaVariable *within) {
    array_each (known, &owner->descendants)
        if ((*known)->variable->rule == rule && (*known)->within == within)
            return (*known)->variable;
    array_push(scope->source->arena, &owner->descendants, scope_binder(scope, rule, within));
    return array_last(&owner->descendants)->variable;
}

Error *scope_find(IslaScope *scope, const IslaLexeme *lexeme, bool starts_path,
                  const IslaVariable **variable) {
    *variable = NULL;
    array_each (named, &scope->named)
        if (str_equal(named->name, lexeme->text))
            *variable = named->variable;
    if (*variable && !(starts_path && *variable == scope->whole))
        return NULL;
    const GrammarRule *rule = scope->grammar->start;
    if (!*variable && lexeme->kind != LEXEME_NONTERMINAL)
        return isla_error(scope->source, lexeme->text,
                          "a quantifier reaches only to the next `and` or `or`, so put its body "
                          "in brackets",
                          "no quantifier binds `%.*s` here", STR_ARG(lexeme->text));
    if (!*variable)
        TRY(scope_rule(scope, lexeme->text, lexeme->text, &rule));
    *variable = descendant(scope, &scope->free, rule, scope->whole);
    return NULL;
}

static bool has_kid(const GrammarRule *parent, const GrammarRule *kid, size_t index) {
    array_each (alternative, &parent->alternatives) {
        size_t count = 0;
        array_each (term, alternative)
            count += term->rule == kid;
        if (count >= index)
            return true;
    }
    return false;
}

Error *scope_step(IslaScope *scope, const IslaLexeme *nonterminal, size_t index,
                  const IslaVariable **variable) {
    const IslaVariable *parent = *variable;
    Str at = nonterminal->text;
    const GrammarRule *rule;
    TRY(scope_rule(scope, at, at, &rule));
    if (!parent->rule)
        return isla_error(scope->source, at, "start it at a nonterminal",
                          "a path cannot start at an integer");
    bool reaches = rule_reaches(parent->rule, rule);
    if (index ? !has_kid(parent->rule, rule, index) : !reaches)
        return isla_error(scope->source, at,
                          reaches ? "`.` reaches direct children, and `..` all that is below"
                                  : "`darn inputs grammar` prints the rules",
                          "%s has no %s %s%s", parent->rule->name, index ? "child" : "descendant",
                          rule->name, index > 1 ? " of that number" : "");
    IslaBinder *binder = parent->binder;
    if (!index) {
        *variable = descendant(scope, binder, rule, parent);
        return NULL;
    }
    array_each (child, &binder->children)
        if (child->parent == parent && child->variable->rule == rule && child->index == index) {
            *variable = child->variable;
            return NULL;
        }
    *variable = new_variable(scope, rule, binder);
    array_push(scope->source->arena, &binder->children, (IslaChild){*variable, parent, index});
    return NULL;
}

const IslaClause *scope_close(const IslaScope *scope, const IslaBinder *binder,
                              const IslaClause *body) {
    for (size_t i = binder->descendants.count; i--;) {
        const IslaBinder *inner = binder->descendants.items[i];
        body = clause_close(scope->source->arena, inner, scope_close(scope, inner, body));
    }
    return body;
}
