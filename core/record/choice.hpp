// Which launch is recorded, among those of all the application's processes.
#pragma once

#include <mutex>

#include "compile/symbol_name.hpp"
#include "model/agent_messages.hpp"

namespace warpsweep {

// A kernel that has the typed text as its whole name is preferred to one that only contains it. Whether there
// is a better match, or a second one, may show only after a launch has been taken. Threads may share it.
class LaunchChoice {
 public:
  LaunchChoice(std::string typed, std::size_t launch) : typed_(std::move(typed)), launch_(launch) {}

  // For a kernel whose code has been loaded. Returns whether it matches.
  bool consider(const SymbolName& kernel);
  // `launches` counts those of one process, by symbol. A later `hold` is for a better match.
  Interest interest_in(const LaunchAhead& launch, std::map<std::string, std::size_t>& launches);

  bool is_taken(const std::string& symbol);
  // Throws InputError unless just one kernel is the best match, and its launch has been taken.
  void require_one() const;

 private:
  enum class Match : std::uint8_t { none, part, stem, whole };
  struct Seen {
    Match match = Match::none;
    std::size_t most_launches = 0;  // In one process.
    bool was_captured = false;
  };

  Match match_of(const SymbolName& kernel) const;

  std::string typed_;
  std::size_t launch_;
  std::mutex mutex_;
  Match best_ = Match::none;
  std::map<std::string, Seen> launched_;
  std::string taken_;
};

}  // namespace warpsweep
