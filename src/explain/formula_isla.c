// Each atom is printed inside quantifiers that bind its parts, so it is false where one is absent.
// Every quantifier and every compound is in brackets, and nothing is used that the ISLa checker
// misreads: no "!=", no free nonterminal, and regular expressions in place of its string functions.
#include "explain/formula_private.h"
#include "explain/smt.h"

#include "base/map.h"

#include <math.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Schema *schema;
    Map names; // of variables
    bool has_failed;
} Printer;

// The quantifiers of one atom.
typedef struct {
    Printer *printer;
    const char *it;
    Map bound; // variables by the hash of their place
    Buffer opening;
    size_t open_brackets;
} Frame;

static const char *fail(Printer *printer) {
    printer->has_failed = true;
    return "";
}

static const char *or_fail(Printer *printer, const char *text) {
    return text ? text : fail(printer);
}

// Named after its rule, and numbered so that it is never a keyword.
static const char *new_variable(Printer *printer, const char *rule) {
    Buffer stem = {.arena = printer->arena};
    for (const char *at = rule; *at; at++)
        if (byte_class_has(CLASS_LETTER, *at) || (stem.size > 0 && at[1]))
            buffer_add(&stem, byte_class_has(CLASS_LETTER, *at) ? (Str){at, 1} : STR("_"));
    for (size_t number = 1;; number++) {
        const char *name =
            format(printer->arena, "%s%zu", stem.size ? buffer_str(&stem).data : "v", number);
        if (map_add(printer->arena, &printer->names, str_of(name)))
            return name;
    }
}

static const char *rule_name(Printer *printer, const Rule *rule) {
    return rule ? rule->name : fail(printer);
}

// `guard` has the variable where it has "@".
static const char *quantify(Frame *frame, const Rule *rule, const char *within, const char *guard) {
    const char *type = rule_name(frame->printer, rule);
    const char *variable = new_variable(frame->printer, type);
    buffer_format(&frame->opening, "(exists %s %s in %s: %s", type, variable, within,
                  *guard ? "(" : "");
    for (const char *at = guard; *at; at++)
        buffer_add(&frame->opening, *at == '@' ? str_of(variable) : (Str){at, 1});
    buffer_add_string(&frame->opening, *guard ? " and " : "");
    frame->open_brackets += *guard ? 2 : 1;
    return variable;
}

static const char *has_no(Printer *printer, const Rule *rule, const char *within, const char *low,
                          const char *high) {
    const char *type = rule_name(printer, rule);
    const char *other = new_variable(printer, type);
    return format(printer->arena, "(not (exists %s %s in %s: (before(%s, %s)%s)))", type, other,
                  within, low, other,
                  high ? format(printer->arena, " and before(%s, %s)", other, high) : "");
}

// Whether ISLa's order of all parts of a kind is the one that positions count in.
static bool has_one_order(const Kind *kind) {
    for (const Kind *outer = kind->parent; outer && outer->parent; outer = outer->parent)
        if (!outer->member)
            return false;
    return true;
}

static const char *variable_of(Frame *frame, const Phrase *place) {
    Printer *printer = frame->printer;
    Arena *arena = printer->arena;
    if (place->say == SAY_INPUT || place->say == SAY_IT)
        return place->say == SAY_IT ? frame->it : "start";
    const char *variable = map_get(&frame->bound, KEY_OF(place->hash));
    if (variable)
        return variable;
    const Kind *kind = place->kind;
    const Phrase *from = phrase_operand(place, 0);
    const char *within = variable_of(frame, from);
    const char *guard = "";
    if (place->say != SAY_NTH &&
        (kind_is_recursive(kind) || (place->say == SAY_NEXT && !has_one_order(kind))))
        return fail(printer);
    if (place->say == SAY_NEXT)
        guard = format(arena, "before(%s, @) and %s", within,
                       has_no(printer, kind->rule, "start", within, "@"));
    else if (place->say == SAY_LAST)
        guard = has_no(printer, kind->rule, within, "@", NULL);
    else if (from->kind->holds[kind->index] == HOLDS_MANY)
        guard = format(arena, "nth(\"%.0f\", @, %s)", place->number + 1, within);
    variable = quantify(frame, kind->rule, place->say == SAY_NEXT ? "start" : within, guard);
    map_put(arena, &frame->bound, KEY_OF(place->hash), variable);
    return variable;
}

static const char *close_frame(Frame *frame, const char *body) {
    buffer_add_string(&frame->opening, body);
    for (size_t i = 0; i < frame->open_brackets; i++)
        buffer_add_byte(&frame->opening, ')');
    return buffer_str(&frame->opening).data;
}

