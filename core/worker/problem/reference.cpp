#include "worker/problem/reference.hpp"

namespace warpsweep {

Reference::Reference(Problem& problem, Gpu* gpu)
    : problem_(&problem),
      gpu_(problem.plugin().has(Step::gpu_reference) ? gpu : nullptr),
      near_inputs_(problem.buffers().size()),
      buffers_(problem.buffers().size()) {}

void Reference::solve() {
  bool is_solved = run(nullptr);
  if (!is_solved && gpu_ != nullptr) {
    gpu_ = nullptr;
    near_inputs_ = std::vector<Allocation>(buffers_.size());
    std::ranges::fill(buffers_, std::nullopt);
    is_solved = run(nullptr);
  }
  problem_->has_reference_ = is_solved;
  for (std::size_t i = 0; is_solved && i < buffers_.size(); ++i) {
    if (is_written(problem_->role(i)))
      problem_->expected_[i] = std::exchange(buffers_[i], std::nullopt)->release();
  }
}

void Reference::keep_inputs_near() {
  if (gpu_ == nullptr || !has_room_to_spare(Place::device, 2 * problem_->all_bytes())) return;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const Region input = problem_->input(i);
    if (input.bytes != 0 && !input.on_device()) near_inputs_[i] = clone(input, Place::device);
  }
}

bool Reference::run(const Change& change) {
  if (gpu_ == nullptr && !problem_->plugin().has(Step::reference)) return false;
  for (std::size_t i = 0; i < buffers_.size(); ++i) load(i, change);
  Call& call = problem_->call_;
  std::vector<Allocation> scratch;
  call.allocate = [&](std::uint64_t size) { return scratch.emplace_back(place(), size).region().data; };
  const bool is_computed = gpu_ != nullptr ? run_on_gpu() : call.try_run(Step::reference);
  call.allocate = nullptr;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (buffers_[i] && buffers_[i]->breach())
      throw ReferenceOverran{{Status::failed, "the reference wrote outside " + problem_->buffers()[i].name}};
  }
  return is_computed;
}

// A reference on the host reads the problem's own inputs if it can. One on the GPU may overwrite what it
// gets.
void Reference::load(std::size_t buffer, const Change& change) {
  const Role role = problem_->role(buffer);
  const Region input = near_inputs_[buffer] ? near_inputs_[buffer].region() : problem_->input(buffer);
  void*& data = problem_->call_.arrays()[buffer].data;
  if (gpu_ == nullptr && !is_written(role) && !input.on_device() && (!change || role == Role::absent)) {
    data = input.data;
    return;
  }
  const bool is_new = !buffers_[buffer];
  if (is_new) buffers_[buffer].emplace(place(), problem_->bytes(buffer), guard_bytes_, buffer);
  const Region region = buffers_[buffer]->region();
  data = region.data;
  if (is_read(role)) {
    copy(input, region);
    if (change) change(buffer, region);
  } else if (!is_new || region.on_device()) {
    set_bytes(region, std::byte{0});
  }
}

bool Reference::run_on_gpu() {
  Call& call = problem_->call_;
  call.fields().stream = worker_stream();
  call.fields().multiprocessors = gpu_->multiprocessors();
  std::ranges::copy(std::array{256, 1, 1}, call.fields().block);
  CUDA_CHECK(cudaDeviceSynchronize());  // It may work on a stream of its own.
  const bool is_computed = call.try_run(Step::gpu_reference);
  call.fields().stream = nullptr;
  CUDA_CHECK(cudaDeviceSynchronize());
  return is_computed;
}

}  // namespace warpsweep
