#include "config.h"

#include "engine/session/language.h"

#include <libintl.h>
#include <stdbool.h>
#include <stdint.h>

#define MAX_MESSAGE_BYTES 4096
#define MAX_ARGUMENTS 12
#define MAX_DEPTH 4
#define MAX_FITS 3 /* formats that are tried on one text */
/* A format with less of its own, such as "%s of %s", would fit sentences that it never made. */
#define MIN_LITERAL_BYTES 10
#define MO_MAGIC 0x950412de

typedef struct {
    const char *id;
    const char *plural_id; /* or NULL */
    GStrv literals;        /* before, between and after the conversions */
    char *conversions;     /* a letter for each */
    size_t literal_bytes;
} Format;

void drt_language_init(const char *folder)
{
    setlocale(LC_ALL, "");
    bindtextdomain(GETTEXT_PACKAGE, folder);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
    /* GLib decides at its first call whether to translate at all, so that must not be in English.
     */
    (void)g_dgettext(GETTEXT_PACKAGE, "");
}

const char *drt_translate(const char *text)
{
    return text && *text ? dgettext(GETTEXT_PACKAGE, text) : text;
}

/* Appends the text up to the next conversion, and gives that one's letter, or NULL at the end.
 * `number` is 0 unless the conversion says which argument it takes. */
static const char *skip_literal(const char *format, GString *literal, size_t *number)
{
    for (; *format && (format[0] != '%' || format[1] == '%'); format += *format == '%' ? 2 : 1)
        g_string_append_c(literal, *format);
    if (!*format)
        return NULL;
    char *end;
    *number = strtoul(format + 1, &end, 10);
    if (*end != '$')
        *number = 0;
    format += 1 + strspn(format + 1, "0123456789$'.*-+lz");
    return *format ? format : NULL;
}

static void add_format(GArray *formats, const char *text, const char *id, const char *plural_id)
{
    Format format = {id, plural_id};
    g_autoptr(GStrvBuilder) literals = g_strv_builder_new();
    g_autoptr(GString) conversions = g_string_new(NULL);
    for (size_t number; text;) {
        g_autoptr(GString) literal = g_string_new(NULL);
        text = skip_literal(text, literal, &number);
        g_strv_builder_add(literals, literal->str);
        format.literal_bytes += literal->len;
        if (text)
            g_string_append_c(conversions, *text++);
    }
    if (!conversions->len || conversions->len > MAX_ARGUMENTS ||
        format.literal_bytes < MIN_LITERAL_BYTES)
        return;
    format.literals = g_strv_builder_end(literals);
    format.conversions = g_strdup(conversions->str);
    g_array_append_val(formats, format);
}

static int by_exactness(const void *a, const void *b)
{
    return (int)((const Format *)b)->literal_bytes - (int)((const Format *)a)->literal_bytes;
}

/* gettext cannot list a catalogue, but the file begins with a table of its ids. */
static void add_catalogue(GArray *formats, const char *path)
{
    g_autofree char *bytes = NULL;
    size_t size_bytes;
    uint32_t header[4]; /* magic, revision, count of ids, offset of their table */
    if (!g_file_get_contents(path, &bytes, &size_bytes, NULL) || size_bytes < sizeof header)
        return;
    memcpy(header, bytes, sizeof header);
    for (uint64_t i = 0; header[0] == MO_MAGIC && i < header[2]; i++) {
        uint32_t place[2]; /* length, offset */
        if (header[3] + (i + 1) * sizeof place > size_bytes)
            return;
        memcpy(place, bytes + header[3] + i * sizeof place, sizeof place);
        if ((uint64_t)place[1] + place[0] > size_bytes || !strchr(bytes + place[1], '%'))
            continue;
        const char *id = g_intern_string(bytes + place[1]);
        const char *plural_id =
            strlen(id) < place[0] ? g_intern_string(bytes + place[1] + strlen(id) + 1) : NULL;
        add_format(formats, id, id, plural_id);
        if (plural_id)
            add_format(formats, plural_id, id, plural_id);
    }
}

static gpointer load_formats(gpointer unused)
{
    GArray *formats = g_array_new(FALSE, FALSE, sizeof(Format));
    const char *folder = bindtextdomain(GETTEXT_PACKAGE, NULL);
    for (const char *const *name = g_get_language_names(); *name && !formats->len; name++) {
        g_autofree char *path =
            g_build_filename(folder, *name, "LC_MESSAGES", GETTEXT_PACKAGE ".mo", NULL);
        add_catalogue(formats, path);
    }
    g_array_sort(formats, by_exactness);
    return formats;
}

/* Each argument ends at the first place where the format's own text goes on. */
static bool match(const Format *format, const char *text, GPtrArray *arguments)
{
    const size_t length = strlen(format->literals[0]);
    if (strncmp(text, format->literals[0], length) != 0)
        return false;
    text += length;
    g_ptr_array_set_size(arguments, 0);
    for (size_t i = 0; format->conversions[i]; i++) {
        const char *next = format->literals[i + 1];
        const size_t next_length = strlen(next);
        const bool is_number = !strchr("sc", format->conversions[i]);
        const char *end = format->conversions[i + 1]     ? strstr(text, next)
                          : g_str_has_suffix(text, next) ? text + strlen(text) - next_length
                                                         : NULL;
        if (!end || (is_number && (end == text || text + strspn(text, "0123456789abcdef.-") < end)))
            return false;
        g_ptr_array_add(arguments, g_strndup(text, end - text));
        text = end + next_length;
    }
    return true;
}

