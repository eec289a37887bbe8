#include "support/application.hpp"

#include <cuda.h>

#include <cstring>

#include "compile/toolchain.hpp"
#include "declared/pointers.hpp"
#include "record/application/on_host.hpp"
#include "support/machine_code.hpp"

namespace warpsweep::test {
namespace {

fs::path application_folder() { return installation() / "tests/fixtures/application"; }

// A buffer between two guards, all of which starts as NaN.
struct HostBuffer {
  static constexpr std::size_t guard = 256;

  std::vector<std::byte> all;

  std::span<std::byte> bytes() { return std::span(all).subspan(guard, all.size() - 2 * guard); }
};

}  // namespace

ApplicationBox::ApplicationBox(bool on_gpu) : on_gpu_(on_gpu) {
  if (!on_gpu) environment["CUDA_VISIBLE_DEVICES"] = "";
  write("kernels.cu", read_file(application_folder() / "kernels.cu"));
  compile("kernels.cubin", {});
}

bool ApplicationBox::can_record() {
  if (is_file(application_folder() / "application")) return true;
  skip("this build has no CUPTI");
  return false;
}

void ApplicationBox::compile(const std::string& cubin, const Strings& flags) const {
  Strings words{find_toolchain(0).nvcc, "-cubin", "kernels.cu", "-o", cubin};
  if (!has_text(join(flags), "-arch")) words.emplace_back(on_gpu_ ? "-arch=native" : "-arch=sm_90");
  append(words, flags);
  REQUIRE_STATUS(execute(words), 0);
}

Strings ApplicationBox::command(const std::string& steps) const {
  Strings words{"env", "--chdir", path()};
  if (!on_gpu_)
    words.push_back(fmt::format("LD_PRELOAD={0}/libcuda.so.1:{0}/libcupti.so.{1}",
                                (application_folder() / "stand_ins").string(), CUDA_VERSION / 1000));
  words.push_back(application_folder() / "application");
  append(words, split(steps));
  return words;
}

Strings ApplicationBox::quiet_command(const std::string& steps) const {
  Strings words{"sh", "-c", R"(exec "$@" >/dev/null)", "sh"};
  append(words, command(steps));
  return words;
}

Result ApplicationBox::record(const std::string& options, const std::string& steps) const {
  Strings words = split("record " + options + " --");
  append(words, command(steps));
  return run(words);
}

Recorded ApplicationBox::record_here(const std::string& kernel, const std::string& steps,
                                     bool with_source) const {
  fs::remove_all(path("out"));
  return record_launch({.command = quiet_command(steps),
                        .kernel = kernel,
                        .output = path("out"),
                        .source = with_source ? path("kernels.cu") : ""},
                       *this, [](std::string_view) {});
}

Replayed ApplicationBox::replay_on_host(const fs::path& sweep, std::size_t point) const {
  for (const auto& [name, actual, expected] : launch_on_host(sweep, point)) {
    if (actual != expected) return {Replayed::Verdict::differs, name + " differs"};
  }
  return {Replayed::Verdict::matches};
}

std::optional<fs::path> ApplicationBox::launch(const fs::path& sweep, const fs::path& folder) const {
  for (const HostOutput& output : launch_on_host(sweep, 0))
    replace_file(folder / (output.name + ".npy"), "a header" + output.actual);
  return folder;
}

// An output that may come in any order is compared with its bytes sorted.
std::vector<ApplicationBox::HostOutput> ApplicationBox::launch_on_host(const fs::path& sweep,
                                                                       std::size_t point) const {
  BuiltSweep built(*this, sweep);
  const PluginSource& source = built.plan.sweep_of(point).source;
  Scope scope(source.declaration, built.plan.point(point), source.folder);
  const auto read_into = [&](const DataFile& file, const Buffer& typed, std::span<std::byte> bytes) {
    read_array(locate_array(file.path(source.folder, ""), typed), bytes);
  };

  std::map<std::string, HostBuffer> buffers;
  for (const DeclaredBuffer& declared : source.declaration.buffers) {
    const Buffer typed = scope.buffer(declared.name);
    HostBuffer& buffer = buffers[declared.name];
    buffer.all.assign(scope.length(declared.name) * typed.item_bytes() + 2 * HostBuffer::guard,
                      std::byte{0xFF});
    if (is_read(typed.role)) read_into(*typed.file, typed, buffer.bytes());
  }
  const auto start_of = [&](const std::string& name) { return buffers.at(name).bytes().data(); };
  for (const char* variable : {"taps", "bias"})
    std::ranges::fill(host_variables().at(variable), std::byte{0});
  for (const DeclaredBuffer& declared : source.declaration.buffers) {
    if (!declared.pointers.empty())
      std::ranges::copy(linked_contents(declared, scope, start_of), start_of(declared.name));
    if (!declared.symbol.empty())
      std::ranges::copy(buffers[declared.name].bytes(), host_variables().at(declared.symbol).data());
  }

  Launch launch = built.launch(point);
  std::vector<void*> arguments;
  for (Argument& argument : launch.arguments) {
    for (const auto& [offset, address] : argument.pointers) {
      const auto pointer = reinterpret_cast<std::uintptr_t>(start_of(address.buffer) + address.offset);
      std::memcpy(&argument.bytes[offset], &pointer, sizeof(pointer));
    }
    arguments.push_back(argument.bytes.data());
  }
  host_kernels()
      .at(launch.kernel.symbol)
      .run(static_cast<unsigned>(launch.grid.x), static_cast<unsigned>(launch.block.x), arguments.data(),
           BlockOrder::falling);
  for (const DeclaredBuffer& declared : source.declaration.buffers) {
    if (!declared.symbol.empty())
      std::ranges::copy(host_variables().at(declared.symbol), start_of(declared.name));
  }

  return each_of(source.declaration.plugin.output_names(), [&](const std::string& name) {
    const Buffer typed = scope.buffer(name);
    const std::span<const std::byte> left = buffers[name].bytes();
    HostOutput output{
        name, {reinterpret_cast<const char*>(left.data()), left.size()}, std::string(left.size(), 0)};
    read_into(typed.expected_file ? *typed.expected_file : *typed.file, typed,
              std::as_writable_bytes(std::span(output.expected)));
    if (typed.tolerance.absolute > 1e100) output.expected = output.actual;
    if (contains(source.declaration.plugin.variants.at(0).any_order, name)) {
      std::ranges::sort(output.actual);
      std::ranges::sort(output.expected);
    }
    return output;
  });
}

}  // namespace warpsweep::test
