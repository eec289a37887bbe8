#include "worker/problem/other_inputs.hpp"

#include <warpsweep/detail/elements.hpp>

#include "model/data_types.hpp"
#include "worker/gpu/values.hpp"
#include "worker/problem/tolerances.hpp"

namespace warpsweep {
namespace {

using SetKind = InputSet::Kind;

struct Harshness {
  Distortion distortion;
  const char* description;
};

// The first with which the reference stays finite is taken. Above 89, expf() overflows, and below -104 it
// gives zero. Rare outliers also make single terms count in a long sum.
std::span<const Harshness> harshnesses(SetKind kind) {
  using Sign = Distortion::Sign;
  static constexpr Harshness negative[] = {
      {{Sign::negative, 4, 32}, "on negative inputs that are over a hundred times as large"},
      {{Sign::negative}, "on negative inputs"}};
  static constexpr Harshness opposed[] = {{{Sign::positive, 1, 8}, "on larger inputs of opposite signs"}};
  static constexpr Harshness large[] = {
      {{Sign::random, 0, 128, 128}, "on inputs of both signs, a few of which are 128 times as large"},
      {{Sign::own, 0, 128, 128}, "on inputs of which a few are 128 times as large"},
      {{Sign::random, 0, 8, 128}, "on inputs of both signs, a few of which are 8 times as large"},
      {{Sign::own, 0, 8, 128}, "on inputs of which a few are 8 times as large"}};
  if (kind == SetKind::opposed) return opposed;
  return kind == SetKind::negative ? std::span<const Harshness>(negative) : large;
}

// Inputs of one sign make long sums of one sign, which some references add roughly. A kernel
// that mistakes a sign is off by far more than this.
double least_relative_tolerance(SetKind kind) {
  return kind == SetKind::negative || kind == SetKind::opposed ? 0.5 : 0;
}

bool is_real_output(const Problem& problem, std::size_t buffer) {
  return problem.has_expected(buffer) && is_floating(problem.buffers()[buffer].element);
}

void give_narrow_tolerance(InputSet& set, const Problem& usual) {
  for (std::size_t i = 0; i < usual.buffers().size(); ++i) {
    if (!is_real_output(*set.problem, i)) continue;
    const Tolerance own = usual.allowance(i).tolerance;
    const double margin = usual.typical_tolerance(i).absolute - own.absolute;
    set.problem->allow(
        i, {own.absolute + margin / 8, std::max(own.relative, least_relative_tolerance(set.kind))}, {});
  }
}

double median_magnitude(const Problem& problem, std::size_t buffer) {
  std::vector<double> sizes;
  for (const double value : some_values(problem.expected(buffer), problem.buffers()[buffer].element)) {
    if (value != 0 && std::isfinite(value)) sizes.push_back(std::abs(value));
  }
  std::ranges::sort(sizes);
  return sizes.empty() ? 0 : sizes[sizes.size() / 2];
}

// A tolerance that the user has given was meant for the usual inputs. Here it grows with the outputs, and
// also holds for results that cancel.
void allow_like(const Problem& usual, InputSet& set, std::size_t buffer, Moves& moves) {
  const Rounding& rounding = facts_of(usual.buffers()[buffer].element).rounding;
  Tolerance tolerance = rounding.least;
  // Outliers leave a result with few terms that matter, and its moves are then less sure.
  double share = rounding.share * (set.kind == SetKind::similar ? 1 : 2);
  if (!has_automatic_tolerance(usual, buffer)) {
    const Tolerance given = usual.allowance(buffer).tolerance;
    const double size = median_magnitude(usual, buffer), typical = given.absolute + given.relative * size;
    const double growth = size == 0 ? 1 : std::max(1.0, median_magnitude(*set.problem, buffer) / size);
    tolerance = {tolerance.absolute + typical * growth, std::max(tolerance.relative, given.relative)};
    if (size != 0) share = std::max(share, typical / size);
  }
  tolerance.relative = std::max(tolerance.relative, least_relative_tolerance(set.kind));
  allow_for_rounding(*set.problem, buffer, moves, tolerance, share);
}

bool has_other_input(const Problem& one, const Problem& other, std::size_t buffer) {
  const Region own = one.input(buffer), theirs = other.input(buffer);
  const auto agree = [&](std::size_t bytes) {
    return compare_bits(own.first(bytes), theirs.first(bytes), Element::u8).count == 0;
  };
  return own.bytes != theirs.bytes || !holds_throughout(own.bytes, agree);
}

// Nudges the start of each of these inputs that holds reals, which is enough to change the answer, and
// returns those that have changed. It changes none if an output's length varies, since that might then need
// more room.
std::vector<std::size_t> nudge_reals(const Problem& problem, const std::vector<std::size_t>& inputs) {
  const auto has_used_length = [](const Buffer& each) { return each.used.has_value(); };
  if (problem.has_lengths_from_inputs() || std::ranges::any_of(problem.buffers(), has_used_length)) return {};
  std::vector<std::size_t> changed;
  for (const std::size_t i : inputs) {
    const Element element = problem.buffers()[i].element;
    if (!is_floating(element)) continue;
    const Region start = problem.input(i).first(std::min<std::size_t>(problem.input(i).bytes, 16 << 20));
    const Extent extent = extent_of(start, element);
    nudge(start, element, 0.25, extent, detail::random_key(problem.seed(), i));
    if (extent.lowest < extent.highest) changed.push_back(i);
  }
  return changed;
}

void place_beside(Problem& problem, const Workspace& workspace) {
  const bool fits = workspace.is_on_device() && has_room_to_spare(Place::device, problem.all_bytes());
  problem.move_to(fits ? Place::device : Place::pageable);
}

}  // namespace

SetKind InputSet::kind_for(Purpose step) {
  switch (step) {
    case Purpose::negative_inputs: return Kind::negative;
    case Purpose::opposed_inputs: return Kind::opposed;
    case Purpose::large_inputs: return Kind::large;
    default: return Kind::similar;
  }
}

void OtherInputs::start_experiment() { heartbeat_->enter(Phase::other_inputs, patience_after(seconds_)); }

InputSet& OtherInputs::get(SetKind kind, const MeasureRequest& request, const Workspace& workspace) {
  start_experiment();
  if (!sets_.contains(kind)) {
    make_room();
    InputSet made =
        usual_->has_expected_files()
            ? InputSet{kind, nullptr, "the expected values come from a file, and are for these inputs alone"}
        : kind == SetKind::similar ? make_similar(request)
                                   : make_harsh(kind, request, workspace);
    if (made.problem) give_narrow_tolerance(made, *usual_);
    sets_.emplace(kind, std::move(made));
  }
  InputSet& set = sets_.at(kind);
  if (set.problem) place_beside(*set.problem, workspace);
  return set;
}

void OtherInputs::make_room() {
  const double bytes = 5 * usual_->all_bytes();
  if (!sets_.empty() && (!has_room_to_spare(Place::pageable, bytes) ||
                         (gpu_ != nullptr && !has_room_to_spare(Place::device, bytes))))
    sets_.clear();
}

InputSet OtherInputs::make_similar(const MeasureRequest& request) {
  InputSet set{
      SetKind::similar,
      std::make_unique<Problem>(usual_->plugin(), request_of_other_problem(request).value_or(request)),
      "on other inputs of the same kind"};
  Problem& other = *set.problem;
  other.fill(usual_->seed() + 1);
  const std::vector<std::size_t> all = indices(0, other.buffers().size());
  is_seeded_ = each_of(all, [&](auto i) { return has_other_input(other, *usual_, i); });
  const auto inputs = those_of(all, [&](auto i) { return other.input(i).bytes != 0; });
  if (inputs.empty()) return {set.kind};
  auto changed = those_of(inputs, [&](auto i) -> bool { return (*is_seeded_)[i]; });

  set.may_lack_structure = changed.empty();
  if (set.may_lack_structure) changed = nudge_reals(other, inputs);
  if (changed.empty()) return {set.kind, nullptr, "the inputs are the same for every seed"};
  set.has_changed_all = changed == inputs;

  start_experiment();
  // The inputs then go to the GPU only once, for the reference and for the variant.
  if (request.variant.on_gpu && other.plugin().has(Step::gpu_reference) &&
      has_room_to_spare(Place::device, 2 * other.all_bytes()))
    other.move_to(Place::device);
  Reference(other, gpu_).solve();
  if (usual_->has_reference() && !other.has_reference())
    return {set.kind, nullptr, "the reference declines other inputs"};
  return set;
}

// The real inputs whose values were drawn one by one, and so can be distorted. There are none if the plugin
// may have worked out a length or another input from them, which is assumed of any own fill that follows the
// seed.
std::vector<std::size_t> OtherInputs::independent_reals(const MeasureRequest& request) {
  const std::vector<std::size_t> all = indices(0, usual_->buffers().size());
  const auto is_real = [&](std::size_t i) { return is_floating(usual_->buffers()[i].element); };
  if (usual_->has_lengths_from_inputs()) return {};
  if (fillings_.empty()) fillings_ = each_of(all, [&](auto i) { return usual_->filling(i); });
  const auto reals = those_of(all, [&](auto i) { return is_real(i) && fillings_[i] != Filling::given; });
  if (!reals.empty() && !is_seeded_) make_similar(request);
  const auto may_follow_them = [&](std::size_t i) {
    return fillings_[i] == Filling::given && (*is_seeded_)[i];
  };
  return reals.empty() || std::ranges::any_of(all, may_follow_them) ? std::vector<std::size_t>() : reals;
}

InputSet OtherInputs::make_harsh(SetKind kind, const MeasureRequest& request, const Workspace& workspace) {
  const auto is_real_input = [&](std::size_t i) {
    return is_floating(usual_->buffers()[i].element) && usual_->input(i).bytes != 0;
  };
  if (std::ranges::none_of(indices(0, workspace.size()), is_real_input)) return {kind};
  if (!usual_->has_reference()) return {kind, nullptr, "negative and large inputs need a reference"};
  const std::vector<std::size_t> reals = independent_reals(request);
  if (reals.empty())
    return {kind, nullptr, "the inputs may have a structure, so none were made negative or large"};
  if (kind == SetKind::opposed && reals.size() < 2) return {kind};
  has_left_the_range_ = true;
  const auto inputs = each_of(indices(0, workspace.size()), [&](auto i) { return workspace.original(i); });
  const bool on_device = workspace.is_on_device() && usual_->plugin().has(Step::gpu_reference) &&
                         has_room_to_spare(Place::device, 2 * usual_->all_bytes());
  for (const auto& [distortion, description] : harshnesses(kind)) {
    start_experiment();
    InputSet set{kind,
                 std::make_unique<Problem>(*usual_, inputs, on_device ? Place::device : Place::pageable),
                 description};
    for (const std::size_t i : reals) {
      Distortion own = distortion;
      if (kind == SetKind::opposed && i == reals[0]) own.sign = Distortion::Sign::negative;
      distort(set.problem->input(i), usual_->buffers()[i].element, own,
              detail::random_key(~usual_->seed(), i));
      set.has_stated_range = set.has_stated_range || fillings_[i] == Filling::stated_range;
    }
    if (stays_finite(*set.problem)) return set;
  }
  return {kind};
}

// A reference may also refuse such inputs by failing. The usual outputs may have infinities of their own.
bool OtherInputs::stays_finite(Problem& other) {
  try {
    Reference reference(other, gpu_);
    reference.watch_bounds();
    reference.solve();
  } catch (const ReferenceOverran&) {
    throw;
  } catch (const PointEnded& ended) {
    if (ended.status == Status::skipped || (gpu_ != nullptr && !gpu_->context_is_intact())) throw;
  }
  const auto not_finite = [](const Problem& problem, std::size_t i) {
    return extent_of(problem.expected(i), problem.buffers()[i].element).not_finite;
  };
  return other.has_reference() && std::ranges::all_of(indices(0, other.buffers().size()), [&](std::size_t i) {
           const std::uint64_t count = is_real_output(other, i) ? not_finite(other, i) : 0;
           return count == 0 || count <= not_finite(*usual_, i);
         });
}

bool OtherInputs::add_margins(InputSet& set, const MeasureRequest& request, const Workspace& workspace) {
  Problem& other = *set.problem;
  const auto outputs =
      those_of(indices(0, other.buffers().size()), [&](auto i) { return is_real_output(other, i); });
  if (set.has_margins || outputs.empty()) return false;
  start_experiment();
  {
    Reference reference(other, gpu_);
    reference.solve();
    const auto start_nudging = [this] { heartbeat_->enter(Phase::nudge, patience_after(seconds_)); };
    Moves moves = request.may_nudge ? measure_moves(other, reference, start_nudging) : Moves();
    start_experiment();
    for (const std::size_t i : outputs) allow_like(*usual_, set, i, moves);
  }
  place_beside(other, workspace);
  return set.has_margins = true;
}

}  // namespace warpsweep
