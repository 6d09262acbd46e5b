// The input is a constraint on programs of assignments.
#include "explain/isla/constraint.h"
#include "fuzz/fuzz.h"

// Nested quantifiers take as long as they like. This ends them, as a budget would.
static const double seconds_each = 0.2;

static const char bnf[] = "<start> ::= <stmt>\n"
                          "<stmt> ::= <assgn> | <assgn> \" ; \" <stmt>\n"
                          "<assgn> ::= <var> \" := \" <rhs>\n"
                          "<rhs> ::= <var> | <number>\n"
                          "<var> ::= \"a\"..\"c\"\n"
                          "<number> ::= \"-\"? <digit>+\n"
                          "<digit> ::= \"0\"..\"9\"\n";

static const char *const programs[] = {"a := 1", "b := -20 ; c := b ; a := 007"};

static const Grammar *assignments(void) {
    static Arena *arena;
    static const Grammar *grammar;
    if (!arena) {
        arena = arena_new();
        const Error *error = grammar_read(arena, "g.bnf", str_of(bnf), &grammar);
        assert(!error);
    }
    return grammar;
}

// The solver's distance must be 0 exactly where the checker agrees.
static Error *check_tree(Constraint *constraint, Arena *arena, const GrammarTree *tree) {
    bool holds;
    TRY(constraint_holds(constraint, arena, tree, &holds));
    Random random = {1};
    for (int wanted = 0; wanted < 2; wanted++) {
        SolveGoal goal = constraint_goal(constraint, arena, wanted);
        double distance;
        TRY(goal.distance(goal.context, arena, tree, &distance));
        assert(holds == wanted ? distance == 0 : distance > 0);
        Str text = tree->text;
        if (distance > 0)
            TRY(goal.improve(goal.context, arena, &random, tree, &text));
    }
    return NULL;
}

void fuzz_one(Arena *arena, Str input) {
    Stop *stop;
    const Error *error = stop_open(arena, &stop);
    assert(!error);
    stop_set_deadline(stop, clock_now() + seconds_each);
    Constraint *constraint = NULL;
    error = constraint_open(arena, "c.isla", input, assignments(), stop, &constraint);
    for (size_t i = 0; !error && i < COUNT_OF(programs); i++)
        error = check_tree(constraint, arena,
                           grammar_parse(assignments(), arena, str_of(programs[i]), NULL));
    constraint_close(constraint);
    stop_close(stop);
}
