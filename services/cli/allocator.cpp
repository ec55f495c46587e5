// A tick touches a little of every player's memory, so much of its time goes on address translation. jemalloc keeps
// objects of one size together, and here puts them on huge pages. MALLOC_CONF overrides this.
#include <jemalloc/jemalloc.h>

const char* malloc_conf = "thp:always,narenas:2";
