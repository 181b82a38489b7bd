#include "config.h"

#include "engine/session/listing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <math.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

/* A card is what was read of one session: its problem, date, state, title, notes, tags, program,
 * arguments, length, device, frames, mean frame time and sparkline. The cache has an entry for each
 * file: its name, its stamp and its card. */
#define CARD "(sxussasssxsuxad)"
#define MAX_ARGUMENT_BYTES 256
#define ENTRY "(ay(ttx)" CARD ")"

typedef struct {
    DrtListing public;
    GArray *sessions;
    GPtrArray *cards; /* which the sessions point into */
} Listing;

typedef struct {
    char *name;
    struct stat status;
    uint64_t log_bytes;
    bool has_log; /* so it may change at any moment */
} File;

static void clear_session(void *data)
{
    DrtListedSession *session = data;
    g_free((void *)session->path);
    g_free((void *)session->tags);
}

static void clear_listing(void *data)
{
    Listing *self = data;
    g_array_unref(self->sessions);
    g_ptr_array_unref(self->cards);
}

DrtListing *drt_listing_ref(DrtListing *self)
{
    return g_atomic_rc_box_acquire(self);
}

void drt_listing_unref(DrtListing *self)
{
    g_atomic_rc_box_release_full(self, clear_listing);
}

/* Of the frames that auto mode did not slow, if there are any. */
static int64_t get_mean_frame_ns(const DrtFrameList *frames)
{
    double sums_ns[2] = {0};
    uint32_t counts[2] = {0};
    for (uint32_t i = 0, length = drt_frame_list_get_length(frames); i < length; i++) {
        DrtFrameTime frame = drt_frame_list_get(frames, i);
        int64_t time_ns = drt_frame_get_time_ns(&frame);
        bool is_slowed = frame.flags & DRT_FRAME_SLOWED;
        sums_ns[is_slowed] += time_ns == DRT_UNMEASURED ? 0 : (double)time_ns;
        counts[is_slowed] += time_ns != DRT_UNMEASURED;
    }
    int used = !counts[0];
    return counts[used] ? llround(sums_ns[used] / counts[used]) : DRT_UNMEASURED;
}

static GVariant *draw_sparkline(const DrtStream *stream)
{
    DrtFrameBucket buckets[DRT_SPARKLINE_POINTS];
    double points_ms[DRT_SPARKLINE_POINTS];
    uint32_t count = stream ? drt_frame_list_fill_buckets(stream->frames, stream->startup_frames,
                                                          UINT32_MAX, buckets, DRT_SPARKLINE_POINTS)
                            : 0;
    for (uint32_t i = 0; i < count; i++)
        points_ms[i] = buckets[i].max_ns == DRT_UNMEASURED ? NAN : (double)buckets[i].max_ns / 1e6;
    return g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, points_ms, count, sizeof(double));
}

static int64_t get_length_ns(const DrtSessionInfo *info)
{
    int64_t start_ns = INT64_MAX;
    int64_t end_ns = 0;
    for (uint32_t i = 0; i < info->stream_count; i++) {
        start_ns = MIN(start_ns, MAX(info->streams[i].about.start_ns, 0));
        end_ns = MAX(end_ns, info->streams[i].end_ns);
    }
    return end_ns - MIN(start_ns, end_ns);
}

static GVariant *make_card(const DrtSessionInfo *info, const char *problem, int64_t time_s)
{
    const DrtStream *stream = drt_session_info_get_default_stream(info);
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(info->date, NULL);
    g_autofree char *joined = g_strjoinv(" ", (char **)info->argv + (*info->argv != NULL));
    g_autofree char *arguments =
        g_utf8_make_valid(joined, (gssize)strnlen(joined, MAX_ARGUMENT_BYTES));
    return g_variant_ref_sink(g_variant_new(
        "(sxuss^asssxsux@ad)", problem, date ? g_date_time_to_unix(date) : time_s, info->state,
        info->title, info->comment, info->tags, info->program, arguments, get_length_ns(info),
        stream ? stream->about.device : "", stream ? drt_frame_list_get_counted(stream->frames) : 0,
        stream ? get_mean_frame_ns(stream->frames) : DRT_UNMEASURED, draw_sparkline(stream)));
}

static GVariant *make_empty_card(const char *problem, const File *file)
{
    const DrtSessionInfo nothing = {
        .state = DRT_SESSION_FINISHED,
        .program = "",
        .argv = (const char *const[]){NULL},
        .date = "",
        .title = "",
        .comment = "",
        .tags = (const char *const[]){NULL},
    };
    return make_card(&nothing, problem, file->status.st_mtime);
}

