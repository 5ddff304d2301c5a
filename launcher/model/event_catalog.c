#include "model/event_catalog.h"

void catalog_free(struct catalog *catalog)
{
    ARRAY_EACH (entry, &catalog->entries) {
        metric_info_free(&entry->info);
        free(entry->description);
    }
    array_free(&catalog->entries);
    string_list_free(&catalog->warnings);
}
