#include "support/simulation.h"

#include "lang/language.h"
#include "support/expect.h"

#include <math.h>
#include <string.h>

enum { MOST_SITES = 16 };

Spectrum *simulated_spectrum(const SimulatedTest *tests, size_t count) {
    Arena *arena = test_arena();
    Suite *suite = NEW(arena, Suite);
    Examination *baseline = NEW(arena, Examination);
    baseline->judgements = NEW_ARRAY(arena, Judgement, count);
    for (size_t i = 0; i < count; i++) {
        array_push(arena, &suite->probes,
                   (Probe){format(arena, "test %zu", i), .file = tests[i].file});
        baseline->judgements[i] =
            (Judgement){tests[i].verdict, tests[i].verdict == VERDICT_PASS ? 0 : 1};
    }
    Spectrum *spectrum = spectrum_new(arena, strlen(tests[0].reaches), suite, baseline);
    for (size_t i = 0; i < count; i++) {
        Array(uint32_t) marks = {0};
        for (uint32_t mark = 0; mark < spectrum->marks; mark++)
            if (tests[i].reaches[mark] == 'x')
                array_push(arena, &marks, mark);
        SpectrumProfile *profile = &spectrum->profiles[i];
        profile->judgement = baseline->judgements[i];
        profile->effort = tests[i].effort;
        profile->covered =
            spectrum_mark(spectrum, profile->reached,
                          &(Outcome){.covered = marks.items, .covered_count = marks.count});
    }
    return spectrum;
}

SimulatedTest *simulated_tests(Random *random, size_t count, size_t marks) {
    SimulatedTest *tests = NEW_ARRAY(test_arena(), SimulatedTest, count);
    for (size_t i = 0; i < count; i++) {
        char *reaches = NEW_ARRAY(test_arena(), char, marks + 1);
        for (size_t mark = 0; mark < marks; mark++)
            reaches[mark] = random_below(random, 5) < 2 ? 'x' : '.';
        Verdict verdict = i > 0 && random_below(random, 2) ? VERDICT_PASS : VERDICT_FAIL;
        tests[i] = (SimulatedTest){verdict, reaches, .effort = random_below(random, 4)};
    }
    return tests;
}

Decider simulated_decider(const Spectrum *spectrum, const CandidateExecutor *executor) {
    Arena *arena = test_arena();
    BatchContext *batch = NEW(arena, BatchContext);
    *batch = (BatchContext){.spectrum = spectrum,
                            .site_count = MOST_SITES,
                            .failing = spectrum->failing,
                            .passing = spectrum->passing,
                            .trees = NEW_ARRAY(arena, EquivalenceTree *, MOST_SITES),
                            .shares = true};
    return (Decider){batch, executor, NEW(arena, Lane)};
}

void simulated_decider_close(Decider *decider) {
    for (size_t site = 0; site < MOST_SITES; site++)
        equivalence_free(decider->batch->trees[site]);
}

const Unit *simulated_unit(const char *python) {
    const Unit *unit;
    assert_ok(
        language_parse(test_arena(), &(ParseRequest){".", {"main.py", str_of(python)}}, &unit));
    return unit;
}

static const Node *node_with_text(const Unit *unit, const char *text) {
    Nodes nodes = {0};
    node_collect(test_arena(), unit->root, &nodes);
    const Node *found = NULL;
    array_each (node, &nodes)
        if (node_is_expression(*node) && str_is((*node)->text, text))
            found = *node;
    assert_non_null(found);
    return found;
}

SimulatedHole simulated_hole(bool is_condition) {
    Arena *arena = test_arena();
    const Unit *unit = simulated_unit("def f(a, b, c):\n"
                                      "    if a < b:\n"
                                      "        return a + c\n");
    const Node *target = node_with_text(unit, is_condition ? "a < b" : "a + c");
    SimulatedHole hole = {{arena, unit}};
    Edit *edit = NEW(arena, Edit);
    *edit = (Edit){"simulated", .anchor = target, .is_hole = true};
    array_push(arena, &edit->changes, (Change){CHANGE_REPLACE, target});
    for (size_t i = 0; i < SIMULATED_VARIABLES; i++) {
        hole.variables[i] =
            make_name(hole.maker, unit_lookup(unit, (Str){&"abc"[i], 1}, target->span.start));
        array_push(arena, &edit->values, hole.variables[i]);
    }
    MutantSchema schema = mutant_schema_new(arena, (Units){&unit, 1, 1});
    hole.candidate = (Candidate){edit, .switches = plan_edit(arena, &schema, edit)};
    assert_int_equal(hole.candidate.switches.count, 1);
    hole.site = hole.candidate.switches.items[0].site;
    assert_true(hole.site->id < MOST_SITES);
    return hole;
}

