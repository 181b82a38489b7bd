#include "engine/analysis/tree-view.h"

#include "engine/analysis/text-search.h"

#include <math.h>

/* Beyond this, only the choices about the last frame's nodes are carried on. */
#define MAX_REMEMBERED 65536

enum {
    EXPANDED = 1 << 0,
    /* These hold during a search. */
    EXPANDED_IN_SEARCH = 1 << 1,
    MATCH = 1 << 2,
    ABOVE_MATCH = 1 << 3,
    BELOW_MATCH = 1 << 4,
};

struct DrtTreeView {
    DrtTree *tree;
    uint8_t *states;
    uint32_t *order; /* the nodes in pre-order, with siblings sorted */
    uint32_t *node_of_row;
    uint32_t *row_of_node;
    uint32_t row_count;

    DrtSortColumn column;
    bool descending;
    int64_t *ranks; /* for DRT_SORT_VALUES, or NULL */
    char *search;   /* case-folded, or NULL */
    uint32_t match_count;

    /* A place is a hash of the way to a node, the same in every frame. */
    uint32_t *places;    /* of the nodes that have children */
    GHashTable *toggled; /* the places that are not expanded as they are at first */
};

static bool has_children(const DrtTree *tree, uint32_t node)
{
    return tree->nodes[node].end > node + 1;
}

static uint8_t get_expanded_bit(const DrtTreeView *self)
{
    return self->search ? EXPANDED_IN_SEARCH : EXPANDED;
}

static bool is_wanted(const DrtTreeView *self, uint32_t node)
{
    return !self->search || self->states[node] & (MATCH | ABOVE_MATCH | BELOW_MATCH);
}

static void number_rows(DrtTreeView *self)
{
    const DrtTree *tree = self->tree;
    memset(self->row_of_node, 0xff, tree->node_count * sizeof *self->row_of_node);
    self->row_count = 0;
    for (uint32_t position = 0; position < tree->node_count;) {
        uint32_t node = self->order[position];
        bool wanted = is_wanted(self, node);
        if (wanted) {
            self->row_of_node[node] = self->row_count;
            self->node_of_row[self->row_count++] = node;
        }
        bool descends = wanted && self->states[node] & get_expanded_bit(self);
        position += descends ? 1 : tree->nodes[node].end - node;
    }
}

/* Expansion */

/* Submits, command buffers and labels are open, unless they are in a pass. */
static bool is_expanded_at_first(const DrtTree *tree, uint32_t node)
{
    for (; node != DRT_NO_NODE; node = tree->nodes[node].parent) {
        if (tree->nodes[node].event.kind > DRT_KIND_LABEL)
            return false;
    }
    return true;
}

static uint32_t mix(uint64_t a, uint64_t b)
{
    return drt_hash_mix(a, b) >> 32;
}

static void expand_as_before(DrtTreeView *self)
{
    const DrtTree *tree = self->tree;
    g_autoptr(GHashTable) occurrences = g_hash_table_new(NULL, NULL);
    for (uint32_t node = 0; node < tree->node_count; node++) {
        if (!has_children(tree, node))
            continue;
        uint32_t parent = tree->nodes[node].parent;
        void *key = GUINT_TO_POINTER(
            mix(parent == DRT_NO_NODE ? 0 : self->places[parent], drt_tree_hash_node(tree, node)));
        uint32_t occurrence = GPOINTER_TO_UINT(g_hash_table_lookup(occurrences, key));
        g_hash_table_insert(occurrences, key, GUINT_TO_POINTER(occurrence + 1));
        self->places[node] = mix(GPOINTER_TO_UINT(key), occurrence);
        if (is_expanded_at_first(tree, node) !=
            g_hash_table_contains(self->toggled, GUINT_TO_POINTER(self->places[node])))
            self->states[node] = EXPANDED;
    }
}

static void remember_expansion(GHashTable *toggled, const DrtTreeView *view)
{
    GHashTableIter iter;
    void *place;
    g_hash_table_iter_init(&iter, view->toggled);
    while (g_hash_table_size(view->toggled) <= MAX_REMEMBERED &&
           g_hash_table_iter_next(&iter, &place, NULL))
        g_hash_table_add(toggled, place);

    for (uint32_t node = 0; node < view->tree->node_count; node++) {
        if (!has_children(view->tree, node))
            continue;
        place = GUINT_TO_POINTER(view->places[node]);
        if (is_expanded_at_first(view->tree, node) != (bool)(view->states[node] & EXPANDED))
            g_hash_table_add(toggled, place);
        else
            g_hash_table_remove(toggled, place);
    }
}

/* Sorting */

typedef struct {
    union {
        int64_t number;
        const char *text;
    };
    uint32_t node;
    bool is_missing;
} SortKey;

