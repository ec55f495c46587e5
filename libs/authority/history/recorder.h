#pragma once

#include "authority/history/recording.h"

namespace reckon {

/// Takes a recording's bytes, in order, a frame at a time.
class RecordingSink {
 public:
  virtual ~RecordingSink() = default;
  virtual void append(Bytes bytes) = 0;
};

/// Writes the format in recording.h. Tell it of each call as it is made on the simulation.
class Recorder {
 public:
  Recorder(const ZoneState& zone, const ZoneSeed& seed, const v1::Checkpoint* saved,
           std::unique_ptr<RecordingSink> sink);
  ~Recorder();

  void join(const PlayerInfo& player);
  void rejoin(EntityIndex player);
  void leave(EntityIndex player);
  void inputs(EntityIndex player, const InputBatch& batch);
  void command(EntityIndex player, const CommandRequest& request, Duration plausible_rewind);
  void message(EntityIndex player, Bytes message);
  void backlog(EntityIndex player, uint32_t bytes);
  void set_send(const SendConfig& send);
  void cross(const v1::Crossing& crossing);
  /// After the tick has run.
  void tick();

 private:
  void add(const auto& event, auto&& append);
  void add(const auto& event);
  void end_frame();

  const ZoneState& zone_;
  std::unique_ptr<RecordingSink> sink_;
  std::vector<uint8_t> event_;
  std::vector<uint8_t> frame_;
};

}  // namespace reckon
