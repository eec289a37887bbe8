#include "support/machine_code.hpp"

#include "compile/cubin.hpp"
#include "run/kinds.hpp"

namespace warpsweep::test {
namespace {

Plan plan_in(const Sandbox& box, const fs::path& file, const Notice& notice) {
  setenv("WARPSWEEP_CACHE", box.path("cache").c_str(), 1);
  return Session({}, notice, notice).plan(box.path(file), read_file(box.path(file))).plan;
}

}  // namespace

std::string sweep_with(const std::string& variant, const std::string& rest) {
  return fmt::format(
      "plugin:\n  source: k.cu\n  parameters: {{n: 64}}\n  buffers: {{x: {{type: float, length: n}}, y: "
      "{{type: float, length: n, role: output}}}}\n"
      "  variants:\n    v: {{{}}}\n  reference: v\n{}\n",
      variant, rest);
}

BuiltSweep::BuiltSweep(const Sandbox& box, const fs::path& file, int architecture)
    : plan(plan_in(box, file, [this](std::string_view line) { notices.append(line).append("\n"); })),
      builds(
          open_code, [architecture] { return Device{.architecture = architecture}; },
          [this](std::string_view line) { notices.append(line).append("\n"); }),
      box_(&box) {}

Module BuiltSweep::module(std::size_t point) { return Module::read(builds.built(build(point)).files.at(0)); }

Launch BuiltSweep::launch(std::size_t point) {
  const PluginSource& source = plan.sweep_of(point).source;
  Scope scope(source.declaration, plan.point(point), source.folder);
  return launch_of(find_named(source.declaration.variants, plan.point(point)["variant"])->launches[0],
                   module(point), scope);
}

// Only a reference from host code is added, as an application's launch would be. The symbols may differ.
Strings BuiltSweep::differences_from_nvcc(std::size_t point, const Strings& flags) {
  const CompileTask task = builds.all_tasks(build(point)).back();
  const Module ours = Module::read(builds.queue().await(task));
  std::string text = has_text(join(names_of(task.kernels)), "__half") ? "#include <cuda_fp16.h>\n" : "";
  for (const auto& [name, value] : task.defines) text += fmt::format("#define {} {}\n", name, value);
  text += fmt::format("#include \"{}\"\nvoid* launched[] = {{(void*)&{}}};\n", task.file->path.string(),
                      join(names_of(task.kernels), ", (void*)&"));
  Strings words{task.toolchain->nvcc, "-cubin", box_->write("plain.cu", text), "-o", "plain.cubin"};
  append(words, flags);
  REQUIRE_STATUS(box_->execute(words), 0);

  const std::string image = box_->read("plain.cubin");
  const Cubin plain(image), own(ours.cubin);
  return names_of(those_of(ours.kernels, [&](const Module::Kernel& kernel) {
    return std::ranges::none_of(plain.all_code(), [&](const auto& each) {
      return are_same_instructions(own.code(kernel.symbol), each.second);
    });
  }));
}

}  // namespace warpsweep::test
