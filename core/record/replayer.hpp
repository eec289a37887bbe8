// How the recorder runs a sweep that it has written. That sweep's one variant is `baseline`.
#pragma once

#include <optional>

#include "system/files.hpp"

namespace warpsweep {

struct Replayed {
  enum class Verdict : std::uint8_t { matches, differs, not_run };

  Verdict verdict;
  std::string message;
  bool differs_in_audit = false;  // Its ordinary launches have matched.
};

class Replayer {
 public:
  virtual ~Replayer() = default;

  // Makes the run that the user would make next.
  virtual Replayed judge(const fs::path& sweep) const = 0;
  // Launches the kernel once, and saves its buffers below `folder`. Returns the folder that has them, with a
  // file NAME.npy for each, or nothing if the kernel has failed. Throws MachineError if it cannot be
  // launched.
  virtual std::optional<fs::path> launch(const fs::path& sweep, const fs::path& folder) const = 0;
};

// It runs sweeps as `warpsweep run` does.
class GpuReplayer final : public Replayer {
 public:
  Replayed judge(const fs::path& sweep) const override;
  std::optional<fs::path> launch(const fs::path& sweep, const fs::path& folder) const override;
};

}  // namespace warpsweep
