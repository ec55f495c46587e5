#include "authority/history/recording.h"

namespace reckon::recording {

void write_file_header(std::vector<uint8_t>& file) {
  std::array<uint8_t, kFileHeaderBytes> header{};
  BitWriter bits(header);
  bits.write_bytes(kMagic);
  bits.write(kVersion, 32);
  file.insert(file.end(), header.begin(), header.end());
}

void write_frame(Bytes events, std::vector<uint8_t>& file) {
  std::array<uint8_t, kFrameHeaderBytes> header{};
  BitWriter bits(header);
  bits.write(events.size(), 32);
  bits.write(checksum(events), 32);
  for (const Bytes part : {Bytes(header), events}) file.insert(file.end(), part.begin(), part.end());
}

void write_start(const Model& model, const ZoneSeed& seed, std::string checkpoint, std::vector<uint8_t>& events) {
  const size_t max_bytes = 1024 + model.description().size() + checkpoint.size();
  write_event(Start{std::string(model.definition().name),
                    model.definition().version,
                    seed,
                    {model.description().begin(), model.description().end()},
                    std::move(checkpoint)},
              events, max_bytes);
}

}  // namespace reckon::recording
