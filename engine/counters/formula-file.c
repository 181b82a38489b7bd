/* Reads the sections and keys of a formula file. The formulas themselves are left as text. */
#include "engine/counters/naming.h"
#include "engine/counters/private.h"
#include "engine/wire/translatable.h"

typedef enum {
    NAME,
    DESCRIPTION,
    COUNTERS,
    FORMULA,
    GROUP,
    UNIT,
    TYPE,
    SAMPLING,
    RAW,
    KEYS
} Key;

static const char *const key_names[KEYS] = {
    "name", "description", "counters", "formula", "group", "unit", "type", "sampling", "raw",
};

typedef struct {
    char *text; /* with the lines that continue it; NULL if the key was not given */
    char *end;
    DrtPlace place;
} Value;

typedef struct {
    DrtCatalogue *catalogue;
    bool shipped;
    DrtPlace line_place;
    char *line;

    /* The section being read. */
    bool in_section;
    bool is_set;
    char *id; /* NULL if it is of no use */
    DrtPlace place;
    const char *fault;
    Value values[KEYS];
    Value *last;
} Reader;

DrtPlace drt_place_advance(DrtPlace place, const char *text, const char *at)
{
    for (; text < at; text++) {
        place.line += *text == '\n';
        place.column = *text == '\n' ? 1 : place.column + ((*text & 0xc0) != 0x80);
    }
    return place;
}

static void complain(Reader *self, DrtPlace place, const char *message)
{
    drt_catalogue_complain(self->catalogue, place, message);
    if (!self->fault)
        self->fault = message;
}

static void refuse_line(Reader *self, const char *at, const char *message)
{
    complain(self, drt_place_advance(self->line_place, self->line, at), message);
    self->last = NULL;
}

static char *skip_blanks(char *text)
{
    return text + strspn(text, " \t");
}

