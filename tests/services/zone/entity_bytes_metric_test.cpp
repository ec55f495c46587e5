#include <gmock/gmock.h>

#include "zone/zone_metrics.h"

namespace reckon::testing {
namespace {

// A server has this family only once it has had a zone, so the list of promised metrics cannot hold it.
TEST(ZoneMetrics, GiveTheBytesOfEachDeclaredKindUnderItsName) {
  ZoneServerFigures figures;
  figures.stats.kind_names[3] = "a \"crate\"";
  figures.stats.bits_by_kind[3] = 800;
  Scrape scrape;
  collect(scrape, figures, true);
  EXPECT_THAT(scrape.to_text(), ::testing::HasSubstr("# TYPE reckon_entity_bytes_total counter\n"
                                                     "reckon_entity_bytes_total{kind=\"a \\\"crate\\\"\"} 100\n#"));
}

}  // namespace
}  // namespace reckon::testing
