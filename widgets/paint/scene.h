/* What a timeline shows of one stretch of time, at one level of detail.
 *
 * One thread builds a scene; after that it does not change and any thread may read it. */
#pragma once

#include "widgets/paint/graph.h"
#include "widgets/paint/palette.h"

typedef struct {
    DrtTimeRange time;
    const char *label;  /* the scene's own, or NULL */
    const char *detail; /* follows the label where there is room, or NULL */
    uint64_t id;        /* for the scene's maker */
    uint32_t count;     /* more than 1: a run of things too small to tell apart */
    uint32_t hue;
    DrtTone tone;
    int64_t frame_end_ns; /* of the frame that it is marked with, or 0 */
} DrtSpan;

typedef struct {
    uint32_t id;
    const char *name;
    const char *caption;
    GPtrArray *lanes;      /* of GArray of DrtSpan, each in time order and without overlap */
    GPtrArray *lane_names; /* the scene's strings; if there are any, they stand for the name */
    GArray *gaps;          /* of DrtSpan: where data was dropped */
    DrtGraph *graph;       /* its own, in place of lanes; or NULL */
} DrtSceneTrack;

/* From the end of one track's work to the start of another's. Tracks go by id. */
typedef struct {
    int64_t from_ns;
    int64_t to_ns;
    uint32_t from_track;
    uint32_t to_track;
} DrtArrow;

typedef struct {
    /* Unless it is NULL, the times are cycles, this names them on the ruler, and there is no row of
     * frames. */
    const char *cycles_name;
    const char *frames_name; /* or NULL */
    GArray *frames;          /* of DrtSpan, like a lane */
    GPtrArray *tracks;       /* of DrtSceneTrack, from the top; graphs come first */
    GArray *arrows;          /* of DrtArrow */
    GArray *marks;           /* of DrtSpan without length, like a lane */
    GArray *trims;           /* of DrtSpan, like a lane: where nothing was kept */
    GStringChunk *strings;
} DrtScene;

DrtScene *drt_scene_new(void);
DrtScene *drt_scene_ref(DrtScene *scene);
void drt_scene_unref(DrtScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtScene, drt_scene_unref)

/* A copy of text that lives as long as the scene. */
const char *drt_scene_intern(DrtScene *scene, const char *text);
DrtSceneTrack *drt_scene_add_track(DrtScene *scene, uint32_t id, const char *name,
                                   const char *caption);
/* Adds lanes as needed. */
GArray *drt_scene_track_get_lane(DrtSceneTrack *track, guint lane);

/* The index of the first span that ends at or after time_ns, or the lane's length. */
guint drt_lane_find(const GArray *lane, int64_t time_ns);
/* The span nearest to time_ns, if it is within tolerance_ns. */
const DrtSpan *drt_lane_pick(const GArray *lane, int64_t time_ns, int64_t tolerance_ns);
