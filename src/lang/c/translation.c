#include "lang/c/translation.h"

#include "os/file.h"

// What C23 adds, for a libclang that is older than the compiler.
static const char c23_path[] = "/darn/c23.h";
static const char c23_header[] = "#pragma clang system_header\n"
                                 "#if __is_identifier(bool)\n"
                                 "#define bool _Bool\n"
                                 "#define true 1\n"
                                 "#define false 0\n"
                                 "#endif\n"
                                 "#if __is_identifier(static_assert)\n"
                                 "#define static_assert _Static_assert\n"
                                 "#define alignas _Alignas\n"
                                 "#define alignof _Alignof\n"
                                 "#define thread_local _Thread_local\n"
                                 "#endif\n"
                                 "#if __is_identifier(nullptr)\n"
                                 "#define nullptr ((void *)0)\n"
                                 "typedef void *nullptr_t;\n"
                                 "#endif\n"
                                 "#if __is_identifier(typeof)\n"
                                 "#define typeof __typeof__\n"
                                 "#endif\n"
                                 "#if __is_identifier(typeof_unqual)\n"
                                 "#define typeof_unqual __typeof__\n"
                                 "#endif\n"
                                 "#if __is_identifier(constexpr)\n"
                                 "#define constexpr const\n"
                                 "#endif\n"
                                 "#if __clang_major__ < 18\n"
                                 "#define auto __auto_type\n"
                                 "#endif\n";

static bool takes_value(Str flag) {
    return str_is_one_of(flag, "-D -U -I -include -imacros -isystem -iquote -idirafter -isysroot "
                               "--sysroot -target");
}

// libclang runs outside the box and obeys any flag, also one that writes a file, as -MD does.
static bool changes_meaning(Str flag) {
    return str_starts_with_any(flag, "-D|-U|-I|-i|-O|-m|--sysroot|--target|-fpack-struct") ||
           str_is_one_of(flag, "-target -pthread -nostdinc -undef -trigraphs -fsigned-char "
                               "-funsigned-char -fshort-enums -fshort-wchar -fms-extensions "
                               "-ffreestanding -fgnu89-inline -fopenmp");
}

const char *translation_standard(Strings flags) {
    const char *standard = NULL;
    array_each (flag, &flags)
        if (str_is(str_of(*flag), "-ansi") || (str_starts_with(str_of(*flag), STR("-std=")) &&
                                               !str_contains(str_of(*flag), STR("+"))))
            standard = *flag;
    return standard;
}

// Every libclang knows C23 as 2x, and that is the nearest that some have to a later standard.
static bool add_standard(Arena *arena, const TranslationRequest *request, Strings *arguments) {
    const char *standard = request->is_c23 ? "-std=gnu2x" : translation_standard(request->flags);
    bool is_gnu = standard && str_starts_with(str_of(standard), STR("-std=gnu2"));
    bool is_c23 =
        is_gnu || (standard &&
                   str_is_one_of(str_of(standard), "-std=c2x -std=c23 -std=c2y -std=iso9899:2024"));
    if (standard)
        array_push(arena, arguments, !is_c23 ? standard : is_gnu ? "-std=gnu2x" : "-std=c2x");
    if (is_c23)
        strings_add(arena, arguments, "-include", c23_path);
    return is_c23;
}

// clang drops a statement that has an error, so what gcc only warns of must be no error here.
static void add_flags(Arena *arena, const char *root, Strings flags, Strings *arguments) {
    // Given to the driver, this would change the working folder of all of darn.
    strings_add(arena, arguments, "-Xclang", format(arena, "-working-directory=%s", root));
    bool is_value = false;
    array_each (flag, &flags) {
        if (is_value || changes_meaning(str_of(*flag)))
            array_push(arena, arguments, *flag);
        is_value = !is_value && takes_value(str_of(*flag));
    }
    strings_add(arena, arguments, "-xc", "-Wno-everything", "-ferror-limit=0",
                "-fno-spell-checking", "-fno-builtin");
}

typedef struct {
    Arena *arena;
    const char *root;
    Array(struct CXUnsavedFile) files;
    Map paths;
} Unsaved;

