// The other inputs on which an audit launches a variant, each with its right outputs.
#pragma once

#include "worker/problem/workspace.hpp"

namespace warpsweep {

struct InputSet {
  enum class Kind : std::uint8_t {
    // Those of the next seed. If that changes nothing, its reals are nudged, which may break a structure.
    similar,
    negative,  // The seeded reals are all negative, and much larger.
    opposed,   // The first buffer of them is negative and the others are positive, so products are negative.
    large,     // They have random signs, and a few are much larger.
  };

  static Kind kind_for(Purpose step);

  Kind kind;
  std::unique_ptr<Problem> problem;  // Null if there is no such set.
  std::string description;  // As in "on other inputs". Without a problem, it says why, if that is news.
  bool may_lack_structure = false;
  bool has_changed_all = false;  // No input is as it was.
  bool has_stated_range = false;
  bool has_margins = false;
};

// Makes each set when it is first needed. The methods throw PointEnded.
class OtherInputs {
 public:
  // `seconds` is how long the usual problem took to make. `gpu` is null if the run has none.
  OtherInputs(const Problem& usual, double seconds, Gpu* gpu, Heartbeat& heartbeat)
      : usual_(&usual), seconds_(seconds), gpu_(gpu), heartbeat_(&heartbeat) {}

  // The workspace has the usual problem. The set lies where a launch there can be compared with it.
  InputSet& get(InputSet::Kind kind, const MeasureRequest& request, const Workspace& workspace);
  // A set starts with a narrow tolerance that costs nothing, and most right variants meet that. This gives it
  // its automatic one. Returns false if it had that already.
  bool add_margins(InputSet& set, const MeasureRequest& request, const Workspace& workspace);
  // Whether some code has run on inputs outside the usual range. Reals that become indices may then have led
  // it to write anywhere, unseen.
  bool has_left_the_range() const { return has_left_the_range_; }
  // Drops the sets if they take memory that something else may need.
  void make_room();

 private:
  InputSet make_similar(const MeasureRequest& request);
  InputSet make_harsh(InputSet::Kind kind, const MeasureRequest& request, const Workspace& workspace);
  std::vector<std::size_t> independent_reals(const MeasureRequest& request);
  bool stays_finite(Problem& other);
  void start_experiment();

  const Problem* usual_;
  double seconds_;
  Gpu* gpu_;
  Heartbeat* heartbeat_;
  std::map<InputSet::Kind, InputSet> sets_;
  // The inputs that change with the seed, and what is known of each buffer of the usual problem.
  std::optional<std::vector<bool>> is_seeded_;
  std::vector<Filling> fillings_;
  bool has_left_the_range_ = false;
};

}  // namespace warpsweep
