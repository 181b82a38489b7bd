#include "ui/recordings.h"

#include "engine/record/library.h"

static int compare_latest_first(gconstpointer a, gconstpointer b)
{
    g_autoptr(GDateTime) first = g_file_info_get_modification_date_time(*(GFileInfo **)a);
    g_autoptr(GDateTime) second = g_file_info_get_modification_date_time(*(GFileInfo **)b);
    return g_date_time_compare(second, first);
}

static void list(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
    GPtrArray *recordings = g_ptr_array_new_with_free_func(g_object_unref);
    g_autofree char *path = drt_library_dup_folder();
    g_autoptr(GFile) folder = g_file_new_for_path(path);
    g_autoptr(GFileEnumerator) files = g_file_enumerate_children(
        folder, "standard::name,standard::display-name,standard::size,time::*", 0, NULL, NULL);
    GFileInfo *info;
    while (files && g_file_enumerator_iterate(files, &info, NULL, NULL, NULL) && info) {
        g_autoptr(GDateTime) date = g_file_info_get_modification_date_time(info);
        if (date && g_str_has_suffix(g_file_info_get_name(info), DRT_SESSION_SUFFIX))
            g_ptr_array_add(recordings, g_object_ref(info));
    }
    g_ptr_array_sort(recordings, compare_latest_first);
    g_task_return_pointer(task, recordings, (GDestroyNotify)g_ptr_array_unref);
}

void drt_recordings_list_async(GAsyncReadyCallback callback, gpointer data)
{
    g_autoptr(GTask) task = g_task_new(NULL, NULL, callback, data);
    g_task_run_in_thread(task, list);
}

GPtrArray *drt_recordings_list_finish(GAsyncResult *result)
{
    return g_task_propagate_pointer(G_TASK(result), NULL);
}

char *drt_recording_dup_title(GFileInfo *recording)
{
    g_autoptr(GRegex) tail = g_regex_new(
        "(?<=.)(-\\d{4}-\\d\\d-\\d\\d-\\d{6}(-\\d+)?)?\\" DRT_SESSION_SUFFIX "$", 0, 0, NULL);
    return g_regex_replace_literal(tail, g_file_info_get_display_name(recording), -1, 0, "", 0,
                                   NULL);
}
