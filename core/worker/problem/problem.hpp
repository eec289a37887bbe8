#pragma once

#include "worker/gpu/gpu.hpp"
#include "worker/variants/call.hpp"

namespace warpsweep {

// A problem's inputs and its right outputs, on the host. All points of the problem share them.
class Problem {
 public:
  // `gpu` is null if the run has none. `change_inputs` runs once the inputs are made, before the reference
  // does.
  Problem(const Plugin& plugin, const MeasureRequest& request, Gpu* gpu, Heartbeat& heartbeat,
          const std::function<void(Problem&)>& change_inputs = {});

  // Whether it is the problem that `plugin` would make for this request. Two plugins may have one name, and
  // so the same hash for different problems.
  bool serves(const Plugin& plugin, const MeasureRequest& request) const {
    return request.problem == hash_ && plugin.origin() == plugin_->origin();
  }

  const Plugin& plugin() const { return *plugin_; }
  const std::vector<Buffer>& buffers() const { return buffers_; }
  Tolerance& tolerance(std::size_t buffer) { return buffers_[buffer].tolerance; }
  std::span<const warpsweep_array> arrays() const { return call_.arrays(); }
  Role role(std::size_t buffer) const { return static_cast<Role>(arrays()[buffer].role); }
  std::size_t bytes(std::size_t buffer) const { return bytes_of(arrays()[buffer], buffers()[buffer]); }
  double items() const { return call_.fields().items; }
  const std::string& reference_text() const { return call_.reference_text; }
  double operations() const { return call_.fields().operations; }

  // Whether the plugin has sized an output after seeing the inputs.
  bool has_lengths_from_inputs() const;
  Region input(std::size_t buffer) const { return inputs_[buffer].region(); }
  // Whether every output has its expected values, from the plugin's reference or from a file.
  bool has_reference() const { return has_reference_; }
  // Why the reference has declined this problem, if it has.
  const std::string& why_no_reference() const { return call_.said(); }
  bool has_expected(std::size_t buffer) const { return static_cast<bool>(expected_[buffer]); }
  const ArrayFile* expected_file(std::size_t buffer) const;  // Null if the expected values come from no file.
  Region expected(std::size_t buffer) const { return expected_[buffer].region(); }

  // These two take each buffer's used part, wherever it is. The first is false if the plugin cannot judge.
  bool check(const std::vector<Region>& outputs);
  // `as_expected` says that the outputs equal the reference's, whose answer is worked out only once.
  std::string answer(const std::vector<Region>& outputs, bool as_expected);

 private:
  void require_memory(const MeasureRequest& request, bool on_gpu) const;
  void fill();
  bool compute_on_host();
  bool compute_on_gpu(Gpu& gpu);
  void read_expected_files();
  template <class Work>
  auto with_outputs(const std::vector<Region>& outputs, const Work& step);

  std::shared_ptr<const Plugin> plugin_;
  std::string hash_;
  std::vector<Buffer> buffers_;
  Call call_;
  std::vector<std::uint64_t> resolved_lengths_;
  std::vector<Allocation> inputs_, expected_;
  bool has_reference_ = false;
  std::optional<std::string> expected_answer_;
};

// A declared plugin is made for a single problem, whose parameters give its buffers their types. Throws
// InputError.
std::shared_ptr<const Plugin> open_plugin(std::shared_ptr<const PluginCode> code, const Point& point,
                                          const fs::path& folder);

// The build that makes a request's problem. That is the default build, unless the point's own, `built`, has
// other buffers.
const Plugin* maker_of_problem(const Plugin& built, const MeasureRequest& request);

}  // namespace warpsweep
