#include "capture/count_source.h"

void count_sources_collect(const count_sources *sources)
{
    ARRAY_EACH (source, sources)
        if ((*source)->collect)
            (*source)->collect(*source);
}

void count_sources_deliver(const count_sources *sources)
{
    ARRAY_EACH (source, sources)
        if ((*source)->deliver)
            (*source)->deliver(*source);
}
