// Finds a fast configuration in few tries. It knows nothing of GPUs: it proposes configurations, and is told
// their times.
//
// The first proposals are random. After those, a model is fitted to the times so far, and chooses each batch
// from candidates near the best configurations and far from them, and at_vertex() adds one on long axes. The
// model is fitted to the ranks of the times, since a few configurations are often a hundred times slower than
// the rest, and would drown the differences that matter. A failure ranks last. The model sees a bounded
// number of times, so a proposal costs no more late in a long search than early.
#pragma once

#include "search/candidates.hpp"
#include "search/model.hpp"

namespace warpsweep {

class Search {
 public:
  // A smaller batch would leave compilers idle, and a larger one would refit the model too rarely.
  static constexpr std::size_t batch_size = 8;

  Search(Domain& domain, std::uint64_t seed);

  // Has a configuration proposed before any other, unless it is invalid or has been taken already.
  void suggest(const Configuration& configuration) { suggested_.push_back(configuration); }
  // Returns fewer only if no others are left. Earlier proposals need not have their times yet.
  std::vector<Configuration> propose(std::size_t count);
  // The configuration need not have been proposed. A failure has no time.
  void tell(const Configuration& configuration, std::optional<double> time);

 private:
  std::size_t missing() const { return wanted_ - batch_.size(); }
  void take(const Configuration& configuration);
  void take_by_model();

  Domain* domain_;
  std::mt19937_64 random_;
  ConfigurationSet taken_;  // All that were proposed or told.
  std::vector<Configuration> suggested_, pending_, batch_;
  std::size_t wanted_ = 0;                         // The size that the batch is to have.
  std::multimap<double, Configuration> measured_;  // By time.
  Candidates candidates_;
  Model model_;
};

}  // namespace warpsweep
