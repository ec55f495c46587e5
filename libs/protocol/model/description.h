// What a zone tells a client about itself at join: its settings, and the fields of each kind.
#pragma once

#include "protocol/model/model.h"
#include "wire/codec.h"

namespace reckon {

struct Description {
  std::vector<std::pair<std::string, SettingValue>> settings;
  Kind shared;
  std::deque<Kind> kinds;
  // A client of release 1.0.0 stops reading here, and would refuse a kind without a position.
  std::deque<Kind> placeless_kinds;
  std::vector<std::pair<KindId, float>> view_radii;

  static void code(auto& io, auto& self) {
    io.list(self.settings, kMaxSettings, [&](auto& setting) {
      io.text(setting.first, kMaxSettingTextBytes);
      code_value(io, setting.second);
    });
    code_kind(io, self.shared);
    io.list(self.kinds, kMaxKinds, [&](auto& kind) { code_kind(io, kind); });
    if (io.kReading ? !io.has_more() : self.placeless_kinds.empty() && self.view_radii.empty()) return;
    io.list(self.placeless_kinds, kMaxKinds, [&](auto& kind) { code_kind(io, kind); });
    io.list(self.view_radii, kMaxKinds, [&](auto& radius) {
      io.fixed(radius.first);
      io.fixed(radius.second);
    });
  }

 private:
  template <class Io>
  static void code_value(Io& io, auto& value) {
    size_t type = value.index();
    io.choice(type, std::variant_size_v<SettingValue> - 1);
    if constexpr (Io::kReading) {
      const std::array<SettingValue, 4> blanks = {false, 0.0, std::string(), std::array<double, 2>{}};
      value = blanks[io.ok() ? type : 0];
    }
    if (auto* flag = std::get_if<bool>(&value)) io.flag(*flag);
    if (auto* number = std::get_if<double>(&value)) io.fixed(*number);
    if (auto* text = std::get_if<std::string>(&value)) io.text(*text, kMaxSettingTextBytes);
    if (auto* pair = std::get_if<std::array<double, 2>>(&value)) {
      for (auto& number : *pair) io.fixed(number);
    }
  }

  static void code_kind(auto& io, auto& kind) {
    io.number(kind.id);
    io.text(kind.name, kMaxNameBytes);
    io.fixed(kind.tolerance_m);
    io.fixed(kind.tolerance_deg);
    io.list(kind.fields, kMaxFields, [&](auto& field) {
      io.number(field.id);
      io.number(field.component);
      io.choice(field.type, Field::Type::kFlag);
      io.choice(field.role, Field::Role::kAction);
      io.choice(field.audience, Audience::kZone);
      io.fixed(field.range.min);
      io.fixed(field.range.max);
      io.fixed(field.range.precision);
      io.text(field.name, kMaxNameBytes);
    });
  }
};

}  // namespace reckon
