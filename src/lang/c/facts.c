#include "lang/c/facts.h"

// Each level of cursors takes stack. Code that lies deeper has no facts, and so gets no site.
enum { DEEPEST = 4 * UNIT_DEEPEST };

typedef struct {
    const Clang *clang;
    Arena *arena;
    const Translation *translation;
    enum CXCursorKind top_kind; // CXCursor_TranslationUnit, whose number changed in version 15
    size_t inclusion;
    // How far the file has been read: libclang gives all directives first, and then the code.
    uint32_t directives_end, code_end;
    Map definitions; // counts the copies of each function, by its span
    CTypeTable types;
    CFacts *facts;
    Map globals; // of Symbol, by name
} Gatherer;

// Where a cursor stands.
typedef struct {
    Gatherer *gatherer;
    Span scope;
    bool is_local;
    Span expression; // the span of the nearest expression around it
    Span statement;  // the span of the nearest statement around it
    Span loop_macro; // the macro from which the loop around it comes
    const Symbol *function;
    size_t depth;
} Context;

// False when the range is not in the file.
static bool span_of(const Gatherer *gatherer, CXSourceRange range, Span *span) {
    const Clang *clang = gatherer->clang;
    return translation_offset(gatherer->translation, clang->getRangeStart(range), &span->start) &&
           translation_offset(gatherer->translation, clang->getRangeEnd(range), &span->end) &&
           span->start <= span->end;
}

static Span whole_file(const Gatherer *gatherer) {
    return (Span){0, (uint32_t)gatherer->translation->size};
}

static WireValue evaluate(const Gatherer *gatherer, CXCursor cursor, const Type *type) {
    const Clang *clang = gatherer->clang;
    WireValue value = {0};
    CXEvalResult result =
        c_scalar(type) && !type_is_address(type) ? clang->Cursor_Evaluate(cursor) : NULL;
    if (!result)
        return value;
    if (clang->EvalResult_getKind(result) == CXEval_Int)
        value = (WireValue){WIRE_INT64, .integer = clang->EvalResult_getAsLongLong(result)};
    if (clang->EvalResult_getKind(result) == CXEval_Float)
        value = (WireValue){WIRE_FLOAT64, .real = clang->EvalResult_getAsDouble(result)};
    clang->EvalResult_dispose(result);
    if (value.kind != WIRE_UNKNOWN)
        term_convert(&value, c_scalar(type));
    return value;
}

static Symbol *new_symbol(Gatherer *gatherer, SymbolKind kind, Str name, Span scope) {
    Symbol *symbol = NEW(gatherer->arena, Symbol);
    *symbol = (Symbol){.kind = kind, .name = name, .type = &c_int, .scope = scope};
    array_push(gatherer->arena, &gatherer->facts->symbols, symbol);
    return symbol;
}

// A global that is declared several times is one symbol, placed at its last declaration here.
static Symbol *declare(const Context *context, CXCursor cursor, SymbolKind kind) {
    Gatherer *gatherer = context->gatherer;
    const Clang *clang = gatherer->clang;
    Str name = clang_take_string(clang, gatherer->arena, clang->getCursorSpelling(cursor));
    Span span = {0};
    uint32_t at = 0;
    bool is_here =
        span_of(gatherer, clang->getCursorExtent(cursor), &span) &&
        translation_offset(gatherer->translation, clang->getCursorLocation(cursor), &at) &&
        span.start <= at;
    Symbol *symbol = context->is_local ? NULL : map_get(&gatherer->globals, name);
    if (!symbol) {
        uint32_t start = !is_here ? (context->is_local ? context->scope.start : gatherer->code_end)
                         : kind == SYMBOL_VARIABLE ? span.end
                                                   : at;
        symbol = new_symbol(gatherer, kind, name, (Span){start, context->scope.end});
        symbol->is_local = context->is_local;
        if (!context->is_local)
            map_put(gatherer->arena, &gatherer->globals, name, symbol);
    }
    CXType type = clang->getCursorType(cursor);
    symbol->type = c_type_from_clang(&gatherer->types, type);
    symbol->is_parameter = cursor.kind == CXCursor_ParmDecl;
    if (symbol->is_parameter && symbol->type->kind == TYPE_ARRAY)
        symbol->type = c_decayed(gatherer->arena, symbol->type);
    symbol->is_read_only = clang->isConstQualifiedType(clang->getCanonicalType(type));
    symbol->is_hidden = clang->isVolatileQualifiedType(clang->getCanonicalType(type)) ||
                        clang->Cursor_getStorageClass(cursor) == CX_SC_Register;
    if (is_here) {
        symbol->declaration = (Span){span.start, at};
        map_put(gatherer->arena, &gatherer->facts->symbols_by_place, KEY_OF(at), symbol);
    }
    return symbol;
}