// Of two files with one path, the first counts.
static void add_unsaved(Unsaved *unsaved, Source file) {
    if (file.path && map_add(unsaved->arena, &unsaved->paths, str_of(file.path)) &&
        (file.bytes.data || unsaved->files.count == 0))
        array_push(unsaved->arena, &unsaved->files,
                   (struct CXUnsavedFile){path_join(unsaved->arena, unsaved->root, file.path),
                                          file.bytes.data, file.bytes.size});
}

Error *translation_open(Arena *arena, const ParseRequest *file, const TranslationRequest *request,
                        Translation *translation) {
    const char *path = path_join(arena, file->root, file->source.path);
    *translation = (Translation){.is_on_disk = file_exists(path), .size = request->bytes.size};
    TRY(clang_load(arena, &translation->clang));
    const Clang *clang = translation->clang;
    Unsaved unsaved = {arena, file->root};
    add_unsaved(&unsaved, (Source){file->source.path, request->bytes});
    add_unsaved(&unsaved, request->includer);
    for (size_t i = file->overlay.count; i--;)
        add_unsaved(&unsaved, file->overlay.items[i]);
    Strings arguments = {0};
    if (add_standard(arena, request, &arguments))
        add_unsaved(&unsaved, (Source){c23_path, str_of(c23_header)});
    add_flags(arena, file->root, request->flags, &arguments);
    translation->index = clang->createIndex(0, 0);
    enum CXErrorCode status = clang->parseTranslationUnit2(
        translation->index,
        request->includer.path ? path_join(arena, file->root, request->includer.path) : path,
        arguments.items, (int)arguments.count, unsaved.files.items, (unsigned)unsaved.files.count,
        CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing,
        &translation->unit);
    if (status == CXError_Success) {
        translation->file = clang->getFile(translation->unit, path);
        return NULL;
    }
    clang->disposeIndex(translation->index);
    return error_new(arena, ERROR_PROJECT,
                     "check that clang accepts the file and its compiler flags",
                     "libclang cannot parse %s", file->source.path);
}

void translation_close(Translation *translation) {
    translation->clang->disposeTranslationUnit(translation->unit);
    translation->clang->disposeIndex(translation->index);
}

bool translation_offset(const Translation *translation, CXSourceLocation location,
                        uint32_t *offset) {
    CXFile file;
    translation->clang->getFileLocation(location, &file, NULL, NULL, offset);
    // libclang compares inodes, so it takes all files that are not on disk for one.
    bool is_same = translation->is_on_disk
                       ? translation->clang->File_isEqual(file, translation->file)
                       : file == translation->file;
    return is_same && *offset <= translation->size;
}

size_t translation_errors(Arena *arena, const Translation *translation, Indexes *offsets) {
    const Clang *clang = translation->clang;
    size_t count = 0;
    for (unsigned i = 0; i < clang->getNumDiagnostics(translation->unit); i++) {
        CXDiagnostic diagnostic = clang->getDiagnostic(translation->unit, i);
        CXSourceLocation location = clang->getDiagnosticLocation(diagnostic);
        bool is_error = clang->getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error;
        uint32_t offset;
        bool is_here = is_error && translation_offset(translation, location, &offset);
        if (is_here)
            array_push(arena, offsets, offset);
        // An includer has been cut short, perhaps within an #if.
        count += is_here || (is_error && !clang->Location_isFromMainFile(location));
        clang->disposeDiagnostic(diagnostic);
    }
    return count;
}

typedef struct {
    Arena *arena;
    const Translation *translation;
    CIncludes *includes;
} IncludeVisit;

// NOLINTNEXTLINE(readability-non-const-parameter): libclang gives the signature
static void add_include(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    (void)stack;
    const IncludeVisit *visit = data;
    const Translation *translation = visit->translation;
    const Clang *clang = translation->clang;
    Str path = clang_take_string(clang, visit->arena, clang->getFileName(file));
    if (depth == 0 || file == translation->file || str_is(path, c23_path))
        return;
    Str text = {0};
    text.data = clang->getFileContents(translation->unit, file, &text.size);
    array_push(visit->arena, visit->includes, (CInclude){path.data, str_hash(text, 0)});
}

void translation_includes(Arena *arena, const Translation *translation, CIncludes *includes) {
    translation->clang->getInclusions(translation->unit, add_include,
                                      &(IncludeVisit){arena, translation, includes});
}
