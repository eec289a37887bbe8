#include "worker/variants/call.hpp"

#include <fmt/ranges.h>

#include "system/parallel.hpp"

namespace warpsweep {
namespace {

void parallel_for(std::uint64_t count, std::uint64_t grain, void (*body)(void*, std::uint64_t, std::uint64_t),
                  void* data) {
  parallel_ranges(count, grain, [=](std::size_t begin, std::size_t end) { body(data, begin, end); });
}

std::string spell(const Parameter& parameter, const warpsweep_value& value) {
  if (parameter.kind == Kind::integer) return std::to_string(value.integer);
  if (parameter.kind == Kind::real) return fmt::format("{}", value.real);
  if (parameter.kind == Kind::list)
    return fmt::to_string(
        fmt::join(std::span(static_cast<const std::int64_t*>(value.data), value.length), " "));
  return {static_cast<const char*>(value.data), value.length};
}

}  // namespace

Call::Call(const Plugin& plugin, const Values& values, const fs::path& folder)
    : plugin_(&plugin),
      folder_(folder),
      given_(values),
      texts_(values),
      lists_(values.size()),
      values_(values.size()),
      needed_lengths_(plugin.descriptor().buffers.size()),
      files_(needed_lengths_.size()) {
  std::uint64_t size = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Parameter& parameter = plugin.descriptor().parameters.at(i);
    if (values[i].empty() || parameter.kind == Kind::define) continue;
    if (parameter.kind == Kind::file) texts_[i] = folder / values[i];
    warpsweep_value& value = values_[i] = {1, 0, 0, texts_[i].c_str(), texts_[i].size()};
    if (parameter.kind == Kind::integer) {
      value.integer = parse<std::int64_t>(values[i]).value_or(0);
      if (parameter.name == "size") size = static_cast<std::uint64_t>(value.integer);
    } else if (parameter.kind == Kind::real) {
      value.real = parse<double>(values[i]).value_or(0);
    } else if (parameter.kind == Kind::choice) {
      value.integer = static_cast<std::int64_t>(find_name(parameter.choices, values[i]).value_or(0));
    } else if (parameter.kind == Kind::list) {
      for (const std::string& word : split(values[i]))
        lists_[i].push_back(parse<std::int64_t>(word).value_or(0));
      value.data = lists_[i].data();
      value.length = lists_[i].size();
    }
  }
  for (const Buffer& buffer : plugin.descriptor().buffers) {
    arrays_.push_back({nullptr, size, static_cast<std::uint64_t>(buffer.role), -1, -1});
  }
  call_.struct_size = sizeof(call_);
  call_.host = this;
  call_.values = values_.data();
  call_.arrays = arrays_.data();
  call_.needed_lengths = needed_lengths_.data();
  call_.items = static_cast<double>(size);
  call_.threads = parallel_threads();
  call_.say = say;
  call_.parallel_for = parallel_for;
  call_.scratch = scratch;
}

Values Call::values() const {
  Values now = given_;
  for (std::size_t i = 0; i < now.size(); ++i) {
    const Parameter& parameter = plugin_->descriptor().parameters[i];
    const warpsweep_value& value = values_[i];
    if (!parameter.derived) continue;
    if (value.is_set == 0) {
      now[i].clear();
    } else if (parameter.kind == Kind::choice && (value.data == nullptr || value.data == texts_[i].c_str())) {
      now[i] = parameter.choices.at(static_cast<std::size_t>(value.integer));  // Set by its index.
    } else if (parameter.kind != Kind::file) {
      now[i] = spell(parameter, value);
    }
  }
  return now;
}

fs::path Call::path_of(const std::optional<DataFile>& file) const {
  if (!file) return "";
  const bool is_set = file->parameter && values_[*file->parameter].is_set != 0;
  return file->path(folder_, is_set ? given_[*file->parameter] : "");
}

std::string Call::run(Step step) {
  said_.clear();
  scratch_error_ = nullptr;
  try {
    if (plugin_->has(step)) plugin_->run(step, *this);
  } catch (const PointEnded&) {
    if (scratch_error_) std::rethrow_exception(scratch_error_);
    throw;
  }
  return std::move(said_);
}

bool Call::try_run(Step step) {
  try {
    run(step);
  } catch (const PointEnded& ended) {
    if (ended.status != Status::skipped) throw;
    said_ = ended.message;
    return false;
  }
  return plugin_->has(step);
}

void Call::resolve() {
  const std::vector<Buffer>& buffers = plugin_->descriptor().buffers;
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    auto& [own, expected] = files_[i];
    if (const fs::path name = path_of(buffers[i].file); !name.empty())
      arrays_[i].length = length_of(own.emplace(locate_array(name, buffers[i])).shape);
    if (const fs::path name = path_of(buffers[i].expected_file); !name.empty())
      expected = locate_array(name, buffers[i]);
  }
  run(Step::resolve);
  for (warpsweep_array& array : arrays_) {
    if (array.role > WARPSWEEP_IN_OUT) end_point(Status::failed, "resolve gave a buffer an unknown role");
    if (array.role == WARPSWEEP_ABSENT) array.length = 0;
  }
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    if (file(i) != nullptr)
      require_shape_fits(*file(i), buffers[i],
                         needed_lengths_[i] != 0 ? needed_lengths_[i] : arrays_[i].length);
    if (path_of(buffers[i].file).empty()) files_[i][0].reset();  // The plugin may have cleared its parameter.
  }
}

void Call::say(warpsweep_call* call, const char* text, std::uint64_t length) {
  constexpr std::uint64_t longest = 2000;
  static_cast<Call*>(call->host)->said_.assign(text, std::min(length, longest));
}

void* Call::scratch(warpsweep_call* call, std::uint64_t bytes) {
  Call& self = *static_cast<Call*>(call->host);
  try {
    if (self.allocate) return self.allocate(bytes);
    end_point(
        Status::failed,
        "scratch can only be taken while a variant prepares; have the step return its launch as a lambda");
  } catch (...) {
    self.scratch_error_ = std::current_exception();
    return nullptr;
  }
}

Values values_of(const Descriptor& plugin, const Point& point) {
  return each_of(plugin.parameters, [&](const Parameter& each) { return std::string(point[each.column()]); });
}

Values problem_values_of(const Descriptor& plugin, const Point& point) {
  Values values = values_of(plugin, point);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (plugin.parameters[i].tuning) values[i].clear();
  }
  return values;
}

std::uint64_t bytes_of(const warpsweep_array& array, const Buffer& buffer) {
  constexpr std::uint64_t maximum = std::uint64_t{1} << 62;
  return std::min(array.length, maximum / buffer.item_bytes()) * buffer.item_bytes();
}

Resolution resolve_problem(const Plugin& plugin, const Values& values, const fs::path& folder) {
  Resolution resolution;
  Call call(plugin, values, folder);
  try {
    call.resolve();
  } catch (const PointEnded& ended) {
    (ended.status == Status::skipped ? resolution.facts.skip_reason : resolution.error) = ended.message;
  } catch (const InputError& error) {
    resolution.error = error.what();
  }
  if (Values derived = call.values(); derived != values) resolution.derived = std::move(derived);
  for (std::size_t i = 0; i < call.arrays().size(); ++i)
    resolution.facts.bytes += static_cast<double>(bytes_of(call.arrays()[i], plugin.descriptor().buffers[i]));
  resolution.facts.operations = call.fields().operations;
  return resolution;
}

}  // namespace warpsweep