/* Makes one line of it, in place, less its comments and any quotes around it. */
static char *flatten(const Value *value, bool has_end_comments, char joint)
{
    if (!value->text)
        return NULL;
    char *to = value->text;
    for (char *from = to; *from;) {
        if (*from == '\n') {
            from = skip_blanks(from + 1);
            if (*from == '#' || *from == ';')
                from += strcspn(from, "\n");
            else if (*from != '\n' && to > value->text && to[-1] != joint)
                *to++ = joint;
        } else if (*from == '#' && has_end_comments) {
            from += strcspn(from, "\n");
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
    char *text = drt_trim(value->text);
    char *quote = *text == '"' ? strchr(text + 1, '"') : NULL;
    if (!quote || quote[1])
        return text;
    *quote = '\0';
    return text + 1;
}

/* The index of the key's value among the words, or DRT_UNDECLARED. */
static uint8_t choose(Reader *self, Key key, const char *const *words, size_t count)
{
    const char *text = flatten(&self->values[key], true, ' ');
    if (!text)
        return DRT_UNDECLARED;
    char list[256] = "";
    for (size_t i = 0; i < count; i++) {
        if (drt_is_like(text, words[i]))
            return (uint8_t)i;
        strncat(list, i ? ", " : "", sizeof list - strlen(list) - 1);
        strncat(list, words[i], sizeof list - strlen(list) - 1);
    }
    DrtCatalogue *catalogue = self->catalogue;
    complain(self, self->values[key].place,
             drt_pool_print(catalogue, &catalogue->lasting, N_("\"%s\" must be one of: %s."),
                            key_names[key], list));
    return DRT_UNDECLARED;
}

static void end_set(Reader *self)
{
    const char *counters = flatten(&self->values[COUNTERS], true, ',');
    if (!counters)
        complain(self, self->place, N_("This set needs a line \"counters = …\"."));
    else if (self->catalogue->set_count == DRT_MAX_SETS)
        complain(self, self->place, N_("There are over 1024 sets. Remove some."));
    else
        drt_catalogue_put_set(self->catalogue,
                              &(DrtCounterSet){
                                  .id = self->id,
                                  .name = flatten(&self->values[NAME], false, ' '),
                                  .description = flatten(&self->values[DESCRIPTION], false, ' '),
                                  .counters = counters,
                                  .shipped = self->shipped,
                              });
}

static void end_counter(Reader *self)
{
    DrtCatalogue *catalogue = self->catalogue;
    const DrtCounter *old =
        drt_catalogue_get(catalogue, drt_catalogue_find_id(catalogue, self->id));
    if (old && !old->formula) {
        if (!self->shipped)
            complain(self, self->place, N_("A measured counter has this id. Choose another."));
        return;
    }
    const Value *formula = &self->values[FORMULA];
    if (!formula->text && !self->fault)
        complain(self, self->place, N_("This counter needs a line \"formula = …\"."));

    const char *units[DRT_UNITS];
    for (DrtUnit i = 0; i < DRT_UNITS; i++)
        units[i] = drt_unit_name(i);
    uint8_t unit = choose(self, UNIT, units, DRT_UNITS);
    uint8_t type = choose(self, TYPE, (const char *[]){"integer", "real"}, 2);
    uint8_t sampling = choose(self, SAMPLING, (const char *[]){"discrete", "streaming"}, 2);
    uint8_t raw = choose(self, RAW, (const char *[]){"true", "yes", "false", "no"}, 4);
    const char *group = flatten(&self->values[GROUP], false, ' ');
    const char *text =
        drt_pool_print(catalogue, &catalogue->lasting, "%s", formula->text ? formula->text : "");

    DrtEntry *entry = drt_catalogue_put(
        catalogue, &(DrtCounter){
                       .id = self->id,
                       .name = flatten(&self->values[NAME], false, ' '),
                       .group = group ? group : N_("Derived"),
                       .description = flatten(&self->values[DESCRIPTION], false, ' '),
                       .source = self->place.file,
                       .unavailable = N_("Its formula has not been compiled."),
                       .traits = {.aggregation = DRT_AGGREGATE_FORMULA,
                                  .flags = raw < 2 ? DRT_COUNTER_RAW : 0},
                   });
    if (!entry) {
        complain(self, self->place, N_("There is no room for more counters."));
        return;
    }
    entry->counter.formula = text;
    entry->place = formula->text ? formula->place : self->place;
    entry->fault = self->fault;
    entry->unit = unit;
    entry->type = type;
    entry->sampling = sampling;
    entry->shipped = self->shipped;
}

static void end_section(Reader *self)
{
    for (Key key = 0; key < KEYS; key++) {
        if (self->values[key].text)
            *self->values[key].end = '\0';
    }
    if (self->id)
        (self->is_set ? end_set : end_counter)(self);
    memset(self->values, 0, sizeof self->values);
    self->id = NULL;
    self->fault = NULL;
    self->last = NULL;
}

static void begin_section(Reader *self, char *start, char *end)
{
    end_section(self);
    self->in_section = true;
    self->is_set = false;
    self->place = drt_place_advance(self->line_place, self->line, start);
    char *bracket = memchr(start, ']', end - start);
    char *rest = bracket ? skip_blanks(bracket + 1) : NULL;
    if (!rest || (rest < end && *rest != '#' && *rest != ';')) {
        refuse_line(self, rest ? rest : end, N_("A section's line must end with \"]\"."));
        return;
    }
    *bracket = '\0';
    for (char *at = start; *at; at++)
        *at = drt_to_lower(*at);
    char *id = drt_trim(start + 1);
    self->is_set = drt_begins_with(id, "set", 3) && drt_is_space(id[3]);
    id = self->is_set ? skip_blanks(id + 3) : id;
    if (drt_counter_id_is_valid(id))
        self->id = id;
    else
        refuse_line(self, id,
                    N_("An id begins with a letter, and has up to 127 letters, digits, \"_\" and "
                       "dots between them."));
}

static void read_line(Reader *self, char *end)
{
    char *start = skip_blanks(self->line);
    if (start == end || *start == '#' || *start == ';')
        return;
    if (*start == '[') {
        begin_section(self, start, end);
        return;
    }
    size_t length = 0;
    while (drt_is_word(start[length]))
        length++;
    char *sign = skip_blanks(start + length);
    bool is_pair = length && sign[0] == '=' && sign[1] != '=';
    Key key = 0;
    while (key < KEYS &&
           !(drt_begins_with(key_names[key], start, length) && !key_names[key][length]))
        key++;

    if (!self->in_section) {
        refuse_line(self, start, N_("Begin with a counter's id in square brackets: [my.counter]."));
    } else if (!is_pair && self->last && start > self->line) {
        self->last->end = end;
    } else if (!is_pair) {
        refuse_line(self, start,
                    N_("Expected \"key = value\". Indent a line that continues a value."));
    } else if (self->is_set ? key > COUNTERS : key == KEYS || key == COUNTERS) {
        refuse_line(self, start,
                    self->is_set
                        ? N_("A set's keys are counters, name and description.")
                        : N_("A counter's keys are formula, name, group, description, unit, "
                             "type, sampling and raw."));
    } else if (self->values[key].text) {
        refuse_line(self, start, N_("This key was already given. Remove one of the two."));
    } else {
        char *text = skip_blanks(sign + 1);
        self->last = &self->values[key];
        *self->last = (Value){text, end, drt_place_advance(self->line_place, self->line, text)};
    }
}

/* Without a byte order mark, with "\n" for every line end and a space for a no-break space. */
static char *dup_normalised(const char *text)
{
    char *copy = calloc(strlen(text) + 1, 1);
    if (!copy)
        return NULL;
    text += drt_begins_with(text, "\xef\xbb\xbf", 3) ? 3 : 0;
    for (char *to = copy; *text; text++) {
        if (drt_begins_with(text, "\xc2\xa0", 2)) {
            *to++ = ' ';
            text++;
        } else if (*text != '\r') {
            *to++ = *text;
        } else if (text[1] != '\n') {
            *to++ = '\n';
        }
    }
    return copy;
}

bool drt_catalogue_add_formulas(DrtCatalogue *self, const DrtFormulaFile *file)
{
    Reader reader = {
        .catalogue = self,
        .shipped = file->shipped,
        .line_place = {drt_pool_print(self, &self->lasting, "%s", file->name), 1, 1},
    };
    self->problem_count = self->file_problem_count;
    char *text = NULL;
    if (strnlen(file->text, DRT_MAX_FORMULA_FILE_BYTES + 1) > DRT_MAX_FORMULA_FILE_BYTES) {
        complain(&reader, reader.line_place, N_("The file is larger than 1 MiB. Split it."));
    } else {
        text = dup_normalised(file->text);
        self->starved |= !text;
    }
    for (reader.line = text; reader.line; reader.line_place.line++) {
        char *end = reader.line + strcspn(reader.line, "\n");
        char *next = *end ? end + 1 : NULL;
        read_line(&reader, end);
        reader.line = next;
    }
    end_section(&reader);
    free(text);
    self->file_problem_count = self->problem_count;
    return drt_catalogue_was_fed(self);
}

bool drt_catalogue_add_shipped(DrtCatalogue *self)
{
    size_t count;
    const DrtFormulaFile *files = drt_shipped_formulas(&count);
    bool added = true;
    for (size_t i = 0; i < count; i++)
        added &= drt_catalogue_add_formulas(self, &files[i]);
    return added;
}
