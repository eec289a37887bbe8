#pragma once

#include "model/messages.hpp"
#include "worker/variants/plugin.hpp"

namespace warpsweep {

// The plugin that `code` stands for. A declared one is made for a single point, whose parameters give its
// buffers their types. Throws InputError.
std::shared_ptr<const Plugin> open_plugin(const PluginCode& code, const Point& point,
                                          const std::filesystem::path& folder);

}  // namespace warpsweep
