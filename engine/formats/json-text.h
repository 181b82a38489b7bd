/* JSON as Drawtime writes it: indented, valid, and safe on a terminal. Any thread. */
#pragma once

#include <json-glib/json-glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Each adds a member; what is unmeasured, NaN or NULL is null. */
void drt_json_add_integer(JsonBuilder *json, const char *name, int64_t value);
void drt_json_add_number(JsonBuilder *json, const char *name, double value);
void drt_json_add_boolean(JsonBuilder *json, const char *name, bool value);
void drt_json_add_null(JsonBuilder *json, const char *name);
void drt_json_add_text(JsonBuilder *json, const char *name, const char *text);
void drt_json_add_nonzero(JsonBuilder *json, const char *name, uint64_t value);      /* 0 too */
void drt_json_add_known_text(JsonBuilder *json, const char *name, const char *text); /* empty too */
void drt_json_add_ms(JsonBuilder *json, const char *name, int64_t duration_ns);
void drt_json_begin_object(JsonBuilder *json, const char *name);
void drt_json_begin_array(JsonBuilder *json, const char *name);

/* Of a builder whose root has been ended. It ends with a newline. */
char *drt_json_dup_text(JsonBuilder *json);
