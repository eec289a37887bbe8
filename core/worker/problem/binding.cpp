#include "worker/problem/binding.hpp"

namespace warpsweep {

Binding::Binding(const Context& context, const std::vector<Region>& buffers) : context_(&context) {
  const auto& [plugin, request, workspace, gpu, division] = context;
  const Problem& problem = workspace->problem();
  for (std::size_t chunk = 0; chunk < division.size(); ++chunk) {
    Call& call =
        calls_.emplace_back(*plugin, values_of(plugin->descriptor(), division.point(chunk)), request->folder);
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      const Region part = division.part(buffers[i], i, chunk);
      warpsweep_array& array = call.arrays()[i] = problem.arrays()[i];
      array.data = part.data;
      array.length = part.bytes / problem.buffers()[i].item_bytes();
    }
    warpsweep_call& fields = call.fields();
    const auto [x, y, z] = request->point.block();
    std::ranges::copy(std::array{x, y, z}, fields.block);
    fields.seed = problem.seed();
    fields.first_item = division.first_item(chunk);
    if (gpu == nullptr) continue;
    fields.stream = worker_stream();
    fields.multiprocessors = gpu->multiprocessors();
  }
}

void* Binding::allocate_scratch(std::uint64_t bytes) {
  const Workspace& workspace = *context_->workspace;
  const Place place = context_->gpu != nullptr ? Place::device : Place::pageable;
  const std::size_t salt = workspace.size() + scratch_.size();
  require_room(place, static_cast<double>(bytes));
  const Region region = scratch_.emplace_back(place, bytes, workspace.guard_bytes(), salt).region();
  set_bytes(region, first_poison);  // So that nothing works by the luck of zeroed memory.
  if (region.on_device()) CUDA_CHECK(cudaDeviceSynchronize());
  return region.data;
}

void Binding::prepare(const std::function<void()>& before_each_chunk, const Binding* twin) {
  const PluginCode& code = context_->request->code;
  for (std::size_t chunk = 0; chunk < calls_.size(); ++chunk) {
    before_each_chunk();
    Call& call = calls_[chunk];
    call.allocate = [this](std::uint64_t bytes) { return allocate_scratch(bytes); };
    launchers_.push_back(prepare_launcher({code.variant, code.declaration, context_->division.point(chunk),
                                           call, twin != nullptr ? twin->launchers_[chunk].get() : nullptr}));
    call.allocate = nullptr;
  }
}

void Binding::release(const std::function<void()>& before_each_chunk) {
  for (std::unique_ptr<Launcher>& launcher : launchers_) {
    before_each_chunk();
    launcher.reset();
  }
  launchers_.clear();
}

void Binding::set_seed(std::uint64_t seed) {
  for (Call& call : calls_) call.fields().seed = seed;
}

std::vector<Region> Binding::own_memory() const {
  std::vector<Region> all;
  for (const auto& launcher : launchers_) {
    for (const auto& [name, region] : launcher->unfilled_scratch()) all.push_back(region);
    append(all, each_of(launcher->results(), &Launcher::Result::own));
  }
  return all;
}

void Binding::reset() const {
  for (const auto& launcher : launchers_) launcher->reset();
}

void Binding::launch() const {
  for (const auto& launcher : launchers_) launcher->launch();
}

void Binding::collect() const {
  for (const auto& launcher : launchers_) launcher->collect();
}

}  // namespace warpsweep
