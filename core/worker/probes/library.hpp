// CUPTI and NVML are opened when a probe first needs them, so that warpsweep runs where they are missing.
#pragma once

#include <fmt/format.h>

#include <boost/dll/shared_library.hpp>
#include <stdexcept>
#include <string>

namespace warpsweep {

// This machine cannot take a probe. The message says what is missing, and how to get it.
struct ProbeUnavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A library is never closed, since the driver may keep pointers into it.
class OptionalLibrary {
 public:
  // `remedy` tells a user how to get the library.
  OptionalLibrary(const std::string& name, std::string remedy) : name_(name), remedy_(std::move(remedy)) {
    std::error_code error;
    library_.load(std::filesystem::path(name), error,
                  boost::dll::load_mode::search_system_folders |
                      static_cast<boost::dll::load_mode::type>(RTLD_NODELETE));
    if (error) throw ProbeUnavailable(fmt::format("{} cannot be opened; {}", name_, remedy_));
  }

  template <class Function>
  Function& find(const char* function) const {
    if (!library_.has(function))
      throw ProbeUnavailable(fmt::format("{} is too old to have {}; {}", name_, function, remedy_));
    return library_.get<Function>(function);
  }

 private:
  std::string name_, remedy_;
  boost::dll::shared_library library_;
};

}  // namespace warpsweep