/* `lasts` says whether it holds for as long as the file stays the same. */
static GVariant *read_card(const char *path, const File *file, bool *lasts)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtSession) session = drt_session_open(path, &error);
    *lasts = !file->has_log && !g_error_matches(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_IO);
    return session ? make_card(drt_session_get_info(session), "", file->status.st_mtime)
                   : make_empty_card(error->message, file);
}

static void add_session(Listing *self, char *path, const File *file, GVariant *card,
                        bool is_pending)
{
    DrtListedSession session = {path, file->status.st_size + file->log_bytes,
                                .is_pending = is_pending};
    g_autoptr(GVariant) sparkline = NULL;
    g_variant_get_data(card); /* so that it will not move what is pointed to */
    g_variant_get(card, "(&sxu&s&s^a&s&s&sx&sux@ad)", &session.problem, &session.time_s,
                  &session.state, &session.title, &session.comment, &session.tags, &session.program,
                  &session.arguments, &session.length_ns, &session.device, &session.frames,
                  &session.mean_frame_ns, &sparkline);
    session.problem = *session.problem ? session.problem : NULL;
    session.state = MIN(session.state, DRT_SESSION_INTERRUPTED);
    size_t count;
    const double *points_ms = g_variant_get_fixed_array(sparkline, &count, sizeof(double));
    for (; session.sparkline_count < MIN(count, DRT_SPARKLINE_POINTS); session.sparkline_count++)
        session.sparkline_ms[session.sparkline_count] = (float)points_ms[session.sparkline_count];

    g_array_append_val(self->sessions, session);
    g_ptr_array_add(self->cards, card);
    self->public.size_bytes += session.size_bytes;
    self->public.pending += is_pending;
}

static void clear_file(void *file)
{
    g_free(((File *)file)->name);
}

static int compare_files(const void *first, const void *second)
{
    time_t a = ((const File *)first)->status.st_mtime;
    time_t b = ((const File *)second)->status.st_mtime;
    return (a < b) - (a > b);
}

/* The newest first, since those are wanted soonest. */
static GArray *list_files(DIR *folder)
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(File));
    g_array_set_clear_func(files, clear_file);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        File file = {0};
        if (entry->d_name[0] == '.' || !g_str_has_suffix(entry->d_name, DRT_SESSION_SUFFIX) ||
            fstatat(dirfd(folder), entry->d_name, &file.status, 0) != 0 ||
            !S_ISREG(file.status.st_mode))
            continue;
        struct stat log;
        g_autofree char *log_name = g_strconcat(entry->d_name, "-wal", NULL);
        file.has_log = fstatat(dirfd(folder), log_name, &log, 0) == 0;
        file.log_bytes = file.has_log ? log.st_size : 0;
        file.name = g_strdup(entry->d_name);
        g_array_append_val(files, file);
    }
    g_array_sort(files, compare_files);
    return files;
}

static GVariant *make_stamp(const File *file)
{
    const struct stat *status = &file->status;
    return g_variant_ref_sink(
        g_variant_new("(ttx)", (guint64)status->st_ino, (guint64)status->st_size,
                      (gint64)status->st_ctim.tv_sec * 1000000000 + status->st_ctim.tv_nsec));
}

/* Problems are told in the user's language, and a later version may have none with a file. */
static char *dup_cache_path(const char *folder)
{
    g_autofree char *key =
        g_strjoin("\n", folder, DRT_VERSION, ENTRY, g_get_language_names()[0], NULL);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_build_filename(g_get_user_cache_dir(), "drawtime", "listings", name, NULL);
}

/* Gives the entries by name. */
static GHashTable *load_cache(const char *path)
{
    GHashTable *entries =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_variant_unref);
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GBytes) bytes = g_file_load_bytes(file, NULL, NULL, NULL);
    g_autoptr(GVariant) all =
        bytes ? g_variant_new_from_bytes(G_VARIANT_TYPE("a" ENTRY), bytes, FALSE) : NULL;
    size_t count = all && g_variant_is_normal_form(all) ? g_variant_n_children(all) : 0;
    for (size_t i = 0; i < count; i++) {
        GVariant *entry = g_variant_get_child_value(all, i);
        char *name;
        g_variant_get_child(entry, 0, "^ay", &name);
        g_hash_table_insert(entries, name, entry);
    }
    return entries;
}

