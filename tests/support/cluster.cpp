#include "support/cluster.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "slurm/submission.hpp"
#include "support/workers.hpp"

namespace warpsweep::test {
namespace {

Strings in_new_namespaces(const Strings& words) {
  Strings all = split("unshare --net --uts --pid --mount-proc --kill-child");
  if (geteuid() != 0) all.insert(all.end(), {"--map-current-user", "--keep-caps"});
  all.insert(all.end(), words.begin(), words.end());
  return all;
}

}  // namespace

bool Cluster::can_start() {
  const char* look =
      "PATH=$PATH:/usr/sbin; for p in slurmctld slurmd sbatch munged ip; do command -v $p || exit; done";
  const bool able = Sandbox().execute(in_new_namespaces({"sh", "-c", look})).status == 0;

  if (!able)
    skip("this needs namespaces, and the packages slurmctld, slurmd, slurm-client, munge and iproute2");
  return able;
}

bool Cluster::can_start_with_accounting() {
  const char* look =
      "PATH=$PATH:/usr/sbin; for p in slurmdbd mariadbd my_print_defaults; do command -v $p || exit; done";
  const bool able = Sandbox().execute({"sh", "-c", look}).status == 0;
  if (!able) skip("this needs the packages slurmdbd and mariadb-server");
  return able && can_start();
}

Cluster::Cluster(const std::string& site, const std::string& job_submit) {
  replace_file(home_.path() / "site.conf", site + (job_submit.empty() ? "" : "\nJobSubmitPlugins=lua\n"));
  replace_file(home_.path() / "job_submit.lua",
               "function refuse(why) slurm.log_user(why) return slurm.ERROR end\n"
               "function slurm_job_modify() return slurm.SUCCESS end\n"
               "function slurm_job_submit(job)\n" +
                   job_submit + "\nreturn slurm.SUCCESS end\n");
  environment["SLURM_CONF"] = home_.path() / "slurm.conf";
  const FileDescriptor log(open(write(".cluster.log", "").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  daemons_.emplace(Command{in_new_namespaces({SOURCE_FOLDER "/tests/support/cluster.sh", home_.path()}),
                           {{1, log.get()}, {2, log.get()}}});
  REQUIRE_MESSAGE(eventually([&] { return fs::exists(home_.path() / "ready"); }, 60), read(".cluster.log"));
}

Strings Cluster::entering(const Strings& namespaces, const Strings& words) const {
  Strings all{"nsenter", fmt::format("--target={}", children_of(daemons_->id()).at(0))};
  if (geteuid() != 0) all.insert(all.end(), {"--user", "--preserve-credentials"});
  for (const Strings* part : {&namespaces, &words}) all.insert(all.end(), part->begin(), part->end());
  return all;
}

Result Cluster::login(const Strings& words) const { return execute(entering({"--net", "--uts"}, words)); }

Result Cluster::slurm(Strings words) const {
  words.insert(words.begin(), installation() / "bin/warpsweep-slurm");
  return login(words);
}

Result Cluster::submit(int shards, const Strings& options) const {
  Strings words{"submit", "sweep.yaml", "-o", "out.csv", "--shards", std::to_string(shards)};
  words.insert(words.end(), options.begin(), options.end());
  return slurm(words);
}

std::string Cluster::array_job() const { return Submission::latest(path("out.csv")).value().array.id; }

Rows Cluster::task_rows(int index) const {
  const fs::path part = Submission::latest(path("out.csv")).value().part(static_cast<std::size_t>(index));
  return has(part) ? rows(part) : Rows();
}

void Cluster::drain() const {
  REQUIRE(
      eventually([&] { return usleep(100'000) == 0 && login({"squeue", "--noheader"}).out.empty(); }, 240));
}

void Cluster::kill(const std::string& id) const {
  REQUIRE_STATUS(execute(entering({"--pid"}, {"sh", "-c", "kill -KILL $0", id})), 0);
}

}  // namespace warpsweep::test