static const Node *random_operation(const SimulatedHole *hole, Random *random, Op op,
                                    int64_t least) {
    size_t left = random_below(random, SIMULATED_VARIABLES);
    size_t right = random_below(random, SIMULATED_VARIABLES);
    return make_binary(hole->maker, hole->variables[left], op,
                       left != right
                           ? hole->variables[right]
                           : make_integer(hole->maker, least + (int64_t)random_below(random, 2)));
}

const Node *simulated_comparison(const SimulatedHole *hole, Random *random) {
    static const Op ops[] = {OP_LESS,          OP_LESS_EQUAL, OP_GREATER,
                             OP_GREATER_EQUAL, OP_EQUAL,      OP_NOT_EQUAL};
    return random_operation(hole, random, ops[random_below(random, COUNT_OF(ops))], 0);
}

const Node *simulated_arithmetic(const SimulatedHole *hole, Random *random) {
    static const Op ops[] = {OP_ADD, OP_SUBTRACT, OP_MULTIPLY};
    return random_operation(hole, random, ops[random_below(random, COUNT_OF(ops))], 1);
}

SimulatedInput simulated_input(Random *random, size_t most_turns) {
    SimulatedInput input = {.turns = 1 + random_below(random, most_turns)};
    for (size_t i = 0; i < SIMULATED_VARIABLES; i++)
        input.variables[i] = (int64_t)random_below(random, 7) - 2;
    return input;
}

// As Python does. The result is not finite after a division by zero.
static double evaluate(const Node *node, const int64_t *variables, bool *is_real) {
    node = node_bare(node);
    if (node->kind == NODE_NAME)
        return (double)variables[node->text.data[0] - 'a'];
    if (node->count == 0)
        return (double)node->value.integer;
    double left = evaluate(node->kids[0], variables, is_real);
    double right = evaluate(node->kids[node->count - 1], variables, is_real);
    *is_real |= node->op == OP_DIVIDE;
    switch (node->op) {
    case OP_NEGATE: return -left;
    case OP_ADD: return left + right;
    case OP_SUBTRACT: return left - right;
    case OP_MULTIPLY: return left * right;
    case OP_DIVIDE: return right != 0 ? left / right : (double)NAN;
    case OP_FLOOR_DIVIDE: return right != 0 ? floor(left / right) : (double)NAN;
    case OP_REMAINDER: return left - right * floor(left / right);
    case OP_LESS: return left < right;
    case OP_LESS_EQUAL: return left <= right;
    case OP_GREATER: return left > right;
    case OP_GREATER_EQUAL: return left >= right;
    case OP_EQUAL: return left == right;
    case OP_NOT_EQUAL: return left != right;
    case OP_AND: return left != 0 ? right : left;
    case OP_OR: return left != 0 ? left : right;
    default: fail_msg("the simulation lacks operator %d", node->op); return 0;
    }
}

static WireValue wire_value(const Site *site, double number, bool is_real) {
    if (!isfinite(number))
        return (WireValue){WIRE_UNKNOWN};
    if (site->type == &type_boolean)
        return (WireValue){WIRE_BOOLEAN, .bits = number != 0};
    return is_real ? (WireValue){WIRE_FLOAT64, .real = number}
                   : (WireValue){WIRE_INT64, .integer = (int64_t)number};
}

SimulatedRun simulated_run(const SimulatedHole *hole, const Node *formula, SimulatedInput input) {
    const Nodes *atoms = &hole->site->atoms;
    size_t width = atoms->count + 1;
    WireValue *values = NEW_ARRAY(test_arena(), WireValue, width * input.turns);
    int64_t *variables = input.variables;
    Buffer results = {.arena = test_arena()};
    size_t rows = 0;
    while (rows < input.turns) {
        WireValue *row = &values[width * rows++];
        bool is_real = false;
        double result = evaluate(formula, variables, &is_real) + 0.0; // which is never -0
        row[0] = wire_value(hole->site, result, is_real);
        for (size_t i = 0; i < atoms->count; i++)
            row[1 + i] =
                (WireValue){WIRE_INT64, .integer = variables[atoms->items[i]->text.data[0] - 'a']};
        buffer_format(&results, "%g%s ", result, is_real ? "f" : "");
        if (!isfinite(result) || (int64_t)result + variables[2] == 3)
            break;
        int64_t next = (variables[0] + 2 * variables[1] + (int64_t)result) % 5;
        memmove(variables, variables + 1, (SIMULATED_VARIABLES - 1) * sizeof *variables);
        variables[SIMULATED_VARIABLES - 1] = next;
    }
    return (SimulatedRun){{values, rows, width}, buffer_str(&results).data};
}

Judgement simulated_judgement(SimulatedRun run, SimulatedRun intended) {
    return strcmp(run.results, intended.results) == 0 ? (Judgement){VERDICT_PASS}
                                                      : (Judgement){VERDICT_FAIL, 1};
}
