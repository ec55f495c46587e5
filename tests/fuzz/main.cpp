// libFuzzer's way in. RECKON_FUZZ names the target, and the seeds are written to the folder that is the last argument.
#include <filesystem>
#include <fstream>
#include <iostream>

#include "fuzz/targets.h"
#include "reckon/random.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

reckon::fuzz::Target target;

template <class T>
T mutated(T value, reckon::Random& random) {
  using Limits = std::numeric_limits<T>;
  const std::array<T, 7> edges = {
      T{}, T{1}, Limits::max(), Limits::lowest(), Limits::quiet_NaN(), Limits::infinity(), static_cast<T>(0x7FC00000)};
  if (random.next() % 2 == 0) return edges[random.next() % edges.size()];
  std::array<uint8_t, sizeof value> bytes = std::bit_cast<std::array<uint8_t, sizeof value>>(value);
  LLVMFuzzerMutate(bytes.data(), bytes.size(), bytes.size());
  return std::bit_cast<T>(bytes);
}

std::string mutated(std::string text, reckon::Random& /*random*/) {
  const size_t size = text.size();
  text.resize(size + 16);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(text.data()), size, text.size()));
  return text;
}

/// Changes, adds, copies or removes one field, at any depth.
void mutate(Message& message, reckon::Random& random) {
  const google::protobuf::Reflection& access = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  access.ListFields(message, &fields);
  for (size_t i = 0, set = fields.size(); i < set; ++i) {
    if (fields[i]->message_type() != nullptr) fields.insert(fields.end(), 8, fields[i]);
  }
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) fields.push_back(message.GetDescriptor()->field(i));
  const FieldDescriptor* field = fields[random.next() % fields.size()];
  const int count = field->is_repeated() ? access.FieldSize(message, field) : 0;
  const int index = count == 0 || random.next() % 8 == 0 ? -1 : static_cast<int>(random.next() % count);
  if (random.next() % 16 == 0)
    return count > 0 ? access.RemoveLast(&message, field) : access.ClearField(&message, field);

#define RECKON_MUTATE(TYPE, Name, blank)                                                           \
  case FieldDescriptor::CPPTYPE_##TYPE:                                                            \
    if (!field->is_repeated())                                                                     \
      return access.Set##Name(&message, field, mutated(access.Get##Name(message, field), random)); \
    if (index < 0) return access.Add##Name(&message, field, mutated(blank, random));               \
    return access.SetRepeated##Name(&message, field, index,                                        \
                                    mutated(access.GetRepeated##Name(message, field, index), random));
  switch (field->cpp_type()) {
    RECKON_MUTATE(UINT32, UInt32, uint32_t{})
    RECKON_MUTATE(UINT64, UInt64, uint64_t{})
    RECKON_MUTATE(INT64, Int64, int64_t{})
    RECKON_MUTATE(FLOAT, Float, float{})
    RECKON_MUTATE(DOUBLE, Double, double{})
    RECKON_MUTATE(STRING, String, std::string())
    case FieldDescriptor::CPPTYPE_BOOL:
      return access.SetBool(&message, field, !access.GetBool(message, field));
    case FieldDescriptor::CPPTYPE_MESSAGE: {
      if (!field->is_repeated()) return mutate(*access.MutableMessage(&message, field), random);
      if (index >= 0) return mutate(*access.MutableRepeatedMessage(&message, field, index), random);
      Message& added = *access.AddMessage(&message, field);
      if (count > 0) added.CopyFrom(access.GetRepeatedMessage(message, field, static_cast<int>(random.next() % count)));
      return mutate(added, random);
    }
    default:
      return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  google::protobuf::SetLogHandler(nullptr);
  const std::vector<reckon::fuzz::Target> targets = reckon::fuzz::all_targets();
  const char* name = std::getenv("RECKON_FUZZ");
  const auto found = std::ranges::find(targets, name == nullptr ? "" : name, &reckon::fuzz::Target::name);
  if (found == targets.end()) {
    for (const reckon::fuzz::Target& each : targets) std::cout << each.name << '\n';
    std::exit(name == nullptr ? 0 : 2);
  }
  target = *found;
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  if (!std::filesystem::is_directory(corpus)) return 0;
  int number = 0;
  for (const std::string& seed : target.seeds())
    std::ofstream(corpus / ("seed-" + std::to_string(number++)), std::ios::binary) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  target.run({data, size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  reckon::Random random(seed);
  const std::unique_ptr<Message> message(target.message != nullptr ? target.message->New() : nullptr);
  if (!message || random.next() % 16 == 0 || !message->ParseFromArray(data, static_cast<int>(size)))
    return LLVMFuzzerMutate(data, size, max_size);
  mutate(*message, random);
  return message->SerializeToArray(data, static_cast<int>(max_size)) ? message->ByteSizeLong() : size;
}
