#include "ui/card-flow.h"

#include "ui/fact-list.h"

#define MIN_CARD_PX 250
#define GAP_PX 16
#define MAX_COLUMNS 4
#define MAX_CARDS 32

struct _DrtCardFlow {
    GtkWidget parent_instance;
};

G_DEFINE_FINAL_TYPE(DrtCardFlow, drt_card_flow, GTK_TYPE_WIDGET)

void drt_card_flow_fill(DrtCardFlow *self, const DrtFactGroup *groups, uint32_t count)
{
    GtkWidget *card = gtk_widget_get_first_child(GTK_WIDGET(self));
    count = MIN(count, MAX_CARDS);
    for (uint32_t i = 0; i < count || card; i++, card = gtk_widget_get_next_sibling(card)) {
        if (!card) {
            card = g_object_new(DRT_TYPE_FACT_LIST, NULL);
            gtk_widget_set_parent(card, GTK_WIDGET(self));
        }
        DrtFactList *list = DRT_FACT_LIST(card);
        drt_fact_list_begin(list, i < count ? groups[i].title : "");
        for (uint32_t j = 0; i < count && j < groups[i].fact_count; j++) {
            const DrtFact *fact = &groups[i].facts[j];
            drt_fact_list_add_explained(list, fact->name, fact->value, fact->description);
        }
        drt_fact_list_end(list);
    }
}

static int get_card_minimum_px(GtkWidget *self)
{
    int widest_px = MIN_CARD_PX;
    for (GtkWidget *card = gtk_widget_get_first_child(self); card;
         card = gtk_widget_get_next_sibling(card)) {
        int width_px;
        gtk_widget_measure(card, GTK_ORIENTATION_HORIZONTAL, -1, &width_px, NULL, NULL, NULL);
        widest_px = MAX(widest_px, width_px);
    }
    return widest_px;
}

/* Returns the height. */
static int arrange(GtkWidget *self, int width_px, gboolean allocates)
{
    int least_px = get_card_minimum_px(self);
    int columns = CLAMP((width_px + GAP_PX) / (least_px + GAP_PX), 1, MAX_COLUMNS);
    int card_px = MAX((width_px + GAP_PX) / columns - GAP_PX, least_px);
    gboolean is_reversed = gtk_widget_get_direction(self) == GTK_TEXT_DIR_RTL;
    int tops_px[MAX_COLUMNS] = {0};
    int height_px = 0;
    for (GtkWidget *card = gtk_widget_get_first_child(self); card;
         card = gtk_widget_get_next_sibling(card)) {
        if (!gtk_widget_should_layout(card))
            continue;
        int column = 0;
        for (int i = 1; i < columns; i++)
            column = tops_px[i] < tops_px[column] ? i : column;
        GtkAllocation place = {(is_reversed ? columns - 1 - column : column) * (card_px + GAP_PX),
                               tops_px[column], card_px};
        gtk_widget_measure(card, GTK_ORIENTATION_VERTICAL, card_px, NULL, &place.height, NULL,
                           NULL);
        if (allocates)
            gtk_widget_size_allocate(card, &place, -1);
        height_px = MAX(height_px, place.y + place.height);
        tops_px[column] += place.height + GAP_PX;
    }
    return height_px;
}

static GtkSizeRequestMode drt_card_flow_get_request_mode(GtkWidget *self)
{
    return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void drt_card_flow_measure(GtkWidget *self, GtkOrientation orientation, int for_size,
                                  int *minimum, int *natural, int *minimum_baseline,
                                  int *natural_baseline)
{
    /* Without a width, the least height is that of the most columns. */
    *minimum = *natural = orientation == GTK_ORIENTATION_HORIZONTAL
                              ? get_card_minimum_px(self)
                              : arrange(self, for_size < 0 ? G_MAXSHORT : for_size, FALSE);
}

static void drt_card_flow_size_allocate(GtkWidget *self, int width_px, int height_px, int baseline)
{
    arrange(self, width_px, TRUE);
}

static void drt_card_flow_dispose(GObject *object)
{
    for (GtkWidget *card; (card = gtk_widget_get_first_child(GTK_WIDGET(object)));)
        gtk_widget_unparent(card);
    G_OBJECT_CLASS(drt_card_flow_parent_class)->dispose(object);
}

static void drt_card_flow_class_init(DrtCardFlowClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = drt_card_flow_dispose;
    widget_class->get_request_mode = drt_card_flow_get_request_mode;
    widget_class->measure = drt_card_flow_measure;
    widget_class->size_allocate = drt_card_flow_size_allocate;
}

static void drt_card_flow_init(DrtCardFlow *self)
{
    gtk_widget_add_css_class(GTK_WIDGET(self), "details");
    /* Or a stack that shows it would hand the focus to a value, which selects that. */
    gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
}