static void declare_enumerator(const Context *context, CXCursor cursor, CXCursor parent) {
    Gatherer *gatherer = context->gatherer;
    Symbol *symbol = declare(context, cursor, SYMBOL_CONSTANT);
    long long value = gatherer->clang->getEnumConstantDeclValue(cursor);
    symbol->value = term_narrow((uint64_t)value, c_scalar(symbol->type));
    symbol->family = c_type_from_clang(&gatherer->types, gatherer->clang->getCursorType(parent));
}

// A macro that is one whole number is a constant, even where the file does not use it yet.
static void declare_macro(Gatherer *gatherer, CXCursor cursor) {
    const Clang *clang = gatherer->clang;
    CXToken *tokens;
    unsigned count;
    clang->tokenize(gatherer->translation->unit, clang->getCursorExtent(cursor), &tokens, &count);
    Str texts[2] = {0};
    for (unsigned i = 0; count == 2 && i < count; i++)
        texts[i] =
            clang_take_string(clang, gatherer->arena,
                              clang->getTokenSpelling(gatherer->translation->unit, tokens[i]));
    char *end = NULL;
    long long number = texts[1].size ? strtoll(texts[1].data, &end, 0) : 0;
    if (end && !*end && number <= INT32_MAX && !str_starts_with(texts[0], STR("_"))) {
        Span span = {0};
        bool is_here =
            span_of(gatherer, clang->getTokenExtent(gatherer->translation->unit, tokens[1]), &span);
        Symbol *symbol = new_symbol(
            gatherer, SYMBOL_CONSTANT, texts[0],
            (Span){is_here ? span.end : gatherer->directives_end, whole_file(gatherer).end});
        symbol->value = term_integer(WIRE_INT32, (uint64_t)number);
        if (is_here) {
            symbol->declaration = span;
            array_push(gatherer->arena, &gatherer->facts->number_macros, symbol);
        }
    }
    clang->disposeTokens(gatherer->translation->unit, tokens, count);
}

// Names from system headers become symbols only when the file uses them.
static void declare_referenced(Gatherer *gatherer, CXCursor reference, CExpressionFact *fact) {
    const Clang *clang = gatherer->clang;
    CXCursor cursor = clang->getCursorReferenced(reference);
    if (cursor.kind == CXCursor_EnumConstantDecl)
        fact->value = evaluate(gatherer, reference, fact->type);
    bool is_function = cursor.kind == CXCursor_FunctionDecl;
    if (!is_function && (cursor.kind != CXCursor_VarDecl ||
                         !clang->Location_isInSystemHeader(clang->getCursorLocation(cursor))))
        return;
    Str name = clang_take_string(clang, gatherer->arena, clang->getCursorSpelling(cursor));
    Context global = {gatherer, whole_file(gatherer)};
    if (!map_get(&gatherer->globals, name))
        declare(&global, cursor, is_function ? SYMBOL_FUNCTION : SYMBOL_VARIABLE)->scope =
            global.scope;
}

static bool same_span(Span a, Span b) {
    return a.start == b.start && a.end == b.end;
}

