// The grammars that need no file.
#include "inputs/grammar.h"

#include "os/file.h"

#include <string.h>

enum { LARGEST_FILE = 4 << 20 };

#define NUMBER_RULES                                                                               \
    "<number> ::= <sign> <whole> <fraction>\n"                                                     \
    "<sign> ::= \"\" | \"-\"\n"                                                                    \
    "<whole> ::= \"0\" | <nonzero> | <nonzero> <digits>\n"                                         \
    "<fraction> ::= \"\" | \".\" <digits>\n"                                                       \
    "<digits> ::= <digit> | <digit> <digits>\n"                                                    \
    "<digit> ::= \"0\"..\"9\"\n"                                                                   \
    "<nonzero> ::= \"1\"..\"9\"\n"

#define LETTER_RULE "<letter> ::= \"a\"..\"z\" | \"A\"..\"Z\"\n"

static const struct {
    const char *name, *source;
} builtins[] = {
    {"numbers", "<start> ::= <numbers>\n"
                "<numbers> ::= <number> | <number> <space> <numbers>\n"
                "<space> ::= \" \" | \"\\n\"\n" NUMBER_RULES},
    {"json",
     "<start> ::= <space> <value> <space>\n"
     "<value> ::= <object> | <array> | <string> | <numeral> | \"true\" | \"false\" | \"null\"\n"
     "<object> ::= \"{\" <space> \"}\" | \"{\" <members> \"}\"\n"
     "<members> ::= <member> | <member> \",\" <members>\n"
     "<member> ::= <space> <key> <space> \":\" <element>\n"
     "<key> ::= <string>\n"
     "<array> ::= \"[\" <space> \"]\" | \"[\" <elements> \"]\"\n"
     "<elements> ::= <element> | <element> \",\" <elements>\n"
     "<element> ::= <space> <value> <space>\n"
     "<string> ::= \"\\\"\" <characters> \"\\\"\"\n"
     "<characters> ::= \"\" | <character> <characters>\n"
     "<character> ::= <letter> | <letter> | <digit> | <symbol> | <escape> | <unicode>\n"
     "<symbol> ::= \" \"..\"!\" | \"#\"..\"/\" | \":\"..\"@\" | \"[\" | \"]\"..\"`\" |"
     " \"{\"..\"~\"\n"
     "<escape> ::= \"\\\\\\\"\" | \"\\\\\\\\\" | \"\\\\/\" | \"\\\\b\" | \"\\\\f\" | \"\\\\n\" |"
     " \"\\\\r\" | \"\\\\t\" | \"\\\\u\" <hex> <hex> <hex> <hex>\n"
     "<unicode> ::= \"\\xa0\"..\"\\xff\"\n"
     "<hex> ::= \"0\"..\"9\" | \"a\"..\"f\" | \"A\"..\"F\"\n"
     "<numeral> ::= <number> | <number> <exponent>\n"
     "<exponent> ::= (\"e\" | \"E\") (\"\" | \"+\" | \"-\") <digits>\n"
     "<space> ::= \"\" | \"\" | \"\" | \"\" | <blanks>\n"
     "<blanks> ::= <blank> | <blank> <blanks>\n"
     "<blank> ::= \" \" | \"\\n\" | \"\\t\" | \"\\r\"\n" NUMBER_RULES LETTER_RULE},
    {"csv", "<start> ::= <rows>\n"
            "<rows> ::= <row> | <row> \"\\n\" <rows>\n"
            "<row> ::= <cells>\n"
            "<cells> ::= <cell> | <cell> \",\" <cells>\n"
            "<cell> ::= \"\" | <number> | <bare> | <quoted>\n"
            "<bare> ::= <character> | <character> <bare>\n"
            "<quoted> ::= \"\\\"\" <content> \"\\\"\"\n"
            "<content> ::= \"\" | <character> <content> | <special> <content>\n"
            "<special> ::= \",\" | \"\\\"\\\"\" | \"\\n\"\n"
            "<character> ::= <letter> | <letter> | <digit> | <symbol>\n"
            "<symbol> ::= \" \"..\"!\" | \"#\"..\"+\" | \"-\"..\"/\" | \":\"..\"@\" |"
            " \"[\"..\"`\" | \"{\"..\"~\"\n" NUMBER_RULES LETTER_RULE},
    {"argv", "<start> ::= \"\" | <arguments>\n"
             "<arguments> ::= <argument> | <argument> \" \" <arguments>\n"
             "<argument> ::= <flag> | <option> | <value> | \"-\" | \"--\"\n"
             "<flag> ::= \"-\" <letter> | \"-\" <letter> <value>\n"
             "<option> ::= \"--\" <name> | \"--\" <name> \"=\" | \"--\" <name> \"=\" <value>\n"
             "<name> ::= <letter> | <name> <letter> | <name> <digit> | <name> \"-\"\n"
             "<value> ::= <number> | <word>\n"
             "<word> ::= <character> | <word> <character> | <word> \"-\"\n"
             "<character> ::= <letter> | <letter> | <digit> | <symbol>\n"
             "<symbol> ::= \".\" | \"_\" | \"/\" | \",\" | \":\" | \"=\" | \"+\" | \"@\" |"
             " \"%\"\n" NUMBER_RULES LETTER_RULE},
    {"text", "<start> ::= <lines>\n"
             "<lines> ::= <line> | <line> \"\\n\" <lines>\n"
             "<line> ::= <characters>\n"
             "<characters> ::= \"\" | <character> <characters>\n"
             "<character> ::= <letter> | <letter> | <digit> | <space> | <symbol>\n"
             "<space> ::= \" \" | \"\\t\"\n"
             "<symbol> ::= \"!\"..\"/\" | \":\"..\"@\" | \"[\"..\"`\" | \"{\"..\"~\"\n"
             "<digit> ::= \"0\"..\"9\"\n" LETTER_RULE},
};

// The configuration may have put its folder in front of a built-in name.
Error *grammar_load(Arena *arena, const char *path, const Grammar **grammar) {
    bool is_file = file_exists(path) && !file_is_folder(path);
    for (size_t i = 0; !is_file && i < COUNT_OF(builtins); i++)
        if (!strcmp(path_name(path), builtins[i].name))
            return grammar_read(arena, builtins[i].name, str_of(builtins[i].source), grammar);
    Str bytes;
    Error *error = file_read(arena, path, LARGEST_FILE, &bytes);
    if (error && !is_file)
        error->hint = "name a file of BNF or JSON, or a built-in grammar: " BUILTIN_GRAMMARS;
    return error ? error : grammar_read(arena, path, bytes, grammar);
}