static SortKey get_sort_key(const DrtTreeView *self, uint32_t node)
{
    const DrtNode *from = &self->tree->nodes[node];
    int64_t number = node;
    switch (self->column) {
    case DRT_SORT_NAME:
        return (SortKey){.text = from->name, .node = node};
    case DRT_SORT_PIPELINE:
        return (SortKey){.text = from->pipeline, .node = node, .is_missing = !from->pipeline};
    case DRT_SORT_START:
        number = from->event.start_ns;
        break;
    case DRT_SORT_DURATION:
        number = from->event.duration_ns;
        break;
    case DRT_SORT_SELF:
        number = from->self_ns;
        break;
    case DRT_SORT_VALUES:
        number = self->ranks ? self->ranks[node] : DRT_UNMEASURED;
        break;
    case DRT_SORT_ORDER:
        break;
    }
    return (SortKey){.number = number, .node = node, .is_missing = number == DRT_UNMEASURED};
}

/* In any letter case, with "Mesh 9" before "Mesh 10". Collation would take ten times as long. */
static int compare_text(const char *a, const char *b)
{
    if (a == b)
        return 0;
    bool in_number = false;
    for (; *a && (*a == *b || g_ascii_tolower(*a) == g_ascii_tolower(*b)); a++, b++)
        in_number = g_ascii_isdigit(*a);
    if (in_number || (g_ascii_isdigit(*a) && g_ascii_isdigit(*b))) {
        size_t i = 0;
        while (g_ascii_isdigit(a[i]) && g_ascii_isdigit(b[i]))
            i++;
        if (g_ascii_isdigit(a[i]) != g_ascii_isdigit(b[i]))
            return g_ascii_isdigit(a[i]) ? 1 : -1;
    }
    return (uint8_t)g_ascii_tolower(*a) - (uint8_t)g_ascii_tolower(*b);
}

static int compare_keys(const void *first, const void *second, void *data)
{
    const DrtTreeView *self = data;
    const SortKey *a = first;
    const SortKey *b = second;
    if (a->is_missing || b->is_missing)
        return a->is_missing - b->is_missing;
    int order = self->column == DRT_SORT_NAME || self->column == DRT_SORT_PIPELINE
                    ? compare_text(a->text, b->text)
                    : (a->number > b->number) - (a->number < b->number);
    return self->descending ? -order : order;
}

/* Lays out the subtrees from `first` to `end`. Their keys take the start of `keys`. */
static void sort_siblings(DrtTreeView *self, uint32_t first, uint32_t end, uint32_t position,
                          SortKey *keys)
{
    const DrtNode *nodes = self->tree->nodes;
    uint32_t count = 0;
    for (uint32_t node = first; node < end; node = nodes[node].end)
        keys[count++] = get_sort_key(self, node);
    if (count > 1 && (self->column != DRT_SORT_ORDER || self->descending))
        g_qsort_with_data(keys, (int)count, sizeof *keys, compare_keys, self);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = keys[i].node;
        self->order[position] = node;
        if (has_children(self->tree, node))
            sort_siblings(self, node + 1, nodes[node].end, position + 1, keys + count);
        position += nodes[node].end - node;
    }
}

static void sort(DrtTreeView *self)
{
    g_autofree SortKey *keys = g_new(SortKey, self->tree->node_count + 1);
    sort_siblings(self, 0, self->tree->node_count, 0, keys);
}

/* Searching */

/* Most nodes share their names with others, down to the pointer. */
typedef struct {
    const char *text;
    bool matches;
} Verdict;

#define VERDICTS 1021

static bool matches(const char *search, const char *text, Verdict *verdicts)
{
    if (!text)
        return false;
    Verdict *verdict = &verdicts[(uintptr_t)text % VERDICTS];
    if (verdict->text != text) {
        *verdict = (Verdict){text, drt_text_has(text, search)};
    }
    return verdict->matches;
}

static void search(DrtTreeView *self)
{
    const DrtNode *nodes = self->tree->nodes;
    Verdict verdicts[VERDICTS] = {0};
    self->match_count = 0;
    for (uint32_t node = 0; node < self->tree->node_count; node++) {
        uint32_t parent = nodes[node].parent;
        self->states[node] &= EXPANDED;
        if (parent != DRT_NO_NODE && self->states[parent] & (MATCH | BELOW_MATCH))
            self->states[node] |= BELOW_MATCH;
        if (!self->search || !(matches(self->search, nodes[node].name, verdicts) ||
                               matches(self->search, nodes[node].pipeline, verdicts)))
            continue;
        self->states[node] |= MATCH;
        self->match_count++;
        for (; parent != DRT_NO_NODE && !(self->states[parent] & ABOVE_MATCH);
             parent = nodes[parent].parent)
            self->states[parent] |= ABOVE_MATCH | EXPANDED_IN_SEARCH;
    }
}

