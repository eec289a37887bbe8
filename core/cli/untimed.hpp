#pragma once

#include "cli/session.hpp"
#include "model/error.hpp"

namespace warpsweep {

// Takes every point through the worker, to check or to profile it. Says what goes wrong, and writes no rows.
ExitStatus launch_untimed(const Plan& plan, Session& session, Purpose purpose,
                          const fs::path& save_buffers = {});

}  // namespace warpsweep
