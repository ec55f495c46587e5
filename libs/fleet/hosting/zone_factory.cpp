#include "fleet/hosting/zone_factory.h"

#include "authority/history/checkpoint.h"

namespace reckon {

Result<std::shared_ptr<const Model>> ZoneFactory::model_for(const std::string& description, bool match) {
  std::erase_if(models_, [](const auto& entry) { return entry.second.expired(); });
  if (const auto known = models_.find({description, match}); known != models_.end()) return known->second.lock();
  Result<SettingValues> settings = Model::settings_of(bytes_of(description));
  if (!settings) return settings.error();
  if (match) (*settings)["world.grid"] = std::array{1.0, 1.0};
  Result<std::shared_ptr<const Model>> model = Model::create(game_, *settings, Model::Unknown::kSkip);
  if (model) models_[{description, match}] = *model;
  return model;
}

Result<std::unique_ptr<HostedZone>> ZoneFactory::prepare(const v1::Lease& lease, const std::string& description,
                                                         v1::Checkpoint* saved, bool live) {
  const ZoneId id{lease.zone()};
  const auto model =
      model_for(description.empty() && saved != nullptr ? saved->description() : description, is_match(id));
  if (!model) return model.error();
  if (cell_of(id) >= (*model)->config().world.cell_count()) return Error{"world.grid has no such cell"};
  if (const Problem problem = saved != nullptr ? fit_checkpoint(*saved, id, **model) : std::nullopt) return *problem;
  return host_.prepare(lease, *model, saved, live, callbacks_.record ? callbacks_.record(lease) : nullptr);
}

}  // namespace reckon
