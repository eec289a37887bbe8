#include "record/sweep_writer.hpp"

#include <nlohmann/json.hpp>

#include "declared/pointers.hpp"
#include "record/element_guess.hpp"
#include "record/launch_writer.hpp"

namespace warpsweep {
namespace {

// JSON's strings are YAML's too.
std::string yaml_text(const std::string& text) {
  const bool is_plain = is_identifier(text) && !contains({"null", "true", "false"}, lower(text));
  return is_plain ? text
                  : nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string mapping(const Strings& entries) { return "{" + join(entries) + "}"; }

std::string tuning_line(const RecordedTuning& tuning) {
  const Strings entries = each_of(tuning, [](const auto& each) { return each.first + ": " + each.second; });
  return tuning.empty() ? "" : "      tuning: " + mapping(entries) + "\n";
}

class SweepWriter {
 public:
  SweepWriter(const RecordedLaunch& recording, const SweepForm& form)
      : recording_(&recording), form_(&form), written_{{recorded_cubin}} {}

  WrittenSweep write() {
    for (const RecordedBuffer& buffer : recording_->buffers) {
      if (buffer.is_needed) add_buffer(buffer);
    }
    const auto [source_kernel, tuning] = kernel_in_source();
    const WrittenLaunch launch = write_launch(*recording_, types_, tuning);
    append(written_.doubts, launch.doubts);

    const GivenCubin::Kernel& kernel = recording_->kernel;
    const std::string name = without_namespaces(kernel.stem);
    std::string text = fmt::format("# {}\n# Recorded from {}.\nplugin:\n  name: {}\n",
                                   printable(kernel.signature(), 2000), printable(form_->origin),
                                   is_identifier(name) ? yaml_text(name.substr(0, 100)) : "recorded");
    if (!form_->source.empty()) text += fmt::format("  source: {}\n", yaml_text(form_->source));
    if (!launch.parameters.empty()) text += fmt::format("  parameters: {}\n", mapping(launch.parameters));
    text += fmt::format("  buffers:\n{}  variants:\n", buffers_);
    text += fmt::format(
        "    baseline:  # The application's own machine code.\n      binary: {}\n      kernel: {}\n{}",
        recorded_cubin, yaml_text(recording_->name_in_cubin), launch.for_binary);
    if (!form_->source.empty())
      text += fmt::format("    source:\n      kernel: {}\n{}{}", yaml_text(source_kernel),
                          tuning_line(tuning), launch.for_source);
    text += "  reference:  # What the application computed.\n" + references_;
    text +=
        fmt::format("measure: {{transfers: false{}}}  # The application had the data on the GPU already.\n",
                    form_->timeout ? fmt::format(", timeout: {}s", *form_->timeout) : "");
    if (!form_->commands.empty())
      text += fmt::format("compile:\n  commands: {}\n", yaml_text(form_->commands));

    if (!recording_->has_steady_output())
      written_.doubts.emplace_back(
          "two replays on the same data differ in every output, as with a race; to time the kernel "
          "unchecked, delete `reference`");
    if (recording_->has_textures)
      written_.doubts.emplace_back(
          "a function that the kernel calls may use a texture, which cannot be recorded");

    replace_file(recording_->folder / recorded_sweep, text);
    written_.files.emplace_back(recorded_sweep);
    return written_;
  }

 private:
  // The signature's type comes first. Another is taken if that does not divide the buffer, or a way into it.
  std::pair<const DataType*, bool> type_and_whether_guessed(const RecordedBuffer& buffer) const {
    Strings declared;
    std::uint64_t unit = buffer.used_bytes();
    for (const RecordedArgument& argument : recording_->arguments) {
      for (const FoundPointer& pointer : argument.pointers) {
        if (&recording_->target_of(pointer.address) != &buffer) continue;
        unit = std::gcd(unit, pointer.address - buffer.address);
        const CppType type(argument.type_at(pointer.place));
        if (const DataType* known = find_data_type(type.base); known != nullptr && type.pointers == 1)
          append(declared, {known->name, usual_type_name(name_of(known->element))});
      }
    }
    const auto divides = [&](const std::string& name) { return unit % find_data_type(name)->bytes() == 0; };
    if (const std::string* name = find_where(declared, divides)) return {find_data_type(*name), false};
    if (buffer.is_linked() || (!buffer.variable.empty() && !buffer.is_output()))
      return {find_data_type("uint8_t"), false};

    const std::uint64_t start = buffer.first_change.value_or(0);
    std::string sample(std::min<std::uint64_t>(buffer.used_bytes() - start, 1 << 16), '\0');
    read_range(recording_->folder / (buffer.is_output() ? buffer.file_after() : buffer.file_before()), start,
               std::as_writable_bytes(std::span(sample)));
    const std::string guess = guess_element_type(sample);
    return {find_data_type(divides(guess) ? guess : "uint8_t"), true};
  }

  std::string use_file(const std::string& name) { return written_.files.emplace_back(name); }

  std::string pointer_lists(const RecordedBuffer& buffer) {
    std::map<std::string, std::vector<StoredPointer>> by_target;
    const RecordedBuffer* target = nullptr;
    for (const auto& [place, address] : buffer.pointers) {
      if (target == nullptr || address - target->address >= target->bytes)
        target = &recording_->target_of(address);
      by_target[target->name].push_back({place, address - target->address});
    }
    return mapping(each_of(by_target, [&](const auto& each) {
      const auto& [name, pointers] = each;
      const std::string file = use_file(fmt::format("{}.to.{}.bin", buffer.name, name));
      replace_file(recording_->folder / file,
                   {reinterpret_cast<const char*>(pointers.data()), pointers.size() * sizeof(StoredPointer)});
      return name + ": " + file;
    }));
  }

  void add_buffer(const RecordedBuffer& buffer) {
    const auto [type, is_guessed] = type_and_whether_guessed(buffer);
    types_[buffer.name] = type;
    const bool is_overwritten = form_->has_outputs && buffer.is_changed_throughout;
    Strings keys{"type: " + type->name, fmt::format("length: {}", buffer.used_bytes() / type->bytes())};
    if (buffer.is_output()) keys.emplace_back(is_overwritten ? "role: output" : "role: in-out");
    if (!is_overwritten) keys.push_back("fill: " + use_file(buffer.file_before()));
    if (!buffer.variable.empty()) keys.push_back("symbol: " + yaml_text(buffer.variable));
    if (buffer.is_linked()) keys.push_back("pointers: " + pointer_lists(buffer));
    const bool is_excused = buffer.is_erratic && recording_->has_steady_output();
    if (is_excused) keys.emplace_back("tolerance: {absolute: 1.0e+300}");
    const char* remark = buffer.first_change && !buffer.is_output()
                             ? "  # The launch changes it, and that is not checked."
                         : is_excused ? "  # It differs from launch to launch, so any finite value passes."
                         : is_guessed ? "  # Its type is guessed from its data."
                                      : "";
    buffers_ += fmt::format("    {}: {}{}\n", buffer.name, mapping(keys), remark);

    if (!buffer.is_output()) return;
    if (is_excused)
      written_.remarks.push_back(
          fmt::format("{} differs from launch to launch, so it is not checked", buffer.name));
    if (buffer.is_in_any_order)
      written_.remarks.push_back(fmt::format(
          "{} comes in another order each time, so its numbers are sorted before they are checked",
          buffer.name));
    references_ += fmt::format("    {}: {}\n", buffer.name, use_file(buffer.file_after()));
    if (!buffer.pointers.empty() && buffer.pointers[0].place < buffer.used_bytes())
      written_.doubts.push_back(fmt::format(
          "the launch changes {}, which seems to hold pointers, and those are followed only in inputs",
          buffer.name));
    if (is_guessed && !is_floating(type->element))
      written_.doubts.push_back(
          fmt::format("{} is compared bit for bit, so give it its `type` if it holds reals", buffer.name));
  }

  // Each template argument that is a number, and that the source names, becomes a tuning parameter.
  std::pair<std::string, RecordedTuning> kernel_in_source() const {
    const GivenCubin::Kernel& kernel = recording_->kernel;
    FreeNames names = recording_->names;
    Strings arguments = kernel.template_arguments;
    RecordedTuning tuning;
    const std::size_t named = recording_->in_source ? recording_->in_source->template_parameters.size() : 0;
    for (std::size_t i = 0; i < std::min(arguments.size(), named); ++i) {
      const SourceKernel::Parameter& parameter = recording_->in_source->template_parameters[i];
      const bool is_boolean = contains({"true", "false"}, arguments[i]);
      const std::string value =
          arguments[i].substr(0, is_boolean ? std::string::npos : arguments[i].find_last_not_of("ul") + 1);
      if (parameter.name.empty() || (!is_boolean && !parse<std::int64_t>(value))) continue;
      arguments[i] = names.take(parameter.name);
      tuning.emplace_back(arguments[i], value);
    }
    return {arguments.empty() ? kernel.name : kernel.stem + "<" + join(arguments) + ">", tuning};
  }

  const RecordedLaunch* recording_;
  const SweepForm* form_;
  WrittenSweep written_;
  BufferTypes types_;
  std::string buffers_, references_;
};

}  // namespace

WrittenSweep write_sweep(const RecordedLaunch& recording, const SweepForm& form) {
  return SweepWriter(recording, form).write();
}

}  // namespace warpsweep