static bool is_json(const Printer *printer) {
    return printer->schema->domain && printer->schema->domain->is_arguments;
}

// A string field has a rule for its text without the quotes.
static const Rule *text_rule(const Printer *printer, const Kind *kind) {
    const char *name = kind->rule ? kind->rule->name : "<>";
    return grammar_rule(printer->schema->grammar,
                        str_of(format(printer->arena, "%.*s-text>", (int)strlen(name) - 1, name)));
}

// That rule is a chain of characters, each of which may be an escape.
static const Rule *chain_rule(const Printer *printer, const Kind *kind) {
    const Rule *text = text_rule(printer, kind);
    return text && text->alternatives.items[0].count ? text->alternatives.items[0].items[0].rule
                                                     : NULL;
}

static const Rule *character_rule(const Printer *printer, const Kind *kind) {
    const Rule *chain = chain_rule(printer, kind);
    return chain && array_last(&chain->alternatives).count
               ? array_last(&chain->alternatives).items[0].rule
               : NULL;
}

static const char *text_variable(Frame *frame, const Phrase *text) {
    if (text->say != SAY_TEXT)
        return fail(frame->printer);
    const Phrase *place = phrase_operand(text, 0);
    const char *variable = variable_of(frame, place);
    return place->kind->shape
               ? quantify(frame, text_rule(frame->printer, place->kind), variable, "")
               : variable;
}

// The rule whose parts a number counts, or NULL.
static const Rule *counted_rule(const Printer *printer, const Phrase *term) {
    if (term->say == SAY_COUNT)
        return term->kind->rule;
    const Kind *kind = term->say == SAY_LENGTH ? phrase_operand(term, 0)->kind : NULL;
    if (!kind || !kind->shape || kind->shape->is_nullable)
        return NULL;
    return kind->item ? kind->item->rule : character_rule(printer, kind);
}

static const char *integer_text(Printer *printer, double number) {
    if (number != floor(number) || fabs(number) > 0x1p53)
        return fail(printer);
    return format(printer->arena, "%.0f", number + 0.0);
}

static const char *integer_term(Frame *frame, const Phrase *term) {
    Printer *printer = frame->printer;
    Arena *arena = printer->arena;
    if (term->say == SAY_CONSTANT)
        return integer_text(printer, term->number);
    if (term->needs_subject || term->say == SAY_SUM || term->say == SAY_POSITION ||
        term->say == SAY_OCCURRENCES)
        return fail(printer);
    const Phrase *of = phrase_operand(term, 0);
    if (term->say == SAY_ABSOLUTE)
        return format(arena, "(abs %s)", integer_term(frame, of));
    if (term->operands.count == 2) {
        // SMT-LIB leaves the remainder of a division by 0 open.
        if (term->say == SAY_MODULO && phrase_operand(term, 1)->say != SAY_CONSTANT)
            return fail(printer);
        const char *left = integer_term(frame, of);
        return format(arena, "(%s %s %s)", say_facts(term->say)->name, left,
                      integer_term(frame, phrase_operand(term, 1)));
    }
    const char *variable = variable_of(frame, of);
    const Rule *counted = counted_rule(printer, term);
    if (counted) {
        const char *count = new_variable(printer, "count");
        buffer_format(&frame->opening, "(exists int %s: (count(%s, \"%s\", %s) and ", count,
                      variable, counted->name, count);
        frame->open_brackets += 2;
        return format(arena, "(str.to.int %s)", count);
    }
    if (term->say == SAY_LENGTH && !of->kind->shape)
        return format(arena, "(str.len %s)", variable);
    bool is_integer = term->say == SAY_VALUE && of->kind->rule && of->kind->rule->is_integer;
    return is_integer ? format(arena, "(str.to.int %s)", variable) : fail(printer);
}

static const char *negation(Arena *arena, const char *text) {
    return format(arena, "(not %s)", text);
}

static const char *negated_if(Arena *arena, bool is_negated, const char *text) {
    return is_negated ? negation(arena, text) : text;
}

// A comparison, given texts for being equal to its bound and for lying strictly on one side of it.
static const char *from_sides(Arena *arena, Say say, const char *equal, const char *side,
                              bool is_above) {
    say = is_above ? say : say_mirrored(say);
    if (say == SAY_EQUAL || say == SAY_UNEQUAL)
        return negated_if(arena, say == SAY_UNEQUAL, equal);
    if (say == SAY_GREATER || say == SAY_AT_MOST)
        return negated_if(arena, say == SAY_AT_MOST, side);
    return negated_if(arena, say == SAY_LESS, format(arena, "(%s or %s)", equal, side));
}