static GVariant *find_card(GHashTable *cache, const File *file, GVariant *stamp)
{
    GVariant *entry = file->has_log ? NULL : g_hash_table_lookup(cache, file->name);
    g_autoptr(GVariant) cached_stamp = entry ? g_variant_get_child_value(entry, 1) : NULL;
    return entry && g_variant_equal(stamp, cached_stamp) ? g_variant_get_child_value(entry, 2)
                                                         : NULL;
}

static bool save_cache(const char *path, GVariant *entries)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    return g_file_set_contents_full(path, g_variant_get_data(entries),
                                    (gssize)g_variant_get_size(entries),
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

/* Returns whether the cache has what was read. */
static bool add_sessions(Listing *self, const char *folder, const GArray *files,
                         int64_t deadline_us)
{
    g_autofree char *cache_path = dup_cache_path(folder);
    g_autoptr(GHashTable) cache = load_cache(cache_path);
    g_auto(GVariantBuilder) kept = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" ENTRY));
    uint32_t found = 0;
    uint32_t added = 0;
    for (uint32_t i = 0; i < files->len; i++) {
        const File *file = &g_array_index(files, File, i);
        char *path = g_build_filename(folder, file->name, NULL);
        g_autoptr(GVariant) stamp = make_stamp(file);
        GVariant *card = find_card(cache, file, stamp);
        bool lasts = card;
        found += lasts;
        /* Each listing adds at least one to the cache, so asking again comes to an end. */
        bool is_pending = !card && added && g_get_monotonic_time() >= deadline_us;
        if (!card) {
            card = is_pending ? make_empty_card("", file) : read_card(path, file, &lasts);
            added += lasts;
        }
        if (lasts)
            g_variant_builder_add(&kept, "(^ay@(ttx)@" CARD ")", file->name, stamp, card);
        add_session(self, path, file, card, is_pending);
    }
    g_autoptr(GVariant) entries = g_variant_ref_sink(g_variant_builder_end(&kept));
    return (!added && found == g_hash_table_size(cache)) || save_cache(cache_path, entries);
}

static int compare_sessions(const void *first, const void *second)
{
    const DrtListedSession *a = first;
    const DrtListedSession *b = second;
    /* A file was changed later than it was recorded, so these would push all others out of sight.
     */
    if (a->is_pending != b->is_pending)
        return a->is_pending - b->is_pending;
    return a->time_s != b->time_s ? (a->time_s < b->time_s) - (a->time_s > b->time_s)
                                  : strcmp(b->path, a->path);
}

DrtListing *drt_listing_new(const char *folder, int64_t patience_us, GError **error)
{
    int64_t deadline_us = g_get_monotonic_time() + MIN(patience_us, INT64_MAX / 2);
    DIR *entries = opendir(folder);
    if (!entries && errno != ENOENT) {
        const char *cause = g_strerror(errno);
        g_autofree char *shown = g_filename_display_name(folder);
        g_set_error(error, DRT_SESSION_ERROR, DRT_SESSION_ERROR_IO,
                    _("Cannot list the sessions in %s: %s. Check the folder's permissions."), shown,
                    cause);
        return NULL;
    }
    g_autoptr(GArray) files = list_files(entries);
    if (entries)
        closedir(entries);

    Listing *self = g_atomic_rc_box_new0(Listing);
    self->sessions = g_array_new(FALSE, FALSE, sizeof(DrtListedSession));
    g_array_set_clear_func(self->sessions, clear_session);
    self->cards = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
    /* With no cache to keep what was read, asking again would get no further. */
    if (!add_sessions(self, folder, files, deadline_us) && self->public.pending) {
        drt_listing_unref(&self->public);
        return drt_listing_new(folder, INT64_MAX, error);
    }
    g_array_sort(self->sessions, compare_sessions);
    self->public.sessions = (const DrtListedSession *)self->sessions->data;
    self->public.count = self->sessions->len;
    struct statvfs disk;
    if (statvfs(folder, &disk) == 0)
        self->public.free_bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
    return &self->public;
}

static char *dup_folded(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_ALL);
}

bool drt_listed_session_matches(const DrtListedSession *self, const char *words)
{
    g_autofree char *tags = g_strjoinv("\n", (char **)self->tags);
    g_autofree char *name = g_filename_display_basename(self->path);
    g_autofree char *all = g_strjoin("\n", self->title, self->program, self->arguments,
                                     self->device, tags, self->comment, name, NULL);
    g_autofree char *text = dup_folded(all);
    g_autofree char *wanted = dup_folded(words);
    g_auto(GStrv) parts = g_strsplit_set(wanted, " \t\n", -1);
    for (char **word = parts; *word; word++) {
        if (!strstr(text, *word))
            return false;
    }
    return true;
}
