// Values as bytes, in cereal's binary form. That is for one build to read back, and never for keeping.
#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>
#include <string_view>

namespace warpsweep {

// A structured binding stops compiling when its struct gains a field, so none can be forgotten.
#define WARPSWEEP_FIELDS(Type, ...)               \
  template <class Archive>                        \
  void serialize(Archive& archive, Type& value) { \
    auto& [__VA_ARGS__] = value;                  \
    archive(__VA_ARGS__);                         \
  }

std::string to_bytes(const auto& message) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(message);
  return std::move(stream).str();
}

template <class Message>
Message from_bytes(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  Message message;
  cereal::BinaryInputArchive{stream}(message);
  return message;
}

}  // namespace warpsweep