// All of a macro's expansion has the macro's span, so the first expression seen is the outermost.
static void note_expression(Context *context, CXCursor cursor, CXCursor parent, Span span) {
    Gatherer *gatherer = context->gatherer;
    CFacts *facts = gatherer->facts;
    const Span *macro = map_get(&facts->macro_uses, KEY_OF(span.start));
    bool is_macro = macro && same_span(*macro, span);
    CExpressionFact *fact = map_get(&facts->expressions, KEY_OF(span));
    if (fact) {
        fact->is_scattered |= is_macro && !same_span(context->expression, span);
    } else {
        fact = NEW(gatherer->arena, CExpressionFact);
        fact->type = c_type_from_clang(&gatherer->types, gatherer->clang->getCursorType(cursor));
        fact->is_null_pointer =
            fact->type->kind == TYPE_INTEGER && parent.kind == CXCursor_UnexposedExpr &&
            gatherer->clang->getCanonicalType(gatherer->clang->getCursorType(parent)).kind ==
                CXType_Pointer;
        fact->is_cast = cursor.kind == CXCursor_CStyleCastExpr;
        if (fact->is_cast && !is_macro)
            array_push(gatherer->arena, &facts->casts, span);
        if (is_macro || cursor.kind == CXCursor_IntegerLiteral ||
            cursor.kind == CXCursor_FloatingLiteral || cursor.kind == CXCursor_CharacterLiteral ||
            cursor.kind == CXCursor_UnaryExpr)
            fact->value = evaluate(gatherer, cursor, fact->type);
        if (cursor.kind == CXCursor_DeclRefExpr)
            declare_referenced(gatherer, cursor, fact);
        map_put(gatherer->arena, &facts->expressions, KEY_OF(span), fact);
        array_push(gatherer->arena, &facts->expression_spans, span);
    }
    if (!span_contains(span, context->expression) || !is_macro)
        context->expression = span;
}

static bool is_label(enum CXCursorKind kind) {
    return kind == CXCursor_LabelStmt || kind == CXCursor_CaseStmt || kind == CXCursor_DefaultStmt;
}

static void note_statement(const Context *context, CXCursor cursor, CXCursor parent, Span span) {
    Gatherer *gatherer = context->gatherer;
    CFacts *facts = gatherer->facts;
    CStatementFact fact = {span.end, parent.kind == CXCursor_CompoundStmt || is_label(parent.kind),
                           is_label(cursor.kind)};
    if (!map_get(&facts->statements, KEY_OF(span.start)))
        map_put(gatherer->arena, &facts->statements, KEY_OF(span.start),
                arena_copy(gatherer->arena, &fact, sizeof fact));
    else if (context->statement.start != span.start)
        map_add(gatherer->arena, &facts->sequences, KEY_OF(span.start));
    if (cursor.kind == CXCursor_DeclStmt && !span_contains(span, context->scope))
        map_add(gatherer->arena, &facts->declarations, KEY_OF(span.start));
    if (context->loop_macro.end && span.start >= context->loop_macro.end)
        array_push(gatherer->arena, &facts->loop_macros, context->loop_macro);
}