// ISLa has no reals, and str.to.int drops a fraction, so the spelling decides.
static const char *real_comparison(Frame *frame, const Phrase *place, Say say, double bound) {
    Printer *printer = frame->printer;
    Arena *arena = printer->arena;
    const Rule *rule = place->kind->rule;
    Smt smt = {arena, printer->schema->grammar, rule};
    if (!rule || !rule->is_number ||
        (bound != 0 && (smt_can_hold(smt, 'E', 'e') || strchr(constant_text(arena, bound), 'e'))))
        return fail(printer);
    const char *variable = variable_of(frame, place);
    const char *equal = format(arena, "(str.in_re %s %s)", variable,
                               bound == 0 ? smt_zero(smt) : smt_numeral(arena, bound));
    const char *side =
        bound == 0
            ? format(arena, "(str.in_re %s (re.++ (re.+ (str.to_re \"-\")) re.all))", variable)
            : format(arena, "((%s (str.to.int %s) %s) or (str.in_re %s %s))", bound > 0 ? ">" : "<",
                     variable, integer_text(printer, trunc(bound)), variable,
                     smt_numeral_beyond(arena, bound));
    // "-0" starts with a minus too, which matters only where 0 is left out.
    if (bound == 0 && (say == SAY_LESS || say == SAY_AT_LEAST))
        side = format(arena, "(%s and %s)", side, negation(arena, equal));
    return from_sides(arena, say, equal, side, bound > 0);
}

// `nth` says "at least" with no numeric variable, which a solver handles far better.
static const char *count_comparison(Frame *frame, const Phrase *term, Say say, double bound) {
    Printer *printer = frame->printer;
    Arena *arena = printer->arena;
    const char *within = variable_of(frame, phrase_operand(term, 0));
    const char *type = counted_rule(printer, term)->name;
    if (say == SAY_EQUAL || say == SAY_UNEQUAL)
        return negated_if(arena, say == SAY_UNEQUAL,
                          format(arena, "count(%s, \"%s\", \"%.0f\")", within, type, bound));
    double least = say == SAY_GREATER || say == SAY_AT_MOST ? bound + 1 : bound;
    const char *variable = new_variable(printer, type);
    return negated_if(arena, say < SAY_EQUAL,
                      least < 1 ? "true"
                                : format(arena, "(exists %s %s in %s: (nth(\"%.0f\", %s, %s)))",
                                         type, variable, within, least, variable, within));
}

static const char *position_comparison(Frame *frame, const Phrase *place, Say say, double bound) {
    Printer *printer = frame->printer;
    Arena *arena = printer->arena;
    if (!has_one_order(place->kind) || kind_is_recursive(place->kind))
        return fail(printer);
    const char *variable = variable_of(frame, place);
    const char *type = rule_name(printer, place->kind->rule);
    const char *other = new_variable(printer, type);
    return from_sides(
        arena, say, format(arena, "nth(\"%.0f\", %s, start)", bound + 1, variable),
        format(arena, "(exists %s %s in start: (nth(\"%.0f\", %s, start) and before(%s, %s)))",
               type, other, bound + 1, other, other, variable),
        true);
}

static const char *flag_comparison(Frame *frame, const Phrase *place, Say say, double bound) {
    Arena *arena = frame->printer->arena;
    const char *variable = variable_of(frame, place);
    const char *word = say_compares(say, 1, bound) ? "true" : "false";
    if (say_compares(say, 0, bound) == say_compares(say, 1, bound))
        return fail(frame->printer);
    return is_json(frame->printer) ? format(arena, "(= %s \"%s\")", variable, word)
                                   : format(arena, "((= %s \"%s\") or (= %s \"%d\"))", variable,
                                            word, variable, *word == 't');
}

static const char *comparison_text(Frame *frame, const Phrase *atom) {
    Printer *printer = frame->printer;
    const Phrase *term = phrase_operand(atom, 0);
    const Phrase *other = phrase_operand(atom, 1);
    double bound = other->number;
    if (other->say == SAY_CONSTANT && term->operands.count == 1) {
        const Phrase *of = phrase_operand(term, 0);
        bool is_natural = bound >= 0 && bound == floor(bound);
        if (term->say == SAY_VALUE && of->kind->is_boolean)
            return flag_comparison(frame, of, atom->say, bound);
        if (term->say == SAY_VALUE && of->kind->is_real)
            return real_comparison(frame, of, atom->say, bound);
        if (is_natural && counted_rule(printer, term))
            return count_comparison(frame, term, atom->say, bound);
        if (is_natural && term->say == SAY_POSITION)
            return position_comparison(frame, of, atom->say, bound);
    }
    const char *left = integer_term(frame, term);
    bool is_equality = atom->say == SAY_EQUAL || atom->say == SAY_UNEQUAL;
    return negated_if(printer->arena, atom->say == SAY_UNEQUAL,
                      format(printer->arena, "(%s %s %s)",
                             is_equality ? "=" : say_facts(atom->say)->name, left,
                             integer_term(frame, other)));
}