/* These add to `unknown_bytes` how much they left as it was. */
static char *dup_translation(const char *text, int depth, size_t *unknown_bytes);

/* What a format puts in quotes is somebody's name for something. */
static bool is_quoted(const Format *format, size_t index)
{
    return g_str_has_suffix(format->literals[index], "\"") ||
           g_str_has_suffix(format->literals[index], "“");
}

static char *print_again(const Format *format, const GPtrArray *arguments, int depth,
                         size_t *unknown_bytes)
{
    const char *translated = dgettext(GETTEXT_PACKAGE, format->id);
    if (format->plural_id) {
        /* The count is not marked. It is the last number, as in "row 3 has 2 cells". */
        uint64_t count = 0;
        for (guint i = 0; i < arguments->len; i++)
            g_ascii_string_to_unsigned(arguments->pdata[i], 10, 0, UINT64_MAX, &count, NULL);
        translated = dngettext(GETTEXT_PACKAGE, format->id, format->plural_id, count);
    }
    GString *text = g_string_new(NULL);
    size_t number;
    for (size_t i = 0; (translated = skip_literal(translated, text, &number)); translated++, i++) {
        const size_t index = number ? number - 1 : i;
        if (index >= arguments->len)
            continue;
        const char *argument = arguments->pdata[index];
        g_autofree char *inner =
            is_quoted(format, index) ? NULL : dup_translation(argument, depth + 1, unknown_bytes);
        *unknown_bytes += inner ? 0 : strlen(argument);
        g_string_append(text, inner ? inner : argument);
    }
    return g_string_free(text, FALSE);
}

static char *dup_whole_translation(const char *text, int depth, size_t *unknown_bytes)
{
    static GOnce once = G_ONCE_INIT;
    const char *known = drt_translate(text);
    if (known == text && depth && strchr(text, ' '))
        known = dgettext("libc", text); /* the cause of a system call's failure */
    if (known != text)
        return g_utf8_validate(known, -1, NULL) ? g_strdup(known) : NULL;
    const GArray *formats = g_once(&once, load_formats, NULL);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    char *best = NULL;
    size_t least_bytes = 0;
    for (guint i = 0, fits = 0; i < formats->len && fits < MAX_FITS; i++) {
        const Format *format = &g_array_index(formats, Format, i);
        if (!match(format, text, arguments))
            continue;
        fits++;
        size_t bytes = 0;
        g_autofree char *printed = print_again(format, arguments, depth, &bytes);
        if (!best || bytes < least_bytes) {
            g_free(best);
            best = g_steal_pointer(&printed);
            least_bytes = bytes;
        }
    }
    *unknown_bytes += least_bytes;
    return best;
}

/* NULL if none of it is known. */
static char *dup_translation(const char *text, int depth, size_t *unknown_bytes)
{
    if (!*text || depth > MAX_DEPTH)
        return NULL;
    char *whole = dup_whole_translation(text, depth, unknown_bytes);
    /* It may be several messages in a row. */
    const char *stop = text;
    for (int tries = 0; !whole && tries < MAX_DEPTH && (stop = strstr(stop, ". ")); tries++) {
        g_autofree char *head = g_strndup(text, ++stop - text);
        g_autofree char *first = dup_whole_translation(head, depth + 1, unknown_bytes);
        g_autofree char *rest = first ? dup_translation(stop + 1, depth + 1, unknown_bytes) : NULL;
        *unknown_bytes += first && !rest ? strlen(stop) : 0;
        if (first)
            whole = g_strconcat(first, " ", rest ? rest : stop + 1, NULL);
    }
    return whole;
}

const char *drt_translate_message(const char *text)
{
    /* Only a catalogue has a header. */
    if (!text || !*dgettext(GETTEXT_PACKAGE, "") || strlen(text) > MAX_MESSAGE_BYTES)
        return text;
    size_t unknown_bytes = 0;
    g_autofree char *translated = dup_translation(text, 0, &unknown_bytes);
    return translated ? g_intern_string(translated) : text;
}

void drt_translate_error(GError *error)
{
    if (!error)
        return;
    g_autofree char *english = error->message;
    error->message = g_strdup(drt_translate_message(english));
}

/* File names and the system's messages still need the user's character set. */
static gpointer create_english(gpointer unused)
{
    return newlocale(LC_ALL_MASK & ~LC_CTYPE_MASK, "C", duplocale(LC_GLOBAL_LOCALE));
}

DrtEnglish drt_english_begin(GError **error)
{
    static GOnce once = G_ONCE_INIT;
    return (DrtEnglish){uselocale(g_once(&once, create_english, NULL)), error};
}

void drt_english_end(DrtEnglish *self)
{
    uselocale(self->former);
    drt_translate_error(self->error ? *self->error : NULL);
}