static bool holds_statements(enum CXCursorKind kind) {
    return kind != CXCursor_ReturnStmt && kind != CXCursor_DeclStmt && kind >= CXCursor_LabelStmt &&
           kind <= CXCursor_ForStmt;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

static void visit_code(const Context *outer, CXCursor cursor, CXCursor parent, Span span) {
    Gatherer *gatherer = outer->gatherer;
    Context context = *outer;
    context.loop_macro = (Span){0};
    map_add(gatherer->arena, &gatherer->facts->starts, KEY_OF(span.start));
    if (holds_statements(parent.kind)) {
        note_statement(outer, cursor, parent, span);
        context.statement = span;
    }
    if (gatherer->clang->isExpression(cursor.kind) && cursor.kind != CXCursor_UnexposedExpr)
        note_expression(&context, cursor, parent, span);
    if (cursor.kind == CXCursor_CompoundStmt || cursor.kind == CXCursor_ForStmt)
        context.scope = span;
    const Span *macro = map_get(&gatherer->facts->macro_uses, KEY_OF(span.start));
    if (macro && (cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_WhileStmt))
        context.loop_macro = *macro;
    if (parent.kind == CXCursor_FunctionDecl && cursor.kind == CXCursor_CompoundStmt && !macro)
        array_push(gatherer->arena, &gatherer->facts->functions,
                   (CFunctionFact){outer->scope, span, outer->function});
    if (++context.depth < DEEPEST)
        gatherer->clang->visitChildren(cursor, visit, &context);
}

static void visit_function(const Context *outer, CXCursor cursor, const Span *span) {
    Gatherer *gatherer = outer->gatherer;
    Context context = {gatherer, whole_file(gatherer)};
    context.function = declare(&context, cursor, SYMBOL_FUNCTION);
    if (!span)
        return;
    // The functions that one macro defines have one span, and are no copies.
    const Span *macro = map_get(&gatherer->facts->macro_uses, KEY_OF(span->start));
    size_t copy = macro && same_span(*macro, *span)
                      ? 0
                      : map_count(gatherer->arena, &gatherer->definitions, KEY_OF(*span));
    gatherer->facts->has_repeats |= copy > 0 && gatherer->facts->functions.count > 0;
    if (copy != gatherer->inclusion)
        return;
    context.scope = *span;
    context.is_local = true;
    gatherer->clang->visitChildren(cursor, visit, &context);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
    const Context *context = data;
    Gatherer *gatherer = context->gatherer;
    const Clang *clang = gatherer->clang;
    bool is_top = parent.kind == gatherer->top_kind;
    if (is_top && clang->Location_isInSystemHeader(clang->getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    Span span;
    bool is_here = span_of(gatherer, clang->getCursorExtent(cursor), &span);
    if (is_here && cursor.kind == CXCursor_InclusionDirective)
        gatherer->directives_end = span.start;
    if (is_here && is_top && cursor.kind == CXCursor_FunctionDecl)
        gatherer->code_end = span.end;
    switch (cursor.kind) {
    case CXCursor_MacroDefinition: declare_macro(gatherer, cursor); return CXChildVisit_Continue;
    case CXCursor_MacroExpansion:
        if (is_here)
            map_put(gatherer->arena, &gatherer->facts->macro_uses, KEY_OF(span.start),
                    arena_copy(gatherer->arena, &span, sizeof span));
        return CXChildVisit_Continue;
    case CXCursor_FunctionDecl:
        visit_function(context, cursor, is_here ? &span : NULL);
        return CXChildVisit_Continue;
    case CXCursor_EnumConstantDecl:
        declare_enumerator(context, cursor, parent);
        return CXChildVisit_Continue;
    case CXCursor_ParmDecl:
        if (parent.kind == CXCursor_FunctionDecl)
            declare(context, cursor, SYMBOL_VARIABLE);
        return CXChildVisit_Continue;
    case CXCursor_VarDecl:
        declare(context, cursor, SYMBOL_VARIABLE);
        if (is_top && is_here) {
            array_push(gatherer->arena, &gatherer->facts->globals, span);
            map_add(gatherer->arena, &gatherer->facts->starts, KEY_OF(span.start));
        }
        return is_here ? CXChildVisit_Recurse : CXChildVisit_Continue;
    default:
        if (!is_here || !(clang->isExpression(cursor.kind) || clang->isStatement(cursor.kind)))
            return CXChildVisit_Recurse;
        visit_code(context, cursor, parent, span);
        return CXChildVisit_Continue;
    }
}

bool facts_have_code_in(const CFacts *facts, Span range) {
    for (uint32_t at = range.start; at < range.end; at++)
        if (map_get(&facts->starts, KEY_OF(at)))
            return true;
    return false;
}

// What one inclusion of the file skips, another may compile.
static void gather_skipped(Gatherer *gatherer) {
    CXSourceRangeList *ranges = gatherer->clang->getAllSkippedRanges(gatherer->translation->unit);
    Map seen = {0};
    for (unsigned i = 0; i < ranges->count; i++) {
        Span span;
        if (span_of(gatherer, ranges->ranges[i], &span) &&
            map_add(gatherer->arena, &seen, KEY_OF(span)) &&
            !facts_have_code_in(gatherer->facts, span))
            array_push(gatherer->arena, &gatherer->facts->skipped, span);
    }
    gatherer->clang->disposeSourceRangeList(ranges);
}

CFacts facts_gather(Arena *arena, const Translation *translation, size_t inclusion) {
    const Clang *clang = translation->clang;
    CFacts facts = {0};
    CXCursor top = clang->getTranslationUnitCursor(translation->unit);
    Gatherer gatherer = {
        clang, arena, translation, top.kind, inclusion, .types = {clang, arena}, .facts = &facts};
    Context context = {&gatherer, whole_file(&gatherer)};
    clang->visitChildren(top, visit, &context);
    gather_skipped(&gatherer);
    facts.error_count = translation_errors(arena, translation, &facts.errors);
    return facts;
}
