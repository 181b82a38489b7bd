/* The calls that make pipelines: how long each pipeline took, and whether it was in the cache.
 *
 * What the agent asks of the driver goes into copies of the program's create-infos.
 *
 * Any thread. */
#pragma once

/* One of a device's deferred_calls. */
void drt_vk_free_deferred_call(void *call);
