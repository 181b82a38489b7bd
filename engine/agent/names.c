#include "engine/agent/names.h"

#include <stdio.h>

void drt_stream_set_name(DrtStream *stream, uint64_t object, const char *name)
{
    bool has_name = name && *name;
    if (!has_name && !drt_map_get(&stream->names, object))
        return;
    char *copy = has_name ? strndup(name, DRT_MAX_TEXT_BYTES - 1) : NULL;
    pthread_mutex_lock(&stream->names_lock);
    free(drt_map_remove_pointer(&stream->names, object));
    if (copy && !drt_map_set(&stream->names, object, (uintptr_t)copy))
        free(copy);
    pthread_mutex_unlock(&stream->names_lock);
}

void drt_stream_get_name(DrtStream *stream, uint64_t object, char *name, size_t size_bytes)
{
    pthread_mutex_lock(&stream->names_lock);
    const char *found = drt_map_get_pointer(&stream->names, object);
    snprintf(name, size_bytes, "%s", found ? found : "");
    pthread_mutex_unlock(&stream->names_lock);
}

static uint32_t copy_name(DrtStream *stream, DrtSubmission *submission, uint64_t object)
{
    const char *name = drt_map_get_pointer(&stream->names, object);
    return name ? drt_bytes_add_text(&submission->text, name) : 0;
}

void drt_stream_name_submission(DrtStream *stream, DrtSubmission *submission)
{
    if (!stream->names.table)
        return;
    pthread_mutex_lock(&stream->names_lock);
    submission->queue_name = copy_name(stream, submission, submission->queue->object);
    for (size_t i = 0; i < submission->parts.count; i++) {
        DrtPart *part = &submission->parts.at[i];
        size_t count = part->recording->objects.count;
        part->first_name = submission->names.count;
        uint32_t *names = count ? drt_array_add(&submission->names, count) : NULL;
        if (!names) {
            submission->names.count = 0;
            break;
        }
        for (size_t j = 0; j < count; j++)
            names[j] = copy_name(stream, submission, part->recording->objects.at[j]);
    }
    pthread_mutex_unlock(&stream->names_lock);
}
