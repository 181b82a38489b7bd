/* A loop over the items of an array that may be NULL while it is empty, where C allows no
 * `array + 0`. The array and the count are evaluated in each round. */
#pragma once

#define DRT_FOR_EACH(Type, item, array, count)                                                     \
    for (typeof(Type) *(item) = (array); (count) > 0 && (item) < (array) + (count); (item)++)
