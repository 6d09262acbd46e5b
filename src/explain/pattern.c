// States are eliminated one by one, each time the one that makes the least text.
#include "explain/pattern.h"

#include <string.h>

enum { START = MAX_STATES, END, NODES };

static const Pattern empty = {PATTERN_EMPTY};

static const Pattern *make(Arena *arena, PatternKind kind, const Pattern *a, const Pattern *b) {
    Pattern *pattern = NEW(arena, Pattern);
    *pattern = (Pattern){kind, a, b, .size = 1 + a->size + (b ? b->size : 0)};
    return pattern;
}

static const Pattern *then(Arena *arena, const Pattern *a, const Pattern *b) {
    if (!a || !b)
        return NULL;
    return a == &empty ? b : b == &empty ? a : make(arena, PATTERN_THEN, a, b);
}

static const Pattern *either(Arena *arena, const Pattern *a, const Pattern *b) {
    if (!a || !b || a == b)
        return a ? a : b;
    if (a->kind != PATTERN_SET || b->kind != PATTERN_SET)
        return a == &empty ? make(arena, PATTERN_EITHER, b, a) : make(arena, PATTERN_EITHER, a, b);
    Pattern *both = arena_copy(arena, a, sizeof *a);
    for (size_t byte = 0; byte < 256; byte++)
        both->has[byte] |= b->has[byte];
    return both;
}

typedef struct {
    const Pattern *edges[NODES][NODES];
} Graph;

static Graph graph_of(Arena *arena, const Automaton *automaton) {
    Graph graph = {.edges[START][0] = &empty};
    for (size_t state = 0; state < automaton->states; state++) {
        Pattern *sets[MAX_STATES] = {0};
        for (size_t byte = 0; byte < 256; byte++) {
            size_t next = automaton->next[state][automaton->symbol_of[byte]];
            if (!sets[next])
                sets[next] = arena_copy(arena, &(Pattern){PATTERN_SET, .size = 1}, sizeof(Pattern));
            sets[next]->has[byte] = true;
            graph.edges[state][next] = sets[next];
        }
        graph.edges[state][END] = automaton->accepting >> state & 1 ? &empty : NULL;
    }
    return graph;
}

static size_t growth(const Graph *graph, size_t state) {
    size_t size = 0;
    for (size_t from = 0; from < NODES; from++)
        for (size_t to = 0; from != state && graph->edges[from][state] && to < NODES; to++)
            if (to != state && graph->edges[state][to])
                size += 1 + graph->edges[from][state]->size + graph->edges[state][to]->size;
    return size;
}

static void eliminate(Arena *arena, Graph *graph, size_t state) {
    const Pattern *loop = graph->edges[state][state];
    loop = loop ? make(arena, PATTERN_STAR, loop, NULL) : &empty;
    graph->edges[state][state] = NULL;
    for (size_t from = 0; from < NODES; from++) {
        const Pattern *into = then(arena, graph->edges[from][state], loop);
        graph->edges[from][state] = NULL;
        for (size_t to = 0; into && to < NODES; to++)
            graph->edges[from][to] =
                either(arena, graph->edges[from][to], then(arena, into, graph->edges[state][to]));
    }
    memset(graph->edges[state], 0, sizeof graph->edges[state]);
}

const Pattern *pattern_of(Arena *arena, const Automaton *automaton) {
    Graph graph = graph_of(arena, automaton);
    bool is_gone[MAX_STATES] = {0};
    for (size_t left = automaton->states; left > 0; left--) {
        // The first state goes last, so that the pattern reads from the start.
        size_t best = 0;
        for (size_t state = 1; state < automaton->states; state++)
            if (!is_gone[state] && (best == 0 || growth(&graph, state) < growth(&graph, best)))
                best = state;
        eliminate(arena, &graph, best);
        is_gone[best] = true;
    }
    return graph.edges[START][END];
}

static size_t set_size(const Pattern *set) {
    size_t size = 0;
    for (size_t byte = 0; byte < 256; byte++)
        size += set->has[byte];
    return size;
}

bool pattern_is_anything(const Pattern *pattern) {
    return pattern->kind == PATTERN_STAR && pattern->first->kind == PATTERN_SET &&
           set_size(pattern->first) == 256;
}

static void write_byte(Buffer *out, size_t byte, const char *special) {
    if (byte < ' ' || byte > '~')
        buffer_format(out, "\\x%02zx", byte);
    else
        buffer_format(out, "%s%c", strchr(special, (int)byte) ? "\\" : "", (int)byte);
}

static void write_set(Buffer *out, const Pattern *set) {
    size_t size = set_size(set);
    bool is_negated = size > 128;
    if (size == 256) {
        buffer_add_byte(out, '.');
        return;
    }
    buffer_add_string(out, size == 1 ? "" : is_negated ? "[^" : "[");
    for (size_t byte = 0; byte < 256; byte++) {
        if (set->has[byte] == is_negated)
            continue;
        write_byte(out, byte, size == 1 ? "\\/^$.|?*+()[]{}" : "\\/^-[]");
        size_t last = byte;
        while (last < 255 && set->has[last + 1] != is_negated)
            last++;
        if (last > byte + 1) {
            buffer_add_byte(out, '-');
            byte = last - 1;
        }
    }
    buffer_add_string(out, size == 1 ? "" : "]");
}

// `within` is the kind of the pattern around it.
static void write_pattern(Buffer *out, const Pattern *pattern, PatternKind within) {
    bool is_optional = pattern->second == &empty;
    bool has_brackets =
        within == PATTERN_STAR
            ? pattern->kind != PATTERN_SET
            : within == PATTERN_THEN && pattern->kind == PATTERN_EITHER && !is_optional;
    buffer_add_string(out, has_brackets ? "(" : "");
    if (pattern->kind == PATTERN_SET) {
        write_set(out, pattern);
    } else if (pattern->kind == PATTERN_STAR || is_optional) {
        write_pattern(out, pattern->first, PATTERN_STAR);
        buffer_add_byte(out, is_optional ? '?' : '*');
    } else if (pattern->kind != PATTERN_EMPTY) {
        write_pattern(out, pattern->first, pattern->kind);
        buffer_add_string(out, pattern->kind == PATTERN_EITHER ? "|" : "");
        write_pattern(out, pattern->second, pattern->kind);
    }
    buffer_add_string(out, has_brackets ? ")" : "");
}

typedef Array(const Pattern *) Patterns;

static void flatten(Arena *arena, const Pattern *pattern, Patterns *steps) {
    if (pattern->kind != PATTERN_THEN) {
        array_push(arena, steps, pattern);
        return;
    }
    flatten(arena, pattern->first, steps);
    flatten(arena, pattern->second, steps);
}

const char *pattern_text(Arena *arena, const Pattern *pattern) {
    Patterns steps = {0};
    flatten(arena, pattern, &steps);
    bool is_open = pattern_is_anything(array_last(&steps));
    Buffer out = {.arena = arena};
    buffer_add_byte(&out, '^');
    for (size_t i = 0; i < steps.count - is_open; i++)
        write_pattern(&out, steps.items[i], PATTERN_THEN);
    buffer_add_string(&out, is_open ? "" : "$");
    return buffer_str(&out).data;
}
