// A stored row may be reused only if measuring its point again would measure the same thing. The point's own
// hash does not say that, since the input files, the code, the settings and the machine can all change while
// the point stays the same. A stamp records each of them, in the row's columns of the same names, and
// resuming compares them. A login node or a merge cannot know where a point will run, so it uses a portable
// stamp, which leaves out the device, the driver, the compiler and the number of threads.
#pragma once

#include "run/device_choice.hpp"
#include "run/jobs.hpp"
#include "run/opened_files.hpp"

namespace warpsweep {

struct Stamp {
  std::string problem, build, measure;
  std::string device, driver, cpu_threads;  // Empty in a portable stamp.

  bool is_of_device(const Row& row) const { return device.empty() || row["device"] == device; }
  bool has_code_of(const Row& row) const;
  bool matches(const Row& row) const;
};

Build build_of(const Job& job);
std::vector<Build> builds_of(std::span<const Job> jobs);  // Those that are to be skipped need none.

// Works out the stamps of jobs. It hashes each input file once.
class Stamps {
 public:
  explicit Stamps(Builds& builds, std::optional<Target> target = {});

  Stamp of(const Job& job);
  Stamp portable(const Job& job);
  // It has only the build. It is portable unless the job would run on this device here.
  Stamp of_code(const Job& job, std::string_view device);
  std::string source_hash(const Job& job) { return builds_->source_hash(build_of(job)); }
  std::string gpu_model() const { return target_ ? target_->gpu.name : ""; }
  std::string problem_hash(const Job& job);  // Throws InputError if an input file cannot be read.
  // The `files` column, which covers the headers and the tuning files that only this point reads. It is no
  // part of a stamp, because the job must be compiled for it.
  std::string further_files(const Job& job);
  // The `opened` column, of a point that has just been measured.
  std::string opened_files(const Job& job) { return opened_.cell_for(build_of(job), *builds_); }
  void start_compiling(std::span<const Job> jobs) { builds_->start(builds_of(jobs)); }
  // Whether the files behind a row's `files` and `opened` are unchanged. It compiles nothing if `files` is
  // empty.
  bool has_same_files(const Job& job, const Stamp& stamp, const Row& row);
  // Throws MachineError if one of the job's input files has changed since it was hashed. Returns true if one
  // has only been written again.
  bool require_same_inputs(const Job& job);

 private:
  std::string contents_hash(const fs::path& name);
  std::string device_of(const Job& job) const;

  Builds* builds_;
  std::optional<Target> target_;
  std::string cpu_;
  HashedFiles inputs_;
  OpenedFiles opened_;
};

}  // namespace warpsweep