DrtTreeView *drt_tree_view_new(DrtTree *tree, const DrtTreeView *previous)
{
    size_t count = tree->node_count + 1;
    DrtTreeView *self = g_new(DrtTreeView, 1);
    *self = (DrtTreeView){
        .tree = drt_tree_ref(tree),
        .states = g_new0(uint8_t, count),
        .order = g_new0(uint32_t, count),
        .node_of_row = g_new(uint32_t, count),
        .row_of_node = g_new(uint32_t, count),
        .places = g_new0(uint32_t, count),
        .toggled = g_hash_table_new(NULL, NULL),
    };
    if (previous) {
        self->column = previous->column;
        self->descending = previous->descending;
        self->search = g_strdup(previous->search);
        remember_expansion(self->toggled, previous);
    }
    if (previous && previous->tree == tree) {
        memcpy(self->states, previous->states, count * sizeof *self->states);
        memcpy(self->order, previous->order, count * sizeof *self->order);
        memcpy(self->places, previous->places, count * sizeof *self->places);
        self->match_count = previous->match_count;
    } else {
        expand_as_before(self);
        sort(self);
        search(self);
    }
    number_rows(self);
    return self;
}

void drt_tree_view_free(DrtTreeView *self)
{
    drt_tree_unref(self->tree);
    g_hash_table_unref(self->toggled);
    g_free(self->ranks);
    g_free(self->states);
    g_free(self->order);
    g_free(self->node_of_row);
    g_free(self->row_of_node);
    g_free(self->places);
    g_free(self->search);
    g_free(self);
}

DrtTree *drt_tree_view_get_tree(const DrtTreeView *self)
{
    return self->tree;
}

uint32_t drt_tree_view_get_row_count(const DrtTreeView *self)
{
    return self->row_count;
}

uint32_t drt_tree_view_get_node(const DrtTreeView *self, uint32_t row)
{
    return row < self->row_count ? self->node_of_row[row] : DRT_NO_NODE;
}

uint32_t drt_tree_view_get_row(const DrtTreeView *self, uint32_t node)
{
    return node < self->tree->node_count ? self->row_of_node[node] : DRT_NO_ROW;
}

bool drt_tree_view_is_expandable(const DrtTreeView *self, uint32_t node)
{
    return node < self->tree->node_count && has_children(self->tree, node);
}

bool drt_tree_view_is_expanded(const DrtTreeView *self, uint32_t node)
{
    return drt_tree_view_is_expandable(self, node) && self->states[node] & get_expanded_bit(self);
}

void drt_tree_view_set_expanded(DrtTreeView *self, uint32_t node, bool expanded, bool recursive)
{
    const DrtTree *tree = self->tree;
    bool is_all = node == DRT_NO_NODE;
    g_return_if_fail(is_all || node < tree->node_count);

    uint8_t bit = get_expanded_bit(self);
    uint32_t end = is_all ? tree->node_count : tree->nodes[node].end;
    for (uint32_t i = is_all ? 0 : node; i < end; i = recursive ? i + 1 : tree->nodes[i].end)
        self->states[i] = expanded ? self->states[i] | bit : self->states[i] & ~bit;
    number_rows(self);
}

uint32_t drt_tree_view_reveal(DrtTreeView *self, uint32_t node)
{
    if (node >= self->tree->node_count || !is_wanted(self, node))
        return DRT_NO_ROW;
    if (self->row_of_node[node] == DRT_NO_ROW) {
        const DrtNode *nodes = self->tree->nodes;
        for (uint32_t above = nodes[node].parent; above != DRT_NO_NODE; above = nodes[above].parent)
            self->states[above] |= get_expanded_bit(self);
        number_rows(self);
    }
    return self->row_of_node[node];
}

void drt_tree_view_set_sort(DrtTreeView *self, DrtSortColumn column, bool descending)
{
    self->column = column;
    self->descending = descending;
    sort(self);
    number_rows(self);
}

/* The bits of doubles of one sign are in the order of their sizes. */
static int64_t get_rank(double value)
{
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? DRT_UNMEASURED : bits < 0 ? -(bits & INT64_MAX) : bits;
}

void drt_tree_view_set_sort_values(DrtTreeView *self, const double *values, bool descending)
{
    self->ranks = g_renew(int64_t, self->ranks, self->tree->node_count + 1);
    for (uint32_t i = 0; i < self->tree->node_count; i++)
        self->ranks[i] = get_rank(values[i]);
    drt_tree_view_set_sort(self, DRT_SORT_VALUES, descending);
}

void drt_tree_view_set_search(DrtTreeView *self, const char *text)
{
    g_free(self->search);
    self->search = drt_text_dup_needle(text ?: "");
    if (!*self->search)
        g_clear_pointer(&self->search, g_free);
    search(self);
    number_rows(self);
}

uint32_t drt_tree_view_get_match_count(const DrtTreeView *self)
{
    return self->match_count;
}

bool drt_tree_view_is_match(const DrtTreeView *self, uint32_t node)
{
    return node < self->tree->node_count && self->states[node] & MATCH;
}
