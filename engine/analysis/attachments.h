/* What a pass draws to: its attachments, read once for each different set.
 *
 * Reading is for the session's thread, between drt_session_begin() and drt_session_end(). What has
 * been read lasts as long as the cache, and may be looked up from any thread. */
#pragma once

#include "engine/analysis/units.h"
#include "engine/session/session.h"
#include "engine/wire/resource.h"

/* What is not known is 0 or empty. A session of format 1 knows only the format. */
typedef struct {
    DrtRole role;
    uint32_t number; /* among those of its role, from 0 */
    uint64_t image;  /* a resource */
    const char *name;
    const char *title; /* the name, or "Image 12" */
    const char *format;
    uint32_t width;
    uint32_t height;
    uint32_t layers;
    uint32_t level;
    uint32_t samples;
    DrtLoad load;
    DrtStore store;
} DrtAttachment;

typedef struct {
    uint64_t shape; /* a hash of all but which images they are */
    uint32_t count;
    DrtAttachment at[];
} DrtAttachments;

typedef struct DrtAttachmentCache DrtAttachmentCache;

DrtAttachmentCache *drt_attachment_cache_new(void);
void drt_attachment_cache_free(DrtAttachmentCache *self);

/* `formats` is the text of the pass's string DRT_PASS_ATTACHMENTS, whose id this is. */
const DrtAttachments *drt_attachment_cache_read(DrtAttachmentCache *self, DrtSession *session,
                                                uint32_t stream, uint32_t id, const char *formats);
/* An empty set if it has not been read. */
const DrtAttachments *drt_attachment_cache_get(const DrtAttachmentCache *self, uint32_t id);

/* The words in files, or NULL for 0: "color", "clear", "dont-care". */
const char *drt_role_name(DrtRole role);
const char *drt_load_name(DrtLoad load);
const char *drt_store_name(DrtStore store);

/* Translated, or empty: "Clear", "Colour 1", "1024×1024, 6 layers, level 2". */
const char *drt_load_get_label(DrtLoad load);
const char *drt_store_get_label(DrtStore store);
DrtText drt_attachment_format_role(const DrtAttachment *attachment);
DrtText drt_attachment_format_size(const DrtAttachment *attachment);
/* All but its role and title, with the separator after its format and after its size. */
char *drt_attachment_dup_description(const DrtAttachment *attachment, const char *separator);
