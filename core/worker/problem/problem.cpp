#include "worker/problem/problem.hpp"

#include <warpsweep/detail/elements.hpp>

#include "system/parallel.hpp"
#include "worker/gpu/elements.hpp"
#include "worker/gpu/fill.hpp"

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

// Whether a buffer holds what the SDK generates by default.
template <class T, class Generated = T>
bool holds_generated(std::span<const T> values, std::uint64_t key) {
  std::atomic<bool> all_are = true;
  parallel_ranges(values.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end && all_are.load(std::memory_order_relaxed); ++i) {
      if (widen(values[i]) != widen(static_cast<T>(random_value<Generated>(key, i)))) all_are = false;
    }
  });
  return all_are;
}

}  // namespace

std::optional<MeasureRequest> request_of_other_problem(const MeasureRequest& request) {
  if (!request.other_problem) return std::nullopt;
  MeasureRequest other = request;
  other.code = request.other_problem->code;
  other.point = request.other_problem->point;
  return other;
}

bool has_same_buffers(const Plugin& one, const MeasureRequest& its_request, const Plugin& other,
                      const MeasureRequest& others_request) {
  const auto form = [](const Buffer& each) { return std::tuple(each.name, each.type_name(), each.role); };
  const auto own_lengths = resolved_lengths(one, its_request);
  try {
    return std::ranges::equal(one.descriptor().buffers, other.descriptor().buffers, {}, form, form) &&
           resolved_lengths(other, others_request) == own_lengths;
  } catch (const PointEnded&) {
    return false;  // The other declines this problem.
  }
}

const Plugin* maker_of_problem(const Plugin& built, const MeasureRequest& request) {
  if (request.code.problem_library == request.code.library) return &built;
  const Plugin& usual = load_library(request.code.problem_library);
  return has_same_buffers(built, request, usual, request) ? &usual : &built;
}

Problem::Problem(const Plugin& plugin, const MeasureRequest& request)
    : plugin_(plugin.shared_from_this()),
      hash_(request.problem),
      buffers_(plugin.descriptor().buffers),
      call_(plugin, problem_values_of(plugin.descriptor(), request.point), request.folder),
      inputs_(buffers().size()),
      expected_(buffers().size()),
      margins_(buffers().size()) {
  call_.resolve();
  resolved_lengths_ = lengths_of(call_);
  require_memory(request, request.variant.on_gpu);
}

Problem::Problem(const Problem& usual, const std::vector<Region>& inputs, Place place)
    : plugin_(usual.plugin_),
      buffers_(plugin_->descriptor().buffers),
      call_(*plugin_, usual.call_.values(), usual.call_.folder()),
      resolved_lengths_(usual.resolved_lengths_),
      inputs_(buffers().size()),
      expected_(buffers().size()),
      margins_(buffers().size()) {
  std::ranges::copy(usual.arrays(), call_.arrays().begin());
  call_.fields().seed = usual.seed();
  for (std::size_t i = 0; i < buffers().size(); ++i) {
    if (is_read(role(i))) inputs_[i] = clone(inputs[i], place);
  }
}

void Problem::move_to(Place place) {
  for (std::size_t i = 0; i < buffers().size(); ++i) {
    for (Allocation* each : {&inputs_[i], &expected_[i], &margins_[i].all}) {
      if (*each && each->region().place != place) *each = clone(each->region(), place);
    }
  }
}

double Problem::all_bytes() const {
  double sum = 0;
  for (std::size_t i = 0; i < buffers().size(); ++i)
    sum += static_cast<double>(bytes(i)) * (role(i) == Role::in_out ? 2 : 1);
  return sum;
}

Filling Problem::filling(std::size_t buffer) const {
  if (input(buffer).bytes == 0) return Filling::given;
  if (const std::optional<Filling> known = plugin_->filling(buffer)) return *known;
  const std::uint64_t key = detail::random_key(seed(), buffer);
  const bool is_generated = with_type(buffers()[buffer].element, [&]<class T>(T) {
    const std::span values = input(buffer).as<const T>();
    if constexpr (std::is_same_v<T, std::uint8_t>) {
      if (holds_generated<T, bool>(values, key)) return true;
    }
    return holds_generated<T>(values, key);
  });
  return is_generated ? Filling::default_range : Filling::given;
}

bool Problem::has_expected_files() const {
  return std::ranges::any_of(indices(0, buffers().size()),
                             [this](std::size_t i) { return expected_file(i) != nullptr; });
}

bool Problem::is_in_any_order(std::size_t buffer) const {
  return std::ranges::any_of(plugin_->descriptor().variants, [&](const Variant& variant) {
    return contains(variant.any_order, buffers()[buffer].name);
  });
}

Tolerance Problem::typical_tolerance(std::size_t buffer) const {
  return {buffers_[buffer].tolerance.absolute + margins_[buffer].typical,
          buffers_[buffer].tolerance.relative};
}

void Problem::allow(std::size_t buffer, Tolerance tolerance, Margins margins) {
  buffers_[buffer].tolerance = tolerance;
  margins_[buffer] = std::move(margins);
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

void Problem::fill(std::uint64_t seed) {
  call_.fields().seed = seed;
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
