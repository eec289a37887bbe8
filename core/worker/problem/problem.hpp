#pragma once

#include "worker/gpu/gpu.hpp"
#include "worker/variants/call.hpp"

namespace warpsweep {

// A problem's inputs and its right outputs. All points of the problem share them. It is made in steps: fill()
// gives it its inputs, and a Reference its outputs.
class Problem {
 public:
  // What the automatic tolerance has worked out for an output.
  struct Margins {
    Allocation all;
    double typical = 0;
  };

  Problem(const Plugin& plugin, const MeasureRequest& request);
  // It has copies of these inputs at `place`, and is otherwise like `usual` before that was solved.
  Problem(const Problem& usual, const std::vector<Region>& inputs, Place place);

  void fill(std::uint64_t seed);  // On the host.
  // Brings the inputs, the expected values and their margins to one place.
  void move_to(Place place);

  // Whether it is the problem that `plugin` would make for this request. Two plugins may have one name, and
  // so the same hash for different problems.
  bool serves(const Plugin& plugin, const MeasureRequest& request) const {
    return request.problem == hash_ && plugin.origin() == plugin_->origin();
  }

  const std::string& hash() const { return hash_; }
  const Plugin& plugin() const { return *plugin_; }
  const std::vector<Buffer>& buffers() const { return buffers_; }
  std::span<const warpsweep_array> arrays() const { return call_.arrays(); }
  Role role(std::size_t buffer) const { return static_cast<Role>(arrays()[buffer].role); }
  std::size_t bytes(std::size_t buffer) const { return bytes_of(arrays()[buffer], buffers()[buffer]); }
  double all_bytes() const;
  std::uint64_t seed() const { return call_.fields().seed; }
  double items() const { return call_.fields().items; }
  const std::string& reference_text() const { return call_.reference_text; }
  double operations() const { return call_.fields().operations; }

  // Whether the plugin has sized an output after seeing the inputs.
  bool has_lengths_from_inputs() const;
  Region input(std::size_t buffer) const { return inputs_[buffer].region(); }
  Filling filling(std::size_t buffer) const;  // The inputs are on the host.
  // Whether every output has its expected values, from the plugin's reference or from a file.
  bool has_reference() const { return has_reference_; }
  // Why the reference has declined this problem, if it has.
  const std::string& why_no_reference() const { return call_.said(); }
  bool has_expected(std::size_t buffer) const { return static_cast<bool>(expected_[buffer]); }
  const ArrayFile* expected_file(std::size_t buffer) const;  // Null if the expected values come from no file.
  Region expected(std::size_t buffer) const { return expected_[buffer].region(); }
  bool has_expected_files() const;
  bool is_in_any_order(std::size_t buffer) const;  // For some variant.

  Allowance allowance(std::size_t buffer) const {
    return {buffers_[buffer].tolerance, margins_[buffer].all.region()};
  }
  // One tolerance that stands for the allowance of all elements.
  Tolerance typical_tolerance(std::size_t buffer) const;
  void allow(std::size_t buffer, Tolerance tolerance, Margins margins);
  void read_expected_files();

  // These two take each buffer's used part, wherever it is. The first is false if the plugin cannot judge.
  bool check(const std::vector<Region>& outputs);
  // `as_expected` says that the outputs equal the reference's, whose answer is worked out only once.
  std::string answer(const std::vector<Region>& outputs, bool as_expected);

 private:
  friend class Reference;  // It runs the plugin's step with call_, and sets the expected values.

  void require_memory(const MeasureRequest& request, bool on_gpu) const;
  template <class Work>
  auto with_outputs(const std::vector<Region>& outputs, const Work& step);

  std::shared_ptr<const Plugin> plugin_;
  std::string hash_;
  std::vector<Buffer> buffers_;
  Call call_;
  std::vector<std::uint64_t> resolved_lengths_;
  std::vector<Allocation> inputs_, expected_;
  std::vector<Margins> margins_;
  bool has_reference_ = false;
  std::optional<std::string> expected_answer_;
};

// A declared plugin is made for a single problem, whose parameters give its buffers their types. Throws
// InputError.
std::shared_ptr<const Plugin> open_plugin(std::shared_ptr<const PluginCode> code, const Point& point,
                                          const fs::path& folder);

// The request from which the problem is made, if that is not the point's own.
std::optional<MeasureRequest> request_of_other_problem(const MeasureRequest& request);

// Whether a variant of the one plugin can work in the buffers of the other's problem.
bool has_same_buffers(const Plugin& one, const MeasureRequest& its_request, const Plugin& other,
                      const MeasureRequest& others_request);

// The build that makes a request's problem. That is the default build, unless the point's own, `built`, has
// other buffers.
const Plugin* maker_of_problem(const Plugin& built, const MeasureRequest& request);

}  // namespace warpsweep
