#pragma once

#include "support/sandbox.hpp"

namespace warpsweep::test {

// A sandbox on the login node of a real Slurm of its own; see cluster.sh.
class Cluster : public Sandbox {
 public:
  // Notes the test as skipped if not.
  static bool can_start();
  static bool can_start_with_accounting();
  // `site` has further lines for slurm.conf, and `job_submit` the body of a Lua filter of `job` that may
  // `refuse`.
  explicit Cluster(const std::string& site = "", const std::string& job_submit = "");

  // Lines for `site` that start slurmdbd, and with it a second cluster, `annex`.
  static constexpr const char* accounting =
      "AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageTRES=gres/gpu\n"
      "AccountingStorageEnforce=limits\n";

  // Any program, and warpsweep-slurm with these words.
  Result login(const Strings& words) const;
  Result slurm(Strings words) const;
  // Submits sweep.yaml into out.csv.
  Result submit(int shards, const Strings& options = {}) const;

  std::string array_job() const;
  std::string task(int index) const { return fmt::format("{}_{}", array_job(), index); }
  std::string log(int index) const { return read("out.slurm/logs/" + task(index) + ".log"); }
  Rows task_rows(int index) const;
  // Until no job is left.
  void drain() const;
  // Sends SIGKILL to a process of a job, by the id that it has there.
  void kill(const std::string& id) const;

 private:
  Strings entering(const Strings& namespaces, const Strings& words) const;

  TemporaryFolder home_;
  std::optional<Process> daemons_;
};

}  // namespace warpsweep::test
