/* The nominal size of an image, from the name of its format. Pure: any thread. */
#pragma once

#include "backends/opengl/images.h"

/* Of all its levels, layers and samples. 0 if the format does not tell. */
int64_t drt_gl_get_image_bytes(const DrtGlImage *image);