// As it stands in the input.
static Str spelling(const Printer *printer, Str text) {
    if (!is_json(printer))
        return text;
    Str json = value_print(printer->arena, &(Value){VALUE_TEXT, .text = text});
    return str_slice(json, 1, json.size - 1);
}

static const char *needle_pattern(Printer *printer, Smt smt, const Phrase *needle) {
    if (needle->say == SAY_LITERAL)
        return smt_word(smt.arena, spelling(printer, needle->text));
    // These classes have members that JSON escapes.
    bool is_escaped =
        is_json(printer) && (needle->number == CLASS_SPACE || needle->number == CLASS_PUNCTUATION);
    return needle->say == SAY_CLASS && !is_escaped ? smt_class(smt, (ByteClass)needle->number)
                                                   : NULL;
}

// An alternative as a match expression in which one term is `variable`.
static const char *match_expression(Printer *printer, const Alternative *alternative, size_t at,
                                    const char *variable) {
    Buffer out = {.arena = printer->arena};
    for (size_t i = 0; i < alternative->count; i++) {
        const Term *term = &alternative->items[i];
        if (i == at)
            buffer_format(&out, "{%s %s}", term->rule->name, variable);
        else if (term->rule)
            buffer_add_string(&out, term->rule->name);
        else if (strpbrk(str_terminated(printer->arena, term->text), "{[<\"\n\t\r"))
            return fail(printer);
        else
            buffer_add(&out, term->text);
    }
    return or_fail(printer, smt_string(printer->arena, buffer_str(&out)));
}

// It is the part that some alternative has after this text.
static const char *lead_test(Frame *frame, const Phrase *place, Str lead) {
    Printer *printer = frame->printer;
    const char *variable = variable_of(frame, place);
    Buffer ways = {.arena = printer->arena};
    array_each (rule, &printer->schema->grammar->rules)
        array_each (alternative, &(*rule)->alternatives)
            for (size_t at = 1; at < alternative->count; at++) {
                const Term *term = &alternative->items[at];
                if (term->rule != place->kind->rule || term[-1].rule ||
                    !str_equal(term[-1].text, lead))
                    continue;
                const char *same = new_variable(printer, place->kind->name);
                const char *outer = new_variable(printer, (*rule)->name);
                buffer_format(&ways, "%s(exists %s %s=%s in start: same_position(%s, %s))",
                              ways.size ? " or " : "", (*rule)->name, outer,
                              match_expression(printer, alternative, at, same), same, variable);
            }
    return ways.size && !place->kind->shape ? format(printer->arena, "(%s)", buffer_str(&ways).data)
                                            : fail(printer);
}

