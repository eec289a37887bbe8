#include "worker/problem/problem.hpp"

#include "worker/gpu/fill.hpp"
#include "worker/problem/weak_check.hpp"

namespace warpsweep {
namespace {

std::vector<std::uint64_t> lengths_of(const Call& call) {
  return each_of(call.arrays(), &warpsweep_array::length);
}

std::vector<std::uint64_t> resolved_lengths(const Plugin& plugin, const MeasureRequest& request) {
  Call call(plugin, problem_values_of(plugin.descriptor(), request.point), request.folder);
  call.resolve();
  return lengths_of(call);
}

}  // namespace

const Plugin* maker_of_problem(const Plugin& built, const MeasureRequest& request) {
  if (request.code.problem_library == request.code.library) return &built;
  const Plugin& usual = load_library(request.code.problem_library);
  const auto own_lengths = resolved_lengths(built, request);
  try {
    const bool has_same_buffers = std::ranges::equal(usual.descriptor().buffers, built.descriptor().buffers,
                                                     {}, &Buffer::type_name, &Buffer::type_name) &&
                                  resolved_lengths(usual, request) == own_lengths;
    return has_same_buffers ? &usual : &built;
  } catch (const PointEnded&) {
    return &built;  // The default build declines this problem.
  }
}

Problem::Problem(const Plugin& plugin, const MeasureRequest& request, Gpu* gpu, Heartbeat& heartbeat,
                 const std::function<void(Problem&)>& change_inputs)
    : plugin_(plugin.shared_from_this()),
      hash_(request.problem),
      buffers_(plugin.descriptor().buffers),
      call_(plugin, problem_values_of(plugin.descriptor(), request.point), request.folder),
      inputs_(buffers().size()),
      expected_(buffers().size()) {
  heartbeat.enter(Phase::resolve);
  call_.resolve();
  resolved_lengths_ = lengths_of(call_);
  require_memory(request, request.variant.on_gpu);

  heartbeat.enter(Phase::fill);
  call_.fields().seed = request.point.seed();
  fill();
  if (change_inputs) change_inputs(*this);

  heartbeat.enter(Phase::reference);
  if (request.purpose == Purpose::profile) return;
  has_reference_ = (gpu != nullptr && compute_on_gpu(*gpu)) || compute_on_host();
  if (!has_reference_) expected_ = std::vector<Allocation>(buffers().size());
  read_expected_files();
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    Buffer& buffer = buffers_[i];
    if (buffer.scales_tolerance && has_expected(i))
      buffer.tolerance =
          default_tolerance(buffer.element, largest_result(magnitudes_of(expected(i), buffer.element)));
  }
}

const ArrayFile* Problem::expected_file(std::size_t buffer) const {
  return role(buffer) == Role::output ? call_.file(buffer) : call_.expected_file(buffer);
}

bool Problem::has_lengths_from_inputs() const { return lengths_of(call_) != resolved_lengths_; }

// Skips a point that cannot fit before any time goes into its inputs.
void Problem::require_memory(const MeasureRequest& request, bool on_gpu) const {
  double host = 0, device = 0;
  for (std::size_t i = 0; i < buffers().size(); ++i) {
    const auto size =
        static_cast<double>(arrays()[i].length) * static_cast<double>(buffers()[i].item_bytes());
    const Memory mode = request.point.memory_of(buffers()[i].name);
    const bool has_host_copy =
        !on_gpu || mode != Memory::global || (is_written(role(i)) && request.settings.transfers);
    host += size * ((role(i) == Role::in_out ? 2 : 1) + (has_host_copy ? 1 : 0));
    if (on_gpu && mode != Memory::zero_copy) device += size;
  }
  require_room(Place::device, device);
  require_room(Place::pageable, host);
}

