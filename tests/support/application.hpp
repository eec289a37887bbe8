// The application of tests/record/application, in a sandbox that has its source and its cubin.
#pragma once

#include "record/recorder.hpp"
#include "support/sandbox.hpp"

namespace warpsweep::test {

class ApplicationBox : public Sandbox, public Replayer {
 public:
  // Without a GPU, the application runs on the stand-in for the driver, and warpsweep sees no GPU either.
  explicit ApplicationBox(bool on_gpu = false);

  // False, after a skip(), if this build has no recorder.
  static bool can_record();

  void compile(const std::string& cubin, const Strings& flags) const;
  // Spaces separate the steps, and the options.
  Strings command(const std::string& steps) const;
  Strings quiet_command(const std::string& steps) const;
  Result record(const std::string& options, const std::string& steps) const;

  // Records in this process, into `out`, with replays on the CPU. Throws as record_launch() does.
  Recorded record_here(const std::string& kernel, const std::string& steps, bool with_source = false) const;
  // Makes the launch of one point of a sweep as the worker would, but on the CPU, and compares every bit.
  Replayed replay_on_host(const fs::path& sweep, std::size_t point = 0) const;

  Replayed judge(const fs::path& sweep) const override { return replay_on_host(sweep); }
  std::optional<fs::path> launch(const fs::path& sweep, const fs::path& folder) const override;

 private:
  struct HostOutput {
    std::string name, actual, expected;
  };

  std::vector<HostOutput> launch_on_host(const fs::path& sweep, std::size_t point) const;

  bool on_gpu_;
};

}  // namespace warpsweep::test