static const char *text_test(Frame *frame, const Phrase *atom) {
    Printer *printer = frame->printer;
    Arena *arena = printer->arena;
    const Phrase *text = phrase_operand(atom, 0);
    if (atom->say == SAY_SAME && text->say == SAY_LEAD &&
        phrase_operand(atom, 1)->say == SAY_LITERAL)
        return lead_test(frame, phrase_operand(text, 0), phrase_operand(atom, 1)->text);
    const char *variable = text_variable(frame, phrase_operand(atom, 0));
    if (printer->has_failed)
        return "";
    const Kind *kind = phrase_operand(phrase_operand(atom, 0), 0)->kind;
    Smt smt = {arena, printer->schema->grammar, kind->rule};
    if (atom->automaton) {
        const Pattern *pattern = is_json(printer) ? NULL : pattern_of(arena, atom->automaton);
        return format(arena, "(str.in_re %s %s)", variable,
                      or_fail(printer, pattern ? smt_pattern(smt, pattern) : NULL));
    }
    const Phrase *needle = phrase_operand(atom, 1);
    if (atom->say == SAY_SAME && needle->say != SAY_LITERAL)
        return format(arena, "(= %s %s)", variable, text_variable(frame, needle));
    const char *core = or_fail(printer, needle_pattern(printer, smt, needle));
    // The checker reads an escape for a control character only in a regular expression.
    if (atom->say == SAY_SAME && !printer->has_failed &&
        !str_contains_any(spelling(printer, needle->text), "\n|\t|\r"))
        return format(arena, "(= %s %s)", variable,
                      smt_string(arena, spelling(printer, needle->text)));
    if (atom->say == SAY_CONSISTS)
        core = format(arena, "(re.* %s)", core);
    // This says no more, but keeps Z3 from rewriting it to str.prefixof or str.suffixof.
    if (atom->say == SAY_STARTS || atom->say == SAY_ENDS)
        core = format(arena, "(re.+ %s)", core);
    if (atom->say == SAY_CONTAINS || atom->say == SAY_STARTS)
        core = format(arena, "(re.++ %s %s)", core, smt_anything(smt));
    // In JSON it must not start in the middle of an escape, and each link of the chain is a node.
    if ((atom->say == SAY_CONTAINS || atom->say == SAY_ENDS) && is_json(printer))
        variable = quantify(frame, chain_rule(printer, kind), variable, "");
    else if (atom->say == SAY_CONTAINS || atom->say == SAY_ENDS)
        core = format(arena, "(re.++ %s %s)", smt_anything(smt), core);
    return format(arena, "(str.in_re %s %s)", variable, core);
}

static const char *part_test(Frame *frame, const Phrase *atom) {
    Printer *printer = frame->printer;
    Arena *arena = printer->arena;
    const Phrase *place = phrase_operand(atom, 0);
    const char *variable = variable_of(frame, place);
    // Under "not", the checker drops a quantifier whose body does not name its variable.
    if (atom->say == SAY_PRESENT)
        return format(arena, "same_position(%s, %s)", variable, variable);
    if (atom->say == SAY_NULL)
        return format(arena, "(= %s \"null\")", variable);
    if (atom->say == SAY_INSIDE) {
        const char *guard =
            atom->kind == place->kind ? format(arena, "different_position(%s, @)", variable) : "";
        return format(arena, "inside(%s, %s)", variable,
                      quantify(frame, atom->kind->rule, "start", guard));
    }
    if (!has_one_order(place->kind) || (place->kind->shape && place->kind->is_real))
        return fail(printer);
    return format(
        arena, "(= %s %s)",
        quantify(frame, place->kind->rule, "start", format(arena, "before(@, %s)", variable)),
        variable);
}

static const char *atom_text(Frame *frame, const Phrase *atom) {
    if (say_is_comparison(atom->say))
        return comparison_text(frame, atom);
    return atom->say <= SAY_MATCHES ? text_test(frame, atom) : part_test(frame, atom);
}

static const char *truth_text(Printer *printer, const Phrase *truth, const char *it) {
    Arena *arena = printer->arena;
    Frame frame = {printer, it, .opening = {.arena = arena}};
    if (truth->say == SAY_NOT)
        return negation(arena, truth_text(printer, phrase_operand(truth, 0), it));
    if (truth->say == SAY_SOME) {
        it = quantify(&frame, truth->kind->rule, "start", "");
        return close_frame(&frame, truth_text(printer, phrase_operand(truth, 0), it));
    }
    if (!phrase_is_junction(truth))
        return close_frame(&frame, atom_text(&frame, truth));
    // The atoms of an "and" all need their parts, so they share quantifiers.
    bool is_and = truth->say == SAY_AND;
    Buffer all = {.arena = arena};
    array_each (operand, &truth->operands)
        buffer_format(&all, "%s%s",
                      all.size == 0 ? ""
                      : is_and      ? " and "
                                    : " or ",
                      is_and && (*operand)->say > SAY_SOME ? atom_text(&frame, *operand)
                                                           : truth_text(printer, *operand, it));
    if (all.size == 0)
        return is_and ? "true" : "false";
    return close_frame(&frame, format(arena, "(%s)", buffer_str(&all).data));
}

const char *formula_isla(Arena *arena, const Formula *formula) {
    Printer printer = {arena, formula->schema};
    if (!formula->schema->grammar || formula->truth->needs_subject)
        return NULL;
    const char *text = truth_text(&printer, formula->truth, NULL);
    if (str_starts_with(str_of(text), STR("(exists ")) ||
        str_starts_with(str_of(text), STR("(not ")) ||
        (phrase_is_junction(formula->truth) && text[0] == '('))
        text = str_terminated(arena, str_slice(str_of(text), 1, strlen(text) - 1));
    return printer.has_failed ? NULL : text;
}