void Problem::fill() {
  for (std::size_t i = 0; i < buffers().size(); ++i) {
    if (!is_read(role(i))) continue;
    inputs_[i] = Allocation(Place::pageable, bytes(i));
    call_.arrays()[i].data = input(i).data;
    if (const ArrayFile* file = call_.file(i)) fill_from_file(input(i), buffers()[i], *file);
  }
  call_.run(Step::fill);
  for (std::size_t i = 0; i < buffers().size(); ++i) {
    if (role(i) != Role::output) call_.arrays()[i].length = resolved_lengths_[i];
  }
}

bool Problem::compute_on_host() {
  if (!plugin_->has(Step::reference)) return false;
  for (std::size_t i = 0; i < buffers().size(); ++i) {
    if (is_written(role(i))) {
      expected_[i] = Allocation(Place::pageable, bytes(i));
      copy(input(i), expected(i));
    }
    call_.arrays()[i].data = is_written(role(i)) ? expected(i).data : input(i).data;
  }
  return call_.try_run(Step::reference);
}

bool Problem::compute_on_gpu(Gpu& gpu) {
  if (!plugin_->has(Step::gpu_reference)) return false;
  std::vector<Allocation> on_device;
  for (std::size_t i = 0; i < buffers().size(); ++i) {
    const Region region = on_device.emplace_back(Place::device, bytes(i)).region();
    set_bytes(region, std::byte{0});
    copy(input(i), region);
    call_.arrays()[i].data = region.data;
  }
  call_.fields().stream = worker_stream();
  call_.fields().multiprocessors = static_cast<std::uint32_t>(gpu.attribute(cudaDevAttrMultiProcessorCount));
  std::ranges::copy(std::array{256, 1, 1}, call_.fields().block);
  call_.allocate = [&](std::uint64_t size) {
    return on_device.emplace_back(Place::device, size).region().data;
  };
  const bool computed = call_.try_run(Step::gpu_reference);
  call_.allocate = nullptr;
  call_.fields().stream = nullptr;
  CUDA_CHECK(cudaDeviceSynchronize());
  for (std::size_t i = 0; computed && i < buffers().size(); ++i) {
    if (is_written(role(i))) expected_[i] = clone(on_device[i].region(), Place::pageable);
  }
  return computed;
}

void Problem::read_expected_files() {
  bool some_from_files = false, all_known = true;
  for (std::size_t i = 0; i < buffers().size(); ++i) {
    if (const ArrayFile* file = expected_file(i)) {
      expected_[i] = Allocation(Place::pageable, bytes(i));
      fill_from_file(expected(i), buffers()[i], *file);
      some_from_files = true;
    }
    all_known = all_known && (has_expected(i) || !is_written(role(i)));
  }
  has_reference_ = has_reference_ || (some_from_files && all_known);
}

// Runs a step that sees the inputs, and host copies of these outputs with their used lengths.
template <class Work>
auto Problem::with_outputs(const std::vector<Region>& outputs, const Work& step) {
  Call call(*plugin_, call_.values(), call_.folder());
  call.fields().seed = call_.fields().seed;
  std::vector<Allocation> downloads;
  for (std::size_t i = 0; i < buffers().size(); ++i) {
    Region region = is_written(role(i)) ? outputs[i] : input(i);
    if (region.on_device()) region = downloads.emplace_back(clone(region, Place::pageable)).region();
    call.arrays()[i] = arrays()[i];
    call.arrays()[i].data = region.data;
    call.arrays()[i].length = region.bytes / buffers()[i].item_bytes();
  }
  return step(call);
}

bool Problem::check(const std::vector<Region>& outputs) {
  return plugin_->has(Step::check) &&
         with_outputs(outputs, [](Call& call) { return call.try_run(Step::check); });
}

std::string Problem::answer(const std::vector<Region>& outputs, bool as_expected) {
  if (!plugin_->has(Step::answer)) return "";
  const auto ask = [&](Call& call) { return call.run(Step::answer); };
  if (!as_expected) return with_outputs(outputs, ask);
  if (!expected_answer_) {
    const auto right = [&](std::size_t i) { return expected(i).first(outputs[i].bytes); };
    expected_answer_ = with_outputs(each_of(indices(0, outputs.size()), right), ask);
  }
  return *expected_answer_;
}

}  // namespace warpsweep
