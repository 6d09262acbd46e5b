#include "explain/isla/scope.h"

#include "inputs/grammar/literal.h"
#include "text/spelling.h"

enum { MOST_PARTS = 200 };

static const Variable *new_variable(Scope *scope, const Rule *rule, Binder *binder) {
    Variable variable = {scope->slots++, rule, binder};
    return arena_copy(scope->script->arena, &variable, sizeof variable);
}

Scope scope_new(const Script *script, const Grammar *grammar) {
    Scope scope = {script, grammar};
    scope.whole = new_variable(&scope, grammar->start, NULL);
    scope_name(&scope, STR("start"), scope.whole);
    scope_name(&scope, STR("<start>"), scope.whole);
    return scope;
}

Error *scope_rule(const Scope *scope, Str at, Str name, const Rule **rule) {
    *rule = grammar_rule(scope->grammar, name);
    if (*rule)
        return NULL;
    Arena *arena = scope->script->arena;
    Buffer names = {.arena = arena};
    array_each (each, &scope->grammar->rules)
        buffer_format(&names, "%s%s", names.size ? " " : "", (*each)->name);
    const char *meant = spelling_nearest(arena, name, buffer_str(&names).data);
    return script_error(scope->script, at,
                        meant ? format(arena, "did you mean %s?", meant)
                              : "`darn inputs grammar` prints the rules",
                        "the grammar has no %.*s", STR_ARG(name));
}

Binder *scope_binder(Scope *scope, const Rule *rule, const Variable *within) {
    Binder *binder = NEW(scope->script->arena, Binder);
    *binder = (Binder){new_variable(scope, rule, binder), within};
    return binder;
}

void scope_name(Scope *scope, Str name, const Variable *variable) {
    array_push(scope->script->arena, &scope->named, (Named){name, variable});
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

static Error *read_parts(Scope *scope, Str at, Str text, Binder *binder) {
    Arena *arena = scope->script->arena;
    Parts *parts = &binder->pattern;
    for (bool is_in_text = false; text.size;) {
        Str rule = str_slice(text, 0, nonterminal_size(text));
        Str name = {0};
        size_t size = rule.size ? rule.size : binding_at(text, &rule, &name);
        size_t option = option_at(text);
        if (size) {
            Part part = {0};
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
            array_push(arena, parts, (Part){.text = str_slice(text, 0, 1)});
        }
        is_in_text = !size && !option;
        text = str_from(text, MAX(size + option, 1));
    }
    return NULL;
}

// With the simplest text for each nonterminal, and all or none of the options.
static bool can_match(const Scope *scope, const Binder *binder, bool has_options) {
    Buffer text = {.arena = scope->script->arena};
    for (size_t i = 0; i < binder->pattern.count; i++) {
        const Part *part = &binder->pattern.items[i];
        if (part->optional && !has_options)
            i += part->optional - 1;
        else
            buffer_add(&text, part->rule ? part->rule->shortest->text : part->text);
    }
    return grammar_parse_as(scope->grammar, text.arena, binder->variable->rule, buffer_str(&text))
        .tree;
}

Error *scope_pattern(Scope *scope, const Lexeme *string, Binder *binder) {
    binder->has_pattern = true;
    TRY(read_parts(scope, string->text, string->value, binder));
    if (binder->pattern.count > MOST_PARTS)
        return script_error(scope->script, string->text, "match a smaller part of the input",
                            "a match expression may have at most %d parts", MOST_PARTS);
    if (can_match(scope, binder, true) || can_match(scope, binder, false))
        return NULL;
    return script_error(scope->script, string->text,
                        "write it as the rule derives it, with {<rule> name} for each variable",
                        "%s derives nothing like this match expression",
                        binder->variable->rule->name);
}

static const Variable *descendant(Scope *scope, Binder *owner, const Rule *rule,
                                  const Variable *within) {
    array_each (known, &owner->descendants)
        if ((*known)->variable->rule == rule && (*known)->within == within)
            return (*known)->variable;
    array_push(scope->script->arena, &owner->descendants, scope_binder(scope, rule, within));
    return array_last(&owner->descendants)->variable;
}

Error *scope_find(Scope *scope, const Lexeme *lexeme, bool starts_path, const Variable **variable) {
    *variable = NULL;
    array_each (named, &scope->named)
        if (str_equal(named->name, lexeme->text))
            *variable = named->variable;
    if (*variable && !(starts_path && *variable == scope->whole))
        return NULL;
    const Rule *rule = scope->grammar->start;
    if (!*variable && lexeme->kind != LEXEME_NONTERMINAL)
        return script_error(scope->script, lexeme->text,
                            "a quantifier reaches only to the next `and` or `or`, so put its body "
                            "in brackets",
                            "no quantifier binds `%.*s` here", STR_ARG(lexeme->text));
    if (!*variable)
        TRY(scope_rule(scope, lexeme->text, lexeme->text, &rule));
    *variable = descendant(scope, &scope->free, rule, scope->whole);
    return NULL;
}

static bool has_kid(const Rule *parent, const Rule *kid, size_t index) {
    array_each (alternative, &parent->alternatives) {
        size_t count = 0;
        array_each (term, alternative)
            count += term->rule == kid;
        if (count >= index)
            return true;
    }
    return false;
}

Error *scope_step(Scope *scope, const Lexeme *nonterminal, size_t index,
                  const Variable **variable) {
    const Variable *parent = *variable;
    Str at = nonterminal->text;
    const Rule *rule;
    TRY(scope_rule(scope, at, at, &rule));
    if (!parent->rule)
        return script_error(scope->script, at, "start it at a nonterminal",
                            "a path cannot start at an integer");
    bool reaches = rule_reaches(parent->rule, rule);
    if (index ? !has_kid(parent->rule, rule, index) : !reaches)
        return script_error(scope->script, at,
                            reaches ? "`.` reaches direct children, and `..` all that is below"
                                    : "`darn inputs grammar` prints the rules",
                            "%s has no %s %s%s", parent->rule->name, index ? "child" : "descendant",
                            rule->name, index > 1 ? " of that number" : "");
    Binder *binder = parent->binder;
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
    array_push(scope->script->arena, &binder->children, (Child){*variable, parent, index});
    return NULL;
}

const Clause *scope_close(const Scope *scope, const Binder *binder, const Clause *body) {
    for (size_t i = binder->descendants.count; i--;) {
        const Binder *inner = binder->descendants.items[i];
        body = clause_close(scope->script->arena, inner, scope_close(scope, inner, body));
    }
    return body;
}
